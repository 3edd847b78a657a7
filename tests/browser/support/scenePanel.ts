import path from "node:path";
import { expect, type Locator, type Page } from "@playwright/test";

export const SCENE_WRITER = path.join(import.meta.dirname, "write_scenes.py");

export type Point = [x: number, y: number, z?: number];

/** The tests look straight down from this many metres, through a lens of 45 degrees. */
const HEIGHT = 10;
const SLOPE = Math.tan(Math.PI / 8);

export function lookingDownAt(x: number, y: number) {
  return { target: [x, y, 0], distance: HEIGHT, azimuth: -90, elevation: 90 };
}

/** The end of an address that opens one 3D panel, with no guides, and by default no layers. */
export function layoutLink(settings: object, second?: number): string {
  const bare = { others: false, grid: false, axes: false, camera: lookingDownAt(0, 0) };
  const layout = { tabs: [{ kind: "scene", settings: { ...bare, ...settings } }] };
  const time = second === undefined ? {} : { cursor: String(second * 1e9) };
  const file = JSON.stringify({ format: "tailrace-layout", version: 1, layout, time });
  return `#layout=${Buffer.from(file).toString("base64url")}`;
}

/** Lighting changes a surface's brightness, so colours are told apart by their strong channels. */
function nameOf([red = 0, green = 0, blue = 0]: number[], background: number[]): string {
  if ([red, green, blue].every((part, at) => part === background[at])) return "nothing";
  const strong = [red, green, blue].reduce((bits, part) => bits * 2 + Number(part > 128), 0);
  return ["black", "blue", "green", "cyan", "red", "magenta", "yellow", "white"][strong] ?? "";
}

export class ScenePanel {
  readonly root: Locator;
  readonly canvas: Locator;
  readonly labels: Locator;
  readonly #page: Page;

  constructor(page: Page) {
    this.#page = page;
    this.root = page.locator(".panel-content.scene");
    this.canvas = this.root.locator("canvas");
    this.labels = this.root.locator(".scene-labels > *");
  }

  control(label: string): Locator {
    return this.root.getByLabel(label, { exact: true });
  }

  listLayers(): Promise<void> {
    return this.root.getByRole("button", { name: "Layers" }).click();
  }

  layer(topic: string): Locator {
    return this.root.getByRole("listitem", { name: topic, exact: true });
  }

  /** What a person sees at points that are given from the camera's target, as `[R, G, B]`. */
  async pixels(points: Point[]): Promise<number[][]> {
    const clip = (await this.canvas.boundingBox()) ?? undefined;
    const png = await this.#page.screenshot({ clip });
    const spots = points.map(([x, y, z = 0]) => [x, y].map((part) => part / (HEIGHT - z) / SLOPE));
    return this.#page.evaluate(
      async ({ base64, spots }) => {
        const bytes = Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
        const image = await createImageBitmap(new Blob([bytes]));
        const { width, height } = image;
        const context = new OffscreenCanvas(width, height).getContext("2d");
        context?.drawImage(image, 0, 0);
        image.close();
        return spots.map(([x = 0, y = 0]) => {
          const [left, top] = [(width + x * height) / 2, (height - y * height) / 2];
          return [...(context?.getImageData(left, top, 1, 1).data.slice(0, 3) ?? [])];
        });
      },
      { base64: png.toString("base64"), spots },
    );
  }

  /** The same, as names such as `red`, or `nothing` for the background. */
  async colors(points: Point[]): Promise<string[]> {
    const view = this.root.locator(".scene-view");
    const css = await view.evaluate((element) => getComputedStyle(element).backgroundColor);
    const background = css.match(/\d+/g)?.map(Number) ?? [];
    return (await this.pixels(points)).map((pixel) => nameOf(pixel, background));
  }

  async expectColors(...expected: [Point, string][]): Promise<void> {
    const points = expected.map(([point]) => point);
    await expect.poll(() => this.colors(points)).toEqual(expected.map(([, name]) => name));
  }

  /** The number that write_scenes.py drew as bits in eight stripes, green for one and red for zero. */
  async number(): Promise<number | undefined> {
    const bits = await this.colors([0, 1, 2, 3, 4, 5, 6, 7].map((bit) => [bit - 3.5, 0]));
    if (bits.some((name) => name !== "green" && name !== "red")) return undefined;
    return bits.reduce((sum, name, bit) => sum + (name === "green" ? 2 ** bit : 0), 0);
  }
}
