// usage: node plot.ts URL SEED
// Opens a server that has drawn nothing yet several times, zooms in, and prints figures as JSON.

import type { Browser } from "@playwright/test";
import { Observer, withBrowser } from "./observer.ts";

const CACHED_VISITS = 3;
/** Down to a sixteenth, 100,000 rows still fill every pixel. */
const ZOOMS = 4;
const DEEP_ZOOMS = 6;
const WHEEL_TO_HALVE = -300;

const [url = "", seed = "0"] = process.argv.slice(2);
const figures: Record<string, number[]> = {};

function note(name: string, value: number): void {
  figures[name] = [...(figures[name] ?? []), value];
}

/** The signal's lower edge rises with time, so each zoom's new samples raise the least value. */
async function zoomIn(observer: Observer, least: number, spot: number): Promise<void> {
  const { page } = observer;
  const area = await page.locator(".plot-gestures").boundingBox();
  if (!area) throw new Error("the plot is not in sight");
  await page.mouse.move(area.x + spot * area.width, area.y + area.height / 2);
  for (let step = 0; step < ZOOMS + DEEP_ZOOMS; step++) {
    await page.mouse.wheel(0, WHEEL_TO_HALVE);
    const drawn = await observer.firstAbove(least);
    least = drawn.value;
    const { lastWheel = Number.NaN } = await observer.observed();
    const name = step < ZOOMS ? "zoom" : "deep zoom";
    note(`${name}, ms`, drawn.at - lastWheel);
    note(`${name}, kB`, (await observer.takeBytes()) / 1000);
  }
}

async function visit(browser: Browser, cache: "cold" | "cached", spot?: number): Promise<void> {
  const observer = await Observer.open(browser, url, "least plotted", { countsBytes: true });
  const { page } = observer;
  const drawn = await observer.firstAbove(-Infinity);
  const { firstPlotRequest = Number.NaN } = await observer.observed();
  note(`${cache} page, ms`, drawn.at - (await page.evaluate(() => performance.timeOrigin)));
  note(`${cache} plot, ms`, drawn.at - firstPlotRequest);
  note(`${cache} page, kB`, (await observer.takeBytes()) / 1000);
  const label = await page.getByRole("img", { name: /^Plot of/ }).getAttribute("aria-label");
  note("greatest", Number(label?.split(" ").at(-1)));
  if (spot !== undefined) await zoomIn(observer, drawn.value, spot);
  await page.close();
}

await withBrowser(async (browser) => {
  await visit(browser, "cold");
  for (let turn = 0; turn < CACHED_VISITS; turn++) {
    // Each visit zooms somewhere new.
    const spot = 0.15 + (0.7 * (turn + ((Number(seed) * 0.382) % 1))) / CACHED_VISITS;
    await visit(browser, "cached", spot);
  }
});
console.log(JSON.stringify(figures));
