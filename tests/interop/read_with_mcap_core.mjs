// Prints what @mcap/core finds in a file as JSON, with all its checks on.

import { readFileSync } from "node:fs";
import { McapIndexedReader, McapStreamReader } from "@mcap/core";
import { decompress } from "fzstd";
import lz4 from "lz4js";

const bytes = readFileSync(process.argv[2]);
const decompressHandlers = {
  zstd: (data) => decompress(data),
  lz4: (data, size) => lz4.decompress(data, Number(size)),
};
const describe = (message) => [Number(message.logTime), Buffer.from(message.data).toString("hex")];
const found = { streamed: [], indexed: [], attachments: [], metadata: [] };

const stream = new McapStreamReader({ decompressHandlers, validateCrcs: true });
stream.append(bytes);
for (let record = stream.nextRecord(); record; record = stream.nextRecord()) {
  if (record.type === "Message") found.streamed.push(describe(record));
}
found.done = stream.done();

const indexed = await McapIndexedReader.Initialize({
  decompressHandlers,
  readable: {
    size: async () => BigInt(bytes.length),
    read: async (offset, size) => bytes.subarray(Number(offset), Number(offset + size)),
  },
});
for await (const message of indexed.readMessages({ validateCrcs: true })) {
  found.indexed.push(describe(message));
}
for await (const { name } of indexed.readAttachments({ validateCrcs: true })) {
  found.attachments.push(name);
}
for await (const { name } of indexed.readMetadata()) found.metadata.push(name);

console.log(JSON.stringify(found));
