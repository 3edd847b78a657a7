import { expect, test } from "./support/media";
import { RasterPanel } from "./support/rasterPanel";
import { sentBy } from "./support/watches";

// Each video has 48 numbered frames, one a second, with keyframes at 0 and 24, and then a clear.

const NOTHING_OPEN = { decoders: 0, frames: 0, bitmaps: 0 };

for (const [format, name] of Object.entries({ h264: "H.264", vp9: "VP9", av1: "AV1" })) {
  test(`a stream of ${name} seeks, and plays on`, async ({ open, seek, resources, page }) => {
    await open(`${format}.mcap`);
    const panel = new RasterPanel(page, "image");
    await seek(21);
    await panel.expectNumber(21);
    await expect(panel.caption).toContainText(`128 × 64 · ${name}`);
    expect(await resources.chunksDecoded()).toBe(22);

    for (const frame of [22, 23, 24, 27]) {
      await seek(frame);
      await panel.expectNumber(frame);
    }
    expect(await resources.chunksDecoded()).toBe(28);

    await seek(5);
    await panel.expectNumber(5);
    await panel.expectReadout(8, 30, /^x 8 y 30 R 2[45]\d G 2[45]\d B 2[45]\d ?$/);
    expect(await resources.open()).toEqual({ ...NOTHING_OPEN, decoders: 1 });

    await page.getByRole("button", { name: "Live" }).click();
    await expect(panel.notice).toContainText("cleared");
    expect(await resources.open()).toEqual(NOTHING_OPEN);
  });
}

test("a late stream, one with B-frames, and files in turn show", async ({ open, seek, page }) => {
  await open("awkward.mcap");
  const late = new RasterPanel(page, "image", "/late");
  const reordered = new RasterPanel(page, "image", "/reordered");
  // Its messages are in the order of decoding, and the decoder keeps each back.
  for (const [second, frame] of [0, 3, 1, 2, 6].entries()) {
    await seek(second);
    await reordered.expectNumber(frame);
  }

  const clips = new RasterPanel(page, "image", "/clips");
  await clips.expectNumber(1);
  await seek(22);
  await clips.expectNumber(20);
  await expect(late.notice).toContainText("Waiting for a keyframe");
  await seek(25);
  await late.expectNumber(25);
});

test("a Rerun stream starts late, and has a damaged frame", async ({ open, seek, page }) => {
  await open("stream.rrd");
  const panel = new RasterPanel(page, "image");
  await seek(31);
  await expect(panel.notice.getByRole("alert")).toContainText("failed on this frame");
  await seek(29);
  await panel.expectNumber(29);
  await seek(3);
  await expect(panel.notice).toContainText("No image");
});

// The second has an open group of pictures.
for (const file of ["mp4.mcap", "film.rrd"]) {
  test(`the MP4 file in ${file} follows its references`, async ({
    open,
    seek,
    resources,
    page,
  }) => {
    const sent = sentBy(page);
    const downloads = () => sent.filter((message) => message.includes('"file":true')).length;
    await open(file);
    const panel = new RasterPanel(page, "image", "/video");
    await seek(14);
    await panel.expectNumber(14);
    const before = { downloads: downloads(), chunks: await resources.chunksDecoded() };

    for (const frame of [15, 16, 17, 18, 19]) {
      await seek(frame);
      await panel.expectNumber(frame);
    }
    // Starting over would take more than 15 for each frame. Looking ahead takes at most 16, once.
    expect((await resources.chunksDecoded()) - before.chunks).toBeLessThan(45);

    for (const frame of [47, 25, 0]) {
      await seek(frame);
      await panel.expectNumber(frame);
    }
    expect(before.downloads).toBeGreaterThan(0);
    expect(downloads()).toBe(before.downloads);

    const { decoders } = await resources.open();
    await page.getByRole("button", { name: "Live" }).click();
    await expect(panel.notice).toContainText("cleared");
    expect((await resources.open()).decoders).toBe(decoders - 1);
  });
}

test("an MP4 file alone has a slider, and is freed behind another tab", async ({
  open,
  resources,
  page,
}) => {
  await open("mp4.mcap");
  const panel = new RasterPanel(page, "image", "/video/file");
  await panel.expectNumber(0);
  await expect(panel.age).toHaveText("static");
  await panel.control("Frame").fill("37");
  await panel.expectNumber(37);
  expect((await resources.open()).decoders).toBe(1);

  await page
    .getByRole("tab", { name: "SQL" })
    .dragTo(page.getByRole("tab", { name: "/video/file" }));
  await expect(panel.root).toBeHidden();
  await expect.poll(() => resources.open()).toEqual(NOTHING_OPEN);
});

test("a codec that the browser lacks is named", async ({ open, seek, page }) => {
  await open("rare.mcap");
  await seek(3);
  const { notice } = new RasterPanel(page, "image", "/mpeg4");
  await expect(notice).toContainText("This browser cannot decode mp4v");

  // Chromium has H.265 only where the hardware does.
  const h265 = new RasterPanel(page, "image", "/h265");
  const codec = "hev1.1.6.L30.90";
  const { supported } = await page.evaluate((c) => VideoDecoder.isConfigSupported(c), { codec });
  if (supported) await h265.expectNumber(3);
  else await expect(h265.notice).toContainText(`decode H.265The video's codec is ${codec}.`);
});
