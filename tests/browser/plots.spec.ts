import { execFile } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { expect, test } from "./support/fixtures";
import type { Viewer } from "./support/viewer";

const START = 1_700_000_000n * 10n ** 9n;
const MODE = { topic: "/robot", path: ["status", "mode"], stepped: true };

let folder: string;

test.beforeAll(async () => {
  folder = await mkdtemp(path.join(tmpdir(), "tailrace-plots-"));
  const writer = path.join(import.meta.dirname, "support/write_plots.py");
  await promisify(execFile)("python", [writer, path.join(folder, "plots.mcap")]);
});

test.afterAll(() => rm(folder, { recursive: true }));

/** Opens a layout of one plot. `zoom` is in seconds. */
async function show(viewer: Viewer, series: object[], zoom?: [number, number]): Promise<void> {
  const [start, end] = (zoom ?? []).map((second) => String(START + BigInt(second * 1e9)));
  const layout = { tabs: [{ kind: "plot", settings: { series } }] };
  const time = zoom && { cursor: start, zoom: { start, end } };
  await viewer.openLayout(JSON.stringify({ format: "tailrace-layout", version: 1, layout, time }));
  await expect(viewer.legend).toHaveCount(series.length);
}

/**
 * The colours along the bottom of the lowest lane, below its labels, each with where it starts in
 * hundredths of the width. A tint counts as its colour, and the grid as nothing.
 */
async function lowestLane(viewer: Viewer): Promise<[number, string][]> {
  const area = await viewer.page.locator(".plot-gestures").boundingBox();
  return viewer.chart.locator("canvas").evaluate((canvas: HTMLCanvasElement, area) => {
    const context = canvas.getContext("2d");
    if (!area || !context) return [];
    const style = getComputedStyle(canvas);
    const palette = [0, 1, 2, 3, 4, 5, 6, 7].map((index) =>
      (style.getPropertyValue(`--series-${index}`).match(/\w\w/g) ?? []).map((hex) =>
        Number.parseInt(hex, 16),
      ),
    );
    const origin = canvas.getBoundingClientRect();
    const y = area.y + area.height - origin.top - 4;
    const { data, width } = context.getImageData(area.x - origin.left, y, area.width, 1);
    const runs: [number, string][] = [];
    for (let x = 0; x < width; x++) {
      const matches = (rgb: number[]) =>
        rgb.every((part, at) => Math.abs((data[4 * x + at] ?? 0) - part) < 12);
      const index = palette.findIndex(matches);
      const color = data[4 * x + 3] === 0 ? "none" : index === 7 ? "grey" : `color ${index}`;
      if (color === "color -1" || color === runs.at(-1)?.[1]) continue;
      runs.push([Math.round((100 * x) / width), color]);
    }
    return runs;
  }, area);
}

test.describe("in a finished recording", () => {
  test.beforeEach(async ({ tailrace, viewer, page }) => {
    await page.goto(await tailrace(["view", path.join(folder, "plots.mcap")]).url);
    await expect(viewer.legend).toHaveText(["/dense level 0"]);
  });

  test("one spike in 200,000 rows is drawn where it is", async ({ viewer }) => {
    await expect(viewer.chart).toHaveAccessibleName(/values from 0 to 9$/);
    const high = (await viewer.ink()).filter(({ y }) => y > 0.5);
    expect([...new Set(high.map(({ x }) => Math.round(x * 100)))]).toEqual([30]);
  });

  test("NaN and a clear break a line", async ({ viewer }) => {
    await show(viewer, [{ topic: "/gappy", path: ["value"] }], [10, 70]);
    const blankSeconds = async () => {
      const seconds = (await viewer.ink()).map(({ x }) => 10 + 60 * x);
      return Array.from({ length: 60 }, (_, index) => 10 + index).filter(
        (second) => !seconds.some((at) => Math.abs(at - second - 0.5) < 0.1),
      );
    };
    await expect.poll(blankSeconds).toEqual([20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 60]);
  });

  test("a line leads to samples far beyond the edges", async ({ viewer }) => {
    await show(viewer, [{ topic: "/sparse", path: ["value"] }], [75, 75 + 1 / 512]);
    await viewer.expectLineAcross();
    // The axis runs from -6 to 106.
    for (const { y } of await viewer.ink()) expect(y).toBeCloseTo(81 / 112, 1);
  });

  test("a string is clicked into bands, where a millisecond shows", async ({ viewer, page }) => {
    await viewer.row("/robot").click();
    await viewer.row("status").click();
    await viewer.row("mode").click();
    await expect
      .poll(() => lowestLane(viewer))
      .toEqual([
        [0, "color 1"],
        [20, "color 2"],
        [50, "color 3"],
        [50, "color 2"],
        [80, "none"],
      ]);
    await viewer.expectLineAcross(0);

    for (const [x, state] of [
      [0.1, "idle"],
      [0.45, "drive"],
      [0.5, "<b class=logged>"],
      [0.9, "–"],
    ] as const) {
      await viewer.pointAt(x);
      await expect(viewer.legend.last()).toHaveText(`/robot status.mode ${state}`);
    }
    await expect(page.locator(".logged")).toHaveCount(0);
  });

  test("a saved boolean element opens as bands", async ({ viewer }) => {
    await show(viewer, [{ topic: "/robot", path: ["doors", 1], stepped: true }]);
    await expect
      .poll(() => lowestLane(viewer))
      .toEqual([
        [0, "grey"],
        [20, "color 0"],
        [80, "none"],
      ]);
  });

  test("bands are labelled, from the state in force at the edge", async ({ viewer, page }) => {
    await page.evaluate(() => {
      const { fillText } = CanvasRenderingContext2D.prototype;
      CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
        this.canvas.dataset.written += `|${text}`;
        fillText.call(this, text, x, y);
      };
    });
    await show(viewer, [MODE], [30, 31]);
    await expect(viewer.legend).toHaveText(["/robot status.mode drive"]);
    expect(await lowestLane(viewer)).toEqual([[0, "color 0"]]);
    await expect(viewer.chart.locator("canvas")).toHaveAttribute(
      "data-written",
      /\|\/robot status\.mode\|drive$/,
    );
  });

  test("one fault shows among 200,000 changes", async ({ viewer }) => {
    await show(viewer, [{ topic: "/pump", path: ["phase"], stepped: true }]);
    await expect
      .poll(async () => (await lowestLane(viewer)).filter(([, color]) => color === "color 2"))
      .toEqual([[70, "color 2"]]);
    await viewer.pointAt(0.3);
    await expect(viewer.legend).toHaveText(["/pump phase pull / push"]);
    await viewer.pointAt(0.7);
    await expect(viewer.legend).toHaveText(["/pump phase fault / pull / push"]);
  });

  test("a static string spans the plot, and says so", async ({ viewer }) => {
    await viewer.row("/name").click();
    await viewer.row("text").dragTo(viewer.panel("Plot /dense"));
    await expect(viewer.legend.last()).toHaveText("/name text static rover");
    expect(await lowestLane(viewer)).toEqual([[0, "color 1"]]);
  });
});

test("bands grow with a file that is followed", async ({ file, tailrace, viewer, page }) => {
  await file.logEachSecond("/arm", [0, 10], () => ({ load: 1, joints: ["free", "free"] }));
  await page.goto(await tailrace(["view", file.path]).url);
  await viewer.row("joints").click();
  await viewer.row("[1]").click();
  await expect(viewer.legend.last()).toHaveText("/arm joints[1] free");

  await file.logEachSecond("/arm", [15, 20], () => ({ load: 1, joints: ["free", "stuck"] }));
  await expect(viewer.legend.last()).toHaveText("/arm joints[1] stuck");
  await expect
    .poll(() => lowestLane(viewer))
    .toEqual([
      [0, "color 1"],
      [75, "color 2"],
    ]);
});
