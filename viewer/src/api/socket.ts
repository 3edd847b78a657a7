// The page's one WebSocket, over which the server pushes answers. docs/http.md has the protocol.

const PROTOCOL = "tailrace.watch.v1";
const HEAD_BYTES = 8;
const RETRY_MS = 1000;
// The server closes a connection that passes either, and would close each new one too.
const MAX_WATCHES = 1024;
const MAX_MESSAGE_BYTES = 2 ** 20;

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

interface Entry {
  message: string;
  onReply: (reply: Reply) => void;
}

const watches = new Map<number, Entry>();
/** Those that have to wait until another ends, the oldest first. */
const waiting = new Map<number, Entry>();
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
    for (const { message } of watches.values()) send(message);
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

function begin(id: number, entry: Entry): void {
  watches.set(id, entry);
  send(entry.message);
}

function end(id: number): void {
  waiting.delete(id);
  if (!watches.delete(id)) return;
  send(`end ${id}`);
  const [oldest] = waiting;
  if (!oldest) return;
  waiting.delete(oldest[0]);
  begin(...oldest);
}

/** Answers as the server would, and like it, not before the caller has its watch. */
function refuse({ onReply }: Entry, status: number, error: string): void {
  const body = new TextEncoder().encode(JSON.stringify({ error }));
  queueMicrotask(() => onReply({ status, body }));
}

/** `request` is a path, a space and a body. The watch outlasts a restart of the server. */
export function openWatch(request: string, onReply: (reply: Reply) => void): Watch {
  if (!socket) connect();
  const id = ++lastId;
  const entry = { message: `watch ${id} ${request}`, onReply };
  if (new TextEncoder().encode(entry.message).length > MAX_MESSAGE_BYTES) {
    refuse(entry, 413, "The request is larger than 1 MiB.");
  } else if (watches.size < MAX_WATCHES) {
    begin(id, entry);
  } else {
    waiting.set(id, entry);
    refuse(entry, 429, `A page can watch ${MAX_WATCHES} things at once. Close some to see this.`);
  }
  return { next: () => watches.has(id) && send(`next ${id}`), end: () => end(id) };
}

export function isUnreachable(): boolean {
  return unreachable;
}

/** Gives the function that stops it. */
export function onReachChange(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}
