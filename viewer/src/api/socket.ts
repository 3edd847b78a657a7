// The page's one WebSocket, over which the server pushes answers. docs/http.md has the protocol.

const PROTOCOL = "tailrace.watch.v1";
const HEAD_BYTES = 8;
const RETRY_MS = 1000;

export interface Reply {
  /** As in HTTP. */
  status: number;
  /** It starts at a multiple of 8 bytes in its buffer. */
  body: Uint8Array<ArrayBuffer>;
}

export interface Watch {
  /** Lets the server send one more answer, once there is a new one. */
  next: () => void;
  end: () => void;
}

const watches = new Map<number, { request: string; onReply: (reply: Reply) => void }>();
const listeners = new Set<() => void>();
let socket: WebSocket | undefined;
let lastId = 0;
let unreachable = false;

/** What cannot be sent is not missed: each connection starts every watch afresh. */
function send(message: string): void {
  if (socket?.readyState === WebSocket.OPEN) socket.send(message);
}

function setUnreachable(now: boolean): void {
  unreachable = now;
  for (const listener of listeners) listener();
}

function connect(): void {
  const address = new URL("/api/watch", location.href);
  address.protocol = address.protocol.replace("http", "ws");
  socket = new WebSocket(address, PROTOCOL);
  socket.binaryType = "arraybuffer";
  socket.onopen = () => {
    for (const [id, { request }] of watches) send(`watch ${id} ${request}`);
    setUnreachable(false);
  };
  socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) => {
    const head = new DataView(data);
    const reply = { status: head.getUint32(4, true), body: new Uint8Array(data, HEAD_BYTES) };
    watches.get(head.getUint32(0, true))?.onReply(reply);
  };
  socket.onclose = () => {
    setUnreachable(true);
    setTimeout(connect, RETRY_MS);
  };
}

/** `request` is a path, a space and a body. The watch outlasts a restart of the server. */
export function openWatch(request: string, onReply: (reply: Reply) => void): Watch {
  if (!socket) connect();
  const id = ++lastId;
  watches.set(id, { request, onReply });
  send(`watch ${id} ${request}`);
  return {
    next: () => send(`next ${id}`),
    end: () => watches.delete(id) && send(`end ${id}`),
  };
}

export function isUnreachable(): boolean {
  return unreachable;
}

/** Gives the function that stops it. */
export function onReachChange(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}
