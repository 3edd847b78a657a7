import { mkdir } from "node:fs/promises";
import path from "node:path";
import { expect, test } from "./support/fixtures";
import { McapFile } from "./support/mcapFile";
import { logRover } from "./support/rover";
import { standInFor } from "./support/watches";

test.describe("with one recording", () => {
  test.beforeEach(async ({ file, tailrace, viewer, page }) => {
    await logRover(file);
    await page.goto(await tailrace(["view", file.path]).url);
    await expect(viewer.legend).toHaveText(["/wheel speed 20"]);
  });

  test("plots and messages are added, and each keeps to its own", async ({ viewer, page }) => {
    await viewer.row("/arm").click();
    await page.getByRole("button", { name: "Open in Message" }).click();
    await viewer.addPanel("Plot");
    await viewer.row("gripping").click();
    const [first, second] = [viewer.panel("Plot /wheel"), viewer.panel("Plot /arm")];
    await expect(second.getByRole("listitem")).toHaveText(["/arm gripping true"]);

    await viewer.row("gripping").dragTo(first);
    await expect(viewer.panel("Plot /wheel, /arm").getByRole("listitem")).toHaveText([
      "/wheel speed 20",
      "/arm gripping true",
    ]);

    await viewer.row("/wheel").click();
    await viewer.scrubber.press("Home");
    await expect(viewer.panel("Message")).toContainText("speed 0");
    await expect(viewer.panel("Message /arm")).toContainText('task "pick 0"');
    await expect(second.getByRole("listitem")).toHaveText(["/arm gripping false"]);
  });

  test("panels are moved, resized and closed, and stay so", async ({ viewer, page }) => {
    const plot = viewer.panel("Plot /wheel");
    const box = async (name: string) =>
      (await viewer.panel(name).boundingBox()) ?? { x: NaN, y: NaN, width: NaN, height: NaN };
    await viewer.runSql("SELECT 42");
    await expect(viewer.sql.getByRole("cell")).toHaveText("42");

    const before = await box("Plot /wheel");
    await viewer.tab("Memory").dragTo(plot, { targetPosition: { x: 60, y: before.height / 2 } });
    await expect.poll(async () => (await box("Plot /wheel")).x).toBeGreaterThan(before.x + 100);
    expect((await box("Memory")).x).toBe(before.x);

    await page.mouse.move(before.x + 100, before.y + before.height + 3);
    await page.mouse.down();
    await page.mouse.move(before.x + 100, before.y + before.height - 77, { steps: 2 });
    await page.mouse.up();
    await expect
      .poll(async () => (await box("Plot /wheel")).height)
      .toBeCloseTo(before.height - 80, -1);
    await page.getByRole("button", { name: "Close Message" }).click();
    await expect(viewer.message).toHaveCount(0);
    await expect(viewer.sql.getByRole("cell")).toHaveText("42");
    const arranged = await box("Plot /wheel");

    await page.reload();
    await viewer.expectLineAcross();
    const restored = await box("Plot /wheel");
    for (const side of ["x", "y", "width", "height"] as const) {
      expect(restored[side]).toBeCloseTo(arranged[side], -1);
    }
    await expect(viewer.message).toHaveCount(0);
    await expect(viewer.sql.getByRole("textbox")).toHaveValue("SELECT 42");

    await plot.getByRole("button", { name: "Maximise" }).click();
    await expect.poll(async () => (await box("Plot /wheel")).height).toBeGreaterThan(500);
    await viewer.layoutMenu("Reset");
    await expect(viewer.member("speed")).toHaveText("speed 20");
    expect(await page.evaluate(() => localStorage.length)).toBe(0);
  });

  test("the memory panel shows what the server reports", async ({ viewer, page }) => {
    await viewer.expectLineAcross();
    await viewer.tab("Memory").click();
    const memory = viewer.panel("Memory");
    const cells = (name: string) => memory.getByRole("row", { name }).getByRole("cell");
    await expect(memory).toContainText(/[\d.]+ MiB of [\d.]+ [MG]iB/);
    await expect(cells("/wheel")).toHaveText(["21", /^[1-9][\d.]* (B|KiB)$/]);

    await page.request.post(`${page.url()}api/drop`, { data: { topic: "/arm" } });
    await expect(cells("Rows dropped on request")).toHaveText("5");
    await expect(async () => {
      const { cache } = await (await page.request.get(`${page.url()}api/stats`)).json();
      const rate = Math.round((100 * cache.hits) / (cache.hits + cache.misses));
      expect(cache.entries).toBeGreaterThan(0);
      await expect(cells("All caches")).toHaveText([`${cache.entries}`, /B$/, `${rate}%`, /\d/], {
        timeout: 1000,
      });
    }).toPass();
  });

  test.describe(() => {
    test.use({ expectedErrors: /TypeError/ });

    test("a panel that fails leaves the others working", async ({ viewer, page }) => {
      const stand: { answer?: string } = { answer: "{}" };
      await standInFor(page, "/api/stats", stand);
      await page.reload();
      await viewer.tab("Memory").click();
      await expect(viewer.panel("Memory").getByRole("alert")).toContainText("This panel failed");
      await viewer.scrubber.press("Home");
      await expect(viewer.member("speed")).toHaveText("speed 0");

      stand.answer = undefined;
      await page.getByRole("button", { name: "Try again" }).click();
      await expect(viewer.panel("Memory")).toContainText("All caches");
    });
  });
});

test("two runs are shown side by side, from their starts", async ({
  file,
  tailrace,
  viewer,
  page,
}, testInfo) => {
  await logRover(file);
  const folder = testInfo.outputPath("next day");
  await mkdir(folder);
  const later = await McapFile.create(path.join(folder, "later.mcap"));
  await later.logEachSecond("/wheel", [86_400, 86_410], (second) => ({ speed: second - 86_300 }));
  await later.finish();
  await later.close();
  await page.goto(await tailrace(["view", file.path, later.path]).url);

  const picker = page.getByRole("banner").getByRole("combobox", { name: "Recording" });
  await picker.selectOption({ label: "run.mcap" });
  await expect(viewer.legend).toHaveText(["/wheel speed 20"]);
  await viewer.message.getByRole("combobox", { name: "Topic" }).selectOption({ label: "/wheel" });
  await viewer.message
    .getByRole("combobox", { name: "recording" })
    .selectOption({ label: "later.mcap" });
  await viewer.clickAt(0.225);
  await expect(viewer.legend).toHaveText(["/wheel speed 4"]);
  await expect(viewer.member("speed")).toHaveText("speed 104");
  await expect(viewer.message.getByRole("img", { name: "Aligned" })).toBeVisible();

  await picker.selectOption({ label: "later.mcap" });
  await expect(viewer.row("/arm")).toHaveCount(0);
  await viewer.live.click();
  await expect(viewer.legend).toHaveText(["/wheel speed 20"]);
  await expect(viewer.member("speed")).toHaveText("speed 110");
});

test("text is laid out to be read, until there are numbers", async ({
  file,
  tailrace,
  viewer,
  page,
}) => {
  await file.log("/chatter", 0, { text: "hello" });
  await page.goto(await tailrace(["view", file.path]).url);
  await expect(viewer.member("text")).toHaveText('text "hello"');
  await expect(viewer.panel("Plot")).toHaveCount(0);

  await file.logEachSecond("/tank", [1, 5], (level) => ({ level }));
  await expect(viewer.legend).toHaveText(["/tank level 5"]);
  await expect(viewer.member("level")).toHaveText("level 5");
});
