import { expect, type Locator, type Page } from "@playwright/test";

/** A position in the plotted area, from (0, 0) at its bottom left to (1, 1) at its top right. */
export interface Spot {
  x: number;
  y: number;
}

/** The parts of the page, found as a person or a screen reader finds them. */
export class Viewer {
  readonly page: Page;
  readonly status: Locator;
  /** The dock has an empty one of its own, for screen readers. */
  readonly alert: Locator;
  readonly tree: Locator;
  readonly chart: Locator;
  readonly legend: Locator;
  readonly live: Locator;
  readonly scrubber: Locator;
  readonly message: Locator;
  readonly sql: Locator;
  readonly #plottedArea: Locator;

  constructor(page: Page) {
    this.page = page;
    this.status = page.getByRole("banner").getByRole("status");
    this.alert = page.getByRole("alert").filter({ hasText: /./ });
    this.tree = page.getByRole("tree");
    this.chart = page.getByRole("img", { name: /^Plot of/ });
    this.legend = page.getByRole("list", { name: "Series" }).getByRole("listitem");
    this.live = page.getByRole("button", { name: "Live" });
    this.scrubber = page.getByRole("slider", { name: "Time cursor" });
    this.message = page.getByRole("region", { name: "Message" });
    this.sql = page.getByRole("region", { name: "SQL" });
    this.#plottedArea = page.locator(".plot-gestures");
  }

  /** The row of the tree with this label. */
  row(label: string): Locator {
    const labelled = this.page.locator(".row-label").getByText(label, { exact: true });
    return this.tree.getByRole("treeitem").filter({ has: labelled });
  }

  /** The line of the message with this member's name and value. */
  member(name: string): Locator {
    const named = this.page.locator("> .value-name").getByText(name, { exact: true });
    return this.message.getByRole("listitem").filter({ has: named });
  }

  /** The panel whose tab, with this title, is in front. */
  panel(title: string): Locator {
    return this.page.getByRole("region", { name: title, exact: true });
  }

  tab(title: string): Locator {
    return this.page.getByRole("tab", { name: title });
  }

  async addPanel(title: string): Promise<void> {
    await this.#choose("Add panel", title);
  }

  async layoutMenu(item: string): Promise<void> {
    await this.#choose("Layout", item);
  }

  async openLayout(text: string): Promise<void> {
    const file = { name: "team.json", mimeType: "application/json", buffer: Buffer.from(text) };
    await this.page.locator("input[type=file]").setInputFiles(file);
  }

  async runSql(sql: string): Promise<void> {
    await this.sql.getByRole("textbox").fill(sql);
    await this.sql.getByRole("textbox").press("Control+Enter");
  }

  /** Moves the pointer to a fraction of the way across the plot. */
  async pointAt(x: number): Promise<void> {
    const { left, top, width, height } = await this.#area();
    await this.page.mouse.move(left + x * width, top + height / 2);
  }

  async clickAt(x: number, clickCount = 1): Promise<void> {
    const { left, top, width, height } = await this.#area();
    await this.page.mouse.click(left + x * width, top + height / 2, { clickCount });
  }

  /** The times at the plot's two ends, in seconds from the start of the recording. */
  async plottedSeconds(): Promise<[number, number]> {
    const label = (await this.chart.getAttribute("aria-label")) ?? "";
    const [start = NaN, end = NaN] = [...label.matchAll(/(\d+):(\d\d\.\d+)/g)].map(
      ([, minutes, seconds]) => Number(minutes) * 60 + Number(seconds),
    );
    return [start, end];
  }

  /** The pixels of the canvas that have the colour of the legend's entry at `index`. */
  async ink(index = 0): Promise<Spot[]> {
    const swatch = this.legend.nth(index).locator(".dot");
    const color = await swatch.evaluate((dot) => getComputedStyle(dot).color);
    const rgb = color.match(/\d+/g)?.map(Number) ?? [];
    return this.chart.locator("canvas").evaluate(
      (canvas: HTMLCanvasElement, { rgb, area }) => {
        const origin = canvas.getBoundingClientRect();
        const [left, top] = [area.left - origin.left, area.top - origin.top];
        const image = canvas.getContext("2d")?.getImageData(left, top, area.width, area.height);
        if (!image) return [];
        const { data, width, height } = image;
        const spots = [];
        for (let pixel = 0; pixel < width * height; pixel++) {
          const channel = (offset: number) => data[pixel * 4 + offset] ?? 0;
          if (channel(3) > 100 && rgb.every((part, at) => Math.abs(channel(at) - part) < 48)) {
            spots.push({ x: (pixel % width) / width, y: 1 - Math.floor(pixel / width) / height });
          }
        }
        return spots;
      },
      { rgb, area: await this.#area() },
    );
  }

  /** Waits until a line is drawn in nine tenths of the plot's width. */
  async expectLineAcross(index = 0): Promise<void> {
    const hundredths = async () =>
      new Set((await this.ink(index)).map(({ x }) => Math.floor(x * 100))).size;
    await expect.poll(hundredths).toBeGreaterThanOrEqual(90);
  }

  async #choose(menu: string, item: string): Promise<void> {
    await this.page.getByRole("button", { name: menu }).click();
    const sheet = this.page.getByRole("dialog", { name: menu });
    await sheet.getByRole("button", { name: new RegExp(`^${item} `) }).click();
  }

  #area() {
    return this.#plottedArea.evaluate((area) => {
      const { left, top, width, height } = area.getBoundingClientRect();
      return { left, top, width, height };
    });
  }
}
