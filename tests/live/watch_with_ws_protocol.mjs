// Subscribes to all that a server advertises, with Foxglove's own client, and prints its events.

import { FoxgloveClient } from "@foxglove/ws-protocol";
import { WebSocket } from "ws";

const [url, subprotocol] = process.argv.slice(2);
const socket = new WebSocket(url, [subprotocol]);
// The client insists on its own name for the subprotocol, and the two are the same on the wire.
FoxgloveClient.SUPPORTED_SUBPROTOCOL = subprotocol;
const client = new FoxgloveClient({ ws: socket });
const topics = new Map();

function print(event, details) {
  process.stdout.write(`${JSON.stringify({ event, details })}\n`);
}

for (const event of ["serverInfo", "unadvertise", "status", "removeStatus"]) {
  client.on(event, (details) => print(event, details));
}
client.on("advertise", (channels) => {
  for (const channel of channels) {
    topics.set(client.subscribe(channel.id), channel.topic);
    print("advertise", channel);
  }
});
client.on("message", ({ subscriptionId, timestamp, data }) => {
  const payload = Buffer.from(data.buffer, data.byteOffset, data.byteLength).toString("base64");
  print("message", { topic: topics.get(subscriptionId), time: String(timestamp), payload });
});
client.on("time", ({ timestamp }) => print("time", String(timestamp)));
client.on("error", (error) => print("error", String(error)));
client.on("close", ({ code }) => print("close", code));
