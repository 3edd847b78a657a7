import type { Locator, Page } from "@playwright/test";

/** The parts of the metrics panel. */
export class Dashboard {
  readonly panel: Locator;
  readonly totals: Locator;
  readonly chart: Locator;
  readonly cache: Locator;
  readonly warnings: Locator;

  constructor(page: Page) {
    this.panel = page.getByRole("region", { name: /^Metrics/ });
    this.totals = this.panel.getByRole("group", { name: "Totals" }).locator("strong");
    this.chart = this.panel.getByRole("img");
    this.cache = this.panel.locator(".metrics-cache");
    this.warnings = this.panel.getByRole("list", { name: "Warnings" });
  }

  button(name: string | RegExp): Locator {
    return this.panel.getByRole("button", { name });
  }

  topValues(dimension: string): Locator {
    return this.panel.getByRole("list", { name: dimension }).getByRole("button");
  }

  async choose(picker: string, label: string): Promise<void> {
    await this.panel.getByRole("combobox", { name: picker }).selectOption({ label });
  }

  /** A line's values to the nearest whole number, read off the value axis as a person would. */
  plotted(line: "current" | "previous"): Promise<number[]> {
    return this.chart.evaluate((svg, line) => {
      const levels = [...svg.querySelectorAll<SVGGElement>(".level")].map((level) => ({
        y: level.transform.baseVal.getItem(0).matrix.f,
        value: Number(level.textContent),
      }));
      const [low, high] = [levels[0], levels.at(-1)];
      if (!low || !high) return [];
      const perPixel = (high.value - low.value) / (high.y - low.y);
      const path = svg.querySelector(`.${line} .dashed`)?.getAttribute("d") ?? "";
      return [...path.matchAll(/,([\d.]+)/g)].map(([, y]) =>
        Math.round(low.value + (Number(y) - low.y) * perPixel),
      );
    }, line);
  }
}
