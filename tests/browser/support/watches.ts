import type { Page } from "@playwright/test";

/** Fills with what the page sends over its WebSocket. Call it before the page opens. */
export function sentBy(page: Page): string[] {
  const sent: string[] = [];
  page.on("websocket", (socket) =>
    socket.on("framesent", ({ payload }) => sent.push(String(payload))),
  );
  return sent;
}

/** While `stand.answer` is set, it is what the page gets for each new watch of `path`. */
export async function standInFor(page: Page, path: string, stand: { answer?: string }) {
  await page.routeWebSocket("**/api/watch", (socket) => {
    const server = socket.connectToServer();
    socket.onMessage((message) => {
      const [verb, id, watched] = String(message).split(" ");
      if (verb !== "watch" || watched !== path || stand.answer === undefined) server.send(message);
      else {
        const head = Buffer.from(new Uint32Array([Number(id), 200]).buffer);
        socket.send(Buffer.concat([head, Buffer.from(stand.answer)]));
      }
    });
  });
}
