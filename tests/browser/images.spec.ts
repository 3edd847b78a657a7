import { existsSync } from "node:fs";
import path from "node:path";
import { expect, test } from "./support/media";
import { REPOSITORY } from "./support/program";
import { RasterPanel } from "./support/rasterPanel";

const CORPUS = path.join(REPOSITORY, "../shared/corpus");
const CLEAR = [0, 0, 0, 0];
const TURBO = { first: [0x30, 0x12, 0x3b, 255], last: [0x7a, 0x04, 0x03, 255] };

const grey = (level: number) => [level, level, level, 255];

test("images follow the cursor, with their age", async ({ open, seek, page }) => {
  await open("camera.mcap");
  const panel = new RasterPanel(page, "image");
  await expect(panel.age).toHaveText("40.0 s old");

  await seek(3);
  await expect(panel.caption).toContainText("64 × 48 · bgr8 · <b class=logged>eye</b>");
  await expect(page.locator(".logged")).toHaveCount(0);
  await expect(panel.age).toHaveText(/^2\.[456] s old$/);
  await panel.expectColor(10, 20, [40, 100, 7, 255]);
  await panel.expectReadout(10, 20, "x 10 y 20 R 40 G 100 B 7");

  await seek(4);
  await expect(panel.caption).toContainText("jpeg");
  const [lossy] = await panel.row(0);
  expect(lossy).toEqual([200, 40, 90, 255].map((part) => expect.closeTo(part, -1)));

  await seek(5);
  await panel.expectColor(32, 20, CLEAR);
  await panel.expectColor(31, 20, [124, 100, 7, 255]);
  await panel.expectReadout(32, 20, "x 32 y 20 R 128 G 100 B 7 A 0");

  await seek(6);
  await expect(panel.notice.getByRole("alert")).toContainText("JPEG");
  await seek(7);
  await expect(panel.notice).toContainText("No image");
  await seek(8);
  await panel.expectColor(63, 47, [252, 235, 7, 255]);
  await seek(0);
  await expect(panel.notice).toContainText("none at or before the cursor");
});

test("an image zooms about the pointer, pans and fits again", async ({ open, page }) => {
  await open("camera.mcap");
  const panel = new RasterPanel(page, "image");
  const cellWidth = async () => ((await panel.canvas.boundingBox())?.width ?? 0) / 64;
  await panel.expectReadout(24, 20, /^x 24 y 20 /);
  const [anchor, fitted] = [await panel.centerOf(24, 20), await cellWidth()];

  await page.mouse.wheel(0, -900);
  await expect.poll(cellWidth).toBeCloseTo(8 * fitted, 1);
  await expect(panel.readout).toHaveText(/^x 24 y 20 /);
  expect(await panel.seenAt(anchor)).toEqual([96, 100, 7, 255]);

  await page.mouse.down();
  await page.mouse.move(anchor.x - 16 * fitted, anchor.y + 8 * fitted);
  await page.mouse.up();
  await page.mouse.move(anchor.x, anchor.y);
  await expect(panel.readout).toHaveText(/^x 26 y 19 /);
  expect(await panel.seenAt(anchor)).toEqual([104, 95, 7, 255]);

  await page.keyboard.press("ArrowRight");
  await expect(panel.readout).toHaveText(/^x 2[78] y 19 /);

  await page.mouse.dblclick(anchor.x, anchor.y);
  await expect.poll(cellWidth).toBeCloseTo(fitted, 1);
  await panel.control("Magnify").click();
  await expect.poll(cellWidth).toBeCloseTo(2 * fitted, 1);
});

test("depth has a range and a colour map, and holes where it has no value", async ({
  open,
  page,
}) => {
  await open("depth.mcap");
  const panel = new RasterPanel(page, "image", "/a/millimetres");
  await expect(panel.age).toHaveText("static");
  expect(await panel.row(0)).toEqual([CLEAR, TURBO.first, expect.anything(), TURBO.last]);
  await panel.expectReadout(2, 0, "x 2 y 0 value 2000");

  await panel.control("Colour map").selectOption("grey");
  await expect.poll(() => panel.row(0)).toEqual([CLEAR, grey(0), grey(64), grey(255)]);
  await panel.control("Range start").pressSequentially("-500");
  await panel.control("Range end").fill("2000");
  await expect.poll(() => panel.row(0)).toEqual([CLEAR, grey(153), grey(255), grey(255)]);
  await panel.control("Range end").clear();
  await panel.expectColor(2, 0, grey(116));

  const metres = new RasterPanel(page, "image", "/b/metres");
  await expect.poll(() => metres.row(0)).toEqual([CLEAR, TURBO.first, TURBO.last, TURBO.last]);
  await metres.expectReadout(0, 0, "x 0 y 0 value NaN");
});

test("ROS images of 16-bit colour and of other channels are scaled", async ({ open, page }) => {
  await open("ros.bag");
  await new RasterPanel(page, "image", "/wide").expectColor(0, 0, [255, 0, 64, 255]);

  const flow = new RasterPanel(page, "image", "/flow");
  await expect.poll(() => flow.row(0)).toEqual([grey(0), grey(255)]);
  await flow.control("Channel").selectOption("c1");
  await expect.poll(() => flow.row(0)).toEqual([grey(255), grey(0)]);
  await flow.expectReadout(1, 0, "x 1 y 0 c0 3 c1 -8");
});

test("Rerun's images and tensors open with no set-up", async ({ open, page }) => {
  await open(path.join(REPOSITORY, "tests/formats/rerun/0.47.0.rrd"));
  await new RasterPanel(page, "image", "/shapes/depth").expectColor(2, 1, TURBO.last);
  await new RasterPanel(page, "tensor", "/shapes/halves").expectReadout(1, 0, "dim 0 1 value -2");
  // Beside the 3D panel there is room for two pictures, and the others are tabs.
  await page.getByRole("tab", { name: "Image /shapes/image" }).click();
  await new RasterPanel(page, "image", "/shapes/image").expectColor(2, 1, [15, 16, 17, 255]);
});

test.describe("with the corpus", () => {
  test.skip(!existsSync(CORPUS), "the corpus of real recordings is not beside the repository");

  for (const [file, topic] of [
    ["rerun-io-rerun/rosbag2_2025_09_10-13_03_56_0.mcap", "/compressed_image"],
    ["lichtblick-suite-lichtblick/custom-camera-model.mcap", "/image/compressed"],
  ] as const) {
    test(`${topic} of ${file} is drawn with no click`, async ({ open, page }) => {
      await open(path.join(CORPUS, file));
      const panel = new RasterPanel(page, "image", topic);
      const colors = async () => new Set((await panel.row(100)).map(String)).size;
      await expect.poll(colors).toBeGreaterThan(1);
    });
  }
});
