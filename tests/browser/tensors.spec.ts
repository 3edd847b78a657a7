import { expect, test } from "./support/media";
import { RasterPanel } from "./support/rasterPanel";

const LAYER = "<b class=logged>layer</b>";
const VIRIDIS = { first: [0x44, 0x01, 0x54, 255], last: [0xfd, 0xe7, 0x25, 255] };

// A slice that was chosen for one shape is refused for the next, and then chosen again.
test("a tensor is sliced along its named dimensions", async ({ open, seek, page }) => {
  await open("tensors.mcap");
  const panel = new RasterPanel(page, "tensor");
  await seek(0);
  await expect(panel.caption).toContainText("3 × 4 × 5 · int16");
  await expect(panel.age).toHaveText(/^[45]\d\d ms old$/);
  await panel.expectColor(0, 0, VIRIDIS.first);
  await panel.expectReadout(4, 1, `${LAYER} 0 y 1 x 4 value 14`);
  await expect(page.locator(".logged")).toHaveCount(0);
  // The range is the whole tensor's.
  expect((await panel.row(3))[4]).not.toEqual(VIRIDIS.last);

  await panel.control(LAYER).press("End");
  await panel.expectColor(4, 3, VIRIDIS.last);
  await panel.expectReadout(4, 1, `${LAYER} 2 y 1 x 4 value 214`);

  await panel.control("Rows").selectOption("x");
  await panel.expectColor(3, 4, VIRIDIS.last);
  await panel.expectReadout(1, 4, `${LAYER} 2 y 1 x 4 value 214`);

  await seek(1);
  await panel.expectReadout(1, 4, `${LAYER} 1 y 1 x 4 value 114`);

  await panel.control("Columns").selectOption(LAYER);
  await panel.control("y").fill("2");
  await panel.expectReadout(1, 3, `${LAYER} 1 y 2 x 3 value 123`);
  await panel.control("Colour map").selectOption("grey");
  await panel.control("Range end").fill("255");
  await panel.expectColor(1, 3, [123, 123, 123, 255]);
});

test("halves, long integers, long vectors and empty tensors show", async ({ open, seek, page }) => {
  await open("tensors.mcap");
  const panel = new RasterPanel(page, "tensor");
  await expect(panel.notice).toContainText("Its shape is 0 × 3.");

  await seek(2);
  await expect.poll(() => panel.row(0)).toEqual([VIRIDIS.first, [0, 0, 0, 0]]);
  await panel.expectReadout(0, 1, "dim 0 1 dim 1 0 value 65504");
  await panel.expectReadout(1, 1, "dim 0 1 dim 1 1 value 5.960464e-8");

  await seek(3);
  await panel.expectReadout(1, 0, "dim 0 1 value 9223372036854775809");

  await seek(4);
  await expect(panel.caption).toContainText("100000 · float32");
  const row = await panel.row(0);
  expect([row[0], row.at(-1)]).toEqual([VIRIDIS.first, VIRIDIS.last]);
  await panel.expectReadout(row.length / 2, 0, /^dim 0 (\d{5}) value \1 ?$/);
  await page.mouse.wheel(0, -3000);
  await expect.poll(async () => (await panel.row(0)).length).toBeLessThan(101);
  expect((await panel.row(0))[0]).toEqual(
    [0x21, 0x91, 0x8c, 255].map((c) => expect.closeTo(c, -1)),
  );
});
