import { expect, type Locator, type Page } from "@playwright/test";

/** An image or tensor panel. */
export class RasterPanel {
  readonly root: Locator;
  readonly canvas: Locator;
  readonly readout: Locator;
  readonly caption: Locator;
  readonly age: Locator;
  readonly notice: Locator;
  readonly #page: Page;

  /** The panel that shows `topic`, or else the first. */
  constructor(page: Page, kind: "image" | "tensor", topic?: string) {
    const picked = page.locator("option:checked").getByText(topic ?? /./, { exact: true });
    this.#page = page;
    this.root = page.locator(`.panel-content.${kind}`).filter({ has: picked }).first();
    this.canvas = this.root.locator("canvas");
    this.readout = this.root.getByRole("tooltip");
    this.caption = this.root.locator(".raster-caption");
    this.age = this.caption.locator(".tag");
    this.notice = this.root.locator(".notice");
  }

  control(label: string): Locator {
    return this.root.getByLabel(label, { exact: true });
  }

  /** A row of the picture, from 0 at its top, as `[R, G, B, A]`. Empty if there is no picture. */
  row(y: number): Promise<number[][]> {
    return this.canvas.evaluateAll(([canvas]: HTMLCanvasElement[], y) => {
      if (!canvas) return [];
      const bytes = canvas.getContext("2d")?.getImageData(0, y, canvas.width, 1).data ?? [];
      return Array.from({ length: canvas.width }, (_, x) => [...bytes.slice(4 * x, 4 * x + 4)]);
    }, y);
  }

  async expectColor(x: number, y: number, color: number[]): Promise<void> {
    await expect.poll(async () => (await this.row(y))[x]).toEqual(color);
  }

  /** Waits for the picture that write_media.py gave this number, as bits in eight stripes. */
  async expectNumber(number: number): Promise<void> {
    const shown = async () => {
      const row = await this.row(20);
      const greens = [0, 1, 2, 3, 4, 5, 6, 7].map(
        (bit) => row[((bit + 0.5) * row.length) / 8]?.[1],
      );
      if (greens.includes(undefined)) return undefined;
      return greens.reduce((sum = 0, green = 0, bit) => sum + (green > 128 ? 2 ** bit : 0), 0);
    };
    await expect.poll(shown, { intervals: [30] }).toBe(number);
  }

  /** Where the middle of a cell is on the screen. */
  centerOf(x: number, y: number): Promise<{ x: number; y: number }> {
    return this.canvas.evaluate(
      (canvas: HTMLCanvasElement, { x, y }) => {
        const { left, top, width, height } = canvas.getBoundingClientRect();
        return {
          x: left + ((x + 0.5) * width) / canvas.width,
          y: top + ((y + 0.5) * height) / canvas.height,
        };
      },
      { x, y },
    );
  }

  /** Points at a cell, again if the layout was still settling. */
  async expectReadout(x: number, y: number, text: string | RegExp): Promise<void> {
    await expect(async () => {
      const center = await this.centerOf(x, y);
      await this.#page.mouse.move(center.x, center.y);
      await expect(this.readout).toHaveText(text, { timeout: 1000 });
    }).toPass({ timeout: 15_000 });
  }

  /** The colour that a person sees at a point of the screen. */
  async seenAt(point: { x: number; y: number }): Promise<number[]> {
    const png = await this.#page.screenshot({ clip: { ...point, width: 1, height: 1 } });
    return this.#page.evaluate(async (base64) => {
      const image = new Image();
      image.src = `data:image/png;base64,${base64}`;
      await image.decode();
      const context = new OffscreenCanvas(1, 1).getContext("2d");
      context?.drawImage(image, 0, 0);
      return [...(context?.getImageData(0, 0, 1, 1).data ?? [])];
    }, png.toString("base64"));
  }
}
