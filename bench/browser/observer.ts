// Watches the viewer in Chromium from outside its code. Times are the wall clock's milliseconds.

import { type Browser, chromium, type Page } from "@playwright/test";

/** Long enough for a first plot of ten million rows on a busy machine. */
const PATIENCE_MS = 180_000;
const QUIET_MS = 250;

/** What the page showed from some frame on. */
export interface Sighting {
  value: number;
  /** When the browser had painted that frame. */
  at: number;
}

/** A number that a person could read off the page. */
export type Probe = "least plotted" | "greatest plotted" | "image's corner";

declare global {
  interface Window {
    observed: { sightings: Sighting[]; lastWheel?: number; firstPlotRequest?: number };
  }
}

/** Runs in the page, before its own code. */
function observe(probe: Probe): void {
  const observed: Window["observed"] = { sightings: [] };
  window.observed = observed;

  // A plot's description changes in the same task as its canvas.
  function plotted(end: number): number | undefined {
    const label = document.querySelector("[aria-label^='Plot of']")?.ariaLabel;
    const text = label?.match(/values from (\S+) to (\S+)$/)?.[end];
    return text === undefined ? undefined : Number(text);
  }
  const pixel = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  function corner(): number | undefined {
    const canvas = document.querySelector<HTMLCanvasElement>(".panel-content.image canvas");
    if (!canvas?.width || !pixel) return undefined;
    pixel.drawImage(canvas, 0, 0, 1, 1, 0, 0, 1, 1);
    const [red = 0, green = 0, , alpha] = pixel.getImageData(0, 0, 1, 1).data;
    return alpha ? red * 256 + green : undefined;
  }
  const read = {
    "least plotted": () => plotted(1),
    "greatest plotted": () => plotted(2),
    "image's corner": corner,
  }[probe];

  // A message that is posted while a frame is being made arrives after its layout and paint.
  const painted = new MessageChannel();
  painted.port1.onmessage = ({ data }) => observed.sightings.push({ value: data, at: Date.now() });
  let last: number | undefined;
  requestAnimationFrame(function look() {
    const value = read();
    if (value !== undefined && value !== last) painted.port2.postMessage(value);
    last = value;
    requestAnimationFrame(look);
  });

  addEventListener("wheel", () => Object.assign(observed, { lastWheel: Date.now() }), true);
  const { send } = WebSocket.prototype;
  WebSocket.prototype.send = function (message) {
    if (String(message).includes("/api/plot/")) observed.firstPlotRequest ??= Date.now();
    send.call(this, message);
  };
}

export async function withBrowser<Result>(use: (browser: Browser) => Promise<Result>) {
  const executablePath = process.env.TAILRACE_BROWSER || undefined;
  const browser = await chromium.launch({ executablePath });
  try {
    return await use(browser);
  } finally {
    await browser.close();
  }
}

/** One page of the viewer, with nothing saved or cached in the browser. */
export class Observer {
  readonly page: Page;
  #bytes = 0;

  /** Only if `countsBytes` does takeBytes() count: copying out each answer slows large ones. */
  static async open(browser: Browser, url: string, probe: Probe, { countsBytes = false } = {}) {
    const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
    page.setDefaultTimeout(PATIENCE_MS);
    const observer = new Observer(page);
    if (countsBytes) observer.#countBytes();
    await page.addInitScript(observe, probe);
    await page.goto(url, { waitUntil: "commit" });
    return observer;
  }

  private constructor(page: Page) {
    this.page = page;
  }

  #countBytes(): void {
    this.page.on("websocket", (socket) =>
      socket.on("framereceived", ({ payload }) => {
        this.#bytes += payload.length;
      }),
    );
  }

  /** The first sighting of a value above `floor`. */
  async firstAbove(floor: number): Promise<Sighting> {
    const found = await this.page.waitForFunction(
      (floor) => window.observed?.sightings.find(({ value }) => value > floor),
      floor,
      { polling: 100 },
    );
    return (await found.jsonValue()) as Sighting;
  }

  observed(): Promise<Window["observed"]> {
    return this.page.evaluate(() => window.observed);
  }

  /** Waits until no more come, and gives the bytes of all answers since the last call. */
  async takeBytes(): Promise<number> {
    let known: number;
    do {
      known = this.#bytes;
      await this.page.waitForTimeout(QUIET_MS);
    } while (known !== this.#bytes);
    this.#bytes = 0;
    return known;
  }
}
