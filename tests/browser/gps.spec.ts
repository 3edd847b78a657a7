import type { Page } from "@playwright/test";
import { expect, test } from "./support/journal";

const GPS = { kind: "gps" };

interface Dot {
  x: number;
  y: number;
  /** From 0 to 1. */
  opacity: number;
}

function partsOf(page: Page) {
  return {
    canvas: page.getByRole("img", { name: /^Track of/ }),
    fixes: page.getByRole("list", { name: "Fixes at the cursor" }).getByRole("listitem"),
    scale: page.locator(".gps-scale"),
  };
}

/** The pixels in the colour of a topic, from the page's top left. */
async function inkOf(page: Page, index = 0): Promise<Dot[]> {
  const { canvas, fixes } = partsOf(page);
  const swatch = fixes.nth(index).locator(".dot");
  const color = await swatch.evaluate((dot) => getComputedStyle(dot).color);
  return canvas.evaluate((element: HTMLCanvasElement, rgb) => {
    const { width, height } = element;
    const { left, top } = element.getBoundingClientRect();
    const data = element.getContext("2d")?.getImageData(0, 0, width, height).data ?? [];
    const dots = [];
    for (let pixel = 0; pixel < width * height; pixel++) {
      const opacity = (data[pixel * 4 + 3] ?? 0) / 255;
      if (
        opacity > 0.05 &&
        rgb.every((part, at) => Math.abs((data[pixel * 4 + at] ?? 0) - part) < 24)
      )
        dots.push({ x: left + (pixel % width), y: top + Math.floor(pixel / width), opacity });
    }
    return dots;
  }, color.match(/\d+/g)?.map(Number) ?? []);
}

function boxOf(dots: Dot[]) {
  const [xs, ys] = [dots.map(({ x }) => x), dots.map(({ y }) => y)];
  const [left, right] = [Math.min(...xs), Math.max(...xs)];
  const [top, bottom] = [Math.min(...ys), Math.max(...ys)];
  return { left, top, bottom, width: right - left, height: bottom - top };
}

/** As the scale bar has it. */
async function pixelsPerMetre(page: Page): Promise<number> {
  const { scale } = partsOf(page);
  const [number, unit] = (await scale.innerText()).split(" ");
  const metres = Number(number) * ({ cm: 0.01, km: 1000 }[unit ?? ""] ?? 1);
  return ((await scale.boundingBox())?.width ?? 0) / metres;
}

/** Finds the scene `corner` by its start, which is the leftmost of its lowest pixels. */
async function surveyCorner(page: Page) {
  await expect(partsOf(page).canvas).toBeVisible();
  const scale = await pixelsPerMetre(page);
  const { left, bottom } = boxOf(await inkOf(page));
  const at = (east: number, north: number) => ({
    x: left + 1 + east * scale,
    y: bottom - 1 - north * scale,
  });
  const opacityAt = async (east: number, north: number) => {
    const { x, y } = at(east, north);
    const near = (await inkOf(page)).filter((dot) => Math.hypot(dot.x - x, dot.y - y) < 3);
    return Math.max(0, ...near.map(({ opacity }) => opacity));
  };
  return { at, opacityAt };
}

test("a track over the antimeridian is to scale, with north up", async ({ journal, page }) => {
  await journal("corner", 301, GPS);
  const { fixes } = partsOf(page);
  await expect(fixes).toContainText("0.0009044° N 179.9991017° W altitude 12.5 m ±9.8 m");
  const { opacityAt } = await surveyCorner(page);
  for (const east of [20, 70, 100, 199]) expect(await opacityAt(east, 0)).toBeGreaterThan(0.9);
  expect(await opacityAt(200, 50)).toBeGreaterThan(0.9);
  expect(await opacityAt(150, 50)).toBe(0);
  // The fixes that were lost.
  expect(await opacityAt(50, 0)).toBe(0);
  // Inside the circle of accuracy, and outside.
  expect(await opacityAt(194, 100)).toBeCloseTo(0.1, 1);
  expect(await opacityAt(188, 100)).toBe(0);
});

test("a click sets the cursor, and the future turns faint", async ({ journal, viewer, page }) => {
  await journal("corner", 301, GPS);
  const { fixes } = partsOf(page);
  const { at, opacityAt } = await surveyCorner(page);
  await page.mouse.click(at(120, 40).x, at(120, 40).y);
  await expect(viewer.live).toHaveAttribute("aria-pressed", "true");

  await page.mouse.click(at(120.5, 0).x, at(120.5, 0).y + 4);
  await expect(page.locator(".time-position")).toHaveText(/^2:00/);
  await expect(fixes).toContainText("179.9998203° W");
  await expect.poll(() => opacityAt(160, 0)).toBeCloseTo(0.33, 1);
  expect(await opacityAt(90, 0)).toBeGreaterThan(0.9);
  expect(await opacityAt(120, 5)).toBeCloseTo(0.1, 1);

  const { width = 0, height = 0 } = (await viewer.scrubber.boundingBox()) ?? {};
  await viewer.scrubber.click({ position: { x: width / 6, y: height / 2 } });
  await expect(fixes).toContainText("No fix");
});

test("zooming brings detail; dragging pans; it fits again", async ({ journal, page }) => {
  await journal("ripples", 20_000, GPS);
  const { canvas, scale } = partsOf(page);
  await expect(scale).toHaveText("2 km");
  await canvas.hover();
  for (let press = 0; press < 10; press++)
    await page.getByRole("button", { name: "Magnify" }).click();
  const sway = async () => boxOf(await inkOf(page)).width / (await pixelsPerMetre(page));
  await expect.poll(sway).toBeCloseTo(2.05, 0.7);

  const { left } = boxOf(await inkOf(page));
  await page.mouse.move(600, 300);
  await page.mouse.down();
  await page.mouse.move(700, 300, { steps: 3 });
  await page.mouse.up();
  await expect.poll(async () => boxOf(await inkOf(page)).left).toBeCloseTo(left + 100, -0.5);
  await page.getByRole("button", { name: "Fit", exact: true }).click();
  await expect(scale).toHaveText("2 km");
});

test("one panel opens by itself for all topics, and grows", async ({ journal, viewer, page }) => {
  const logUpTo = await journal("pair", 100);
  const { canvas, fixes } = partsOf(page);
  await expect(fixes).toContainText(["/gps/a", "/gps/b"]);
  await expect(viewer.tab("GPS")).toHaveCount(1);
  await logUpTo(400);
  await expect(canvas).toHaveAccessibleName("Track of 400 fixes");

  const solid = async (index: number) =>
    boxOf((await inkOf(page, index)).filter(({ opacity }) => opacity > 0.6));
  const [south, north, scale] = [await solid(0), await solid(1), await pixelsPerMetre(page)];
  expect((south.top - north.top) / scale).toBeCloseTo(50, -0.7);
  expect(south.width / scale).toBeCloseTo(400, -1.4);
});
