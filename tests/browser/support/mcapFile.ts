import { type FileHandle, open } from "node:fs/promises";
import { McapWriter } from "@mcap/core";

/** 2024-01-01 00:00:00 UTC: large enough that a double would lose nanoseconds. */
const START = 1_704_067_200_000_000_000n;

/** An MCAP file of JSON messages, each of which is in the file once it is logged. */
export class McapFile {
  readonly path: string;
  /** What the header will name as its writer. */
  library = "tests";
  readonly #handle: FileHandle;
  readonly #writer: McapWriter;
  readonly #channels = new Map<string, number>();

  /** The file stays empty until the first message. */
  static async create(path: string): Promise<McapFile> {
    return new McapFile(path, await open(path, "w"));
  }

  private constructor(path: string, handle: FileHandle) {
    let position = 0n;
    this.path = path;
    this.#handle = handle;
    this.#writer = new McapWriter({
      // The writer holds messages back until a chunk is full.
      chunkSize: 0,
      writable: {
        position: () => position,
        write: (bytes) => {
          position += BigInt(bytes.length);
          return handle.appendFile(bytes);
        },
      },
    });
  }

  /** A string is written as it is, so that a test can log what is not JSON. */
  async log(
    topic: string,
    second: number,
    message: object | string,
    publishTime?: bigint,
  ): Promise<void> {
    const time = START + BigInt(Math.round(second * 1e9));
    await this.#writer.addMessage({
      channelId: await this.#channel(topic),
      sequence: 0,
      logTime: time,
      publishTime: publishTime ?? time,
      data: Buffer.from(typeof message === "string" ? message : JSON.stringify(message)),
    });
  }

  /** Logs a message at each whole second from `first` to `last`. */
  async logEachSecond(
    topic: string,
    [first, last]: [number, number],
    messageAt: (second: number) => object,
  ): Promise<void> {
    for (let second = first; second <= last; second++) {
      await this.log(topic, second, messageAt(second));
    }
  }

  /** Writes the footer. */
  finish(): Promise<void> {
    return this.#writer.end();
  }

  close(): Promise<void> {
    return this.#handle.close();
  }

  async #channel(topic: string): Promise<number> {
    if (this.#channels.size === 0) await this.#writer.start({ profile: "", library: this.library });
    const id =
      this.#channels.get(topic) ??
      (await this.#writer.registerChannel({
        topic,
        schemaId: 0,
        messageEncoding: "json",
        metadata: new Map(),
      }));
    this.#channels.set(topic, id);
    return id;
  }
}
