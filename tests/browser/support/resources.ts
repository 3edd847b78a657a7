import type { Page } from "@playwright/test";

/** What the page has opened and not closed. */
export interface OpenCounts {
  decoders: number;
  frames: number;
  bitmaps: number;
}

/** What the page has asked of WebGL. */
export interface GpuCounts {
  /** Created and not deleted, by kind, such as `Buffer`. */
  held: Record<string, number>;
  /** Those that are not lost. */
  contexts: number;
  programsLinked: number;
  framesDrawn: number;
}

declare global {
  interface Window {
    gpuTally: () => GpuCounts;
    tally: { open: () => OpenCounts; chunksDecoded: number };
  }
}

/** Runs in the page before its own code, and wraps each way to get something that needs closing. */
function keepTally(): void {
  const decoders = new Set<VideoDecoder>();
  const frames = new Set<VideoFrame>();
  const bitmaps = new Set<ImageBitmap>();
  const countOpen = <Item>(items: Set<Item>, isClosed: (item: Item) => boolean) => {
    for (const item of items) if (isClosed(item)) items.delete(item);
    return items.size;
  };
  window.tally = {
    chunksDecoded: 0,
    open: () => ({
      decoders: countOpen(decoders, (decoder) => decoder.state === "closed"),
      frames: countOpen(frames, (frame) => frame.codedWidth === 0),
      bitmaps: countOpen(bitmaps, (bitmap) => bitmap.width === 0),
    }),
  };

  window.VideoDecoder = class extends VideoDecoder {
    constructor({ output, error }: VideoDecoderInit) {
      const counted = (frame: VideoFrame) => {
        frames.add(frame);
        output(frame);
      };
      super({ output: counted, error });
      decoders.add(this);
    }

    override decode(chunk: EncodedVideoChunk): void {
      window.tally.chunksDecoded += 1;
      super.decode(chunk);
    }
  };
  const { clone } = VideoFrame.prototype;
  VideoFrame.prototype.clone = function () {
    const frame = clone.call(this);
    frames.add(frame);
    return frame;
  };
  window.createImageBitmap = new Proxy(createImageBitmap, {
    async apply(create, _this, parameters) {
      const bitmap: ImageBitmap = await Reflect.apply(create, window, parameters);
      bitmaps.add(bitmap);
      return bitmap;
    },
  });
}

/** The same for WebGL. */
function keepGpuTally(): void {
  type Call = (context: WebGL2RenderingContext, result: unknown, argument: unknown) => void;
  const methods = WebGL2RenderingContext.prototype;
  const after = (name: string, note: Call) => {
    const counted = new Proxy(Reflect.get(methods, name), {
      apply(method, context, parameters) {
        const result = Reflect.apply(method, context, parameters);
        note(context, result, parameters[0]);
        return result;
      },
    });
    Reflect.set(methods, name, counted);
  };

  const contexts = new Set<WebGL2RenderingContext>();
  const kinds = ["Buffer", "Texture", "VertexArray", "Program", "Shader", "Framebuffer"];
  const held = kinds.map((kind) => {
    const objects = new Set<unknown>();
    after(`create${kind}`, (context, created) => {
      contexts.add(context);
      objects.add(created);
    });
    after(`delete${kind}`, (_context, _result, deleted) => objects.delete(deleted));
    return { kind, objects };
  });
  let [programsLinked, framesDrawn] = [0, 0];
  after("linkProgram", () => programsLinked++);
  after("clear", () => framesDrawn++);
  window.gpuTally = () => ({
    held: Object.fromEntries(held.map(({ kind, objects }) => [kind, objects.size])),
    contexts: [...contexts].filter((context) => !context.isContextLost()).length,
    programsLinked,
    framesDrawn,
  });
}

/** What a page holds, seen from outside its code. */
export class Resources {
  readonly #page: Page;

  /** Call it before the page loads. */
  static async watch(page: Page): Promise<Resources> {
    await page.addInitScript(keepTally);
    await page.addInitScript(keepGpuTally);
    return new Resources(page);
  }

  private constructor(page: Page) {
    this.#page = page;
  }

  open(): Promise<OpenCounts> {
    return this.#page.evaluate(() => window.tally.open());
  }

  gpu(): Promise<GpuCounts> {
    return this.#page.evaluate(() => window.gpuTally());
  }

  chunksDecoded(): Promise<number> {
    return this.#page.evaluate(() => window.tally.chunksDecoded);
  }

  /** Bytes that survive a collection: of scripts' and the DOM's objects, and of array buffers. */
  async heap(): Promise<{ objects: number; buffers: number }> {
    await this.open();
    const tools = await this.#page.context().newCDPSession(this.#page);
    await tools.send("HeapProfiler.collectGarbage");
    const usage = await tools.send("Runtime.getHeapUsage");
    await tools.detach();
    return {
      objects: usage.usedSize + usage.embedderHeapUsedSize,
      buffers: usage.backingStorageSize,
    };
  }
}
