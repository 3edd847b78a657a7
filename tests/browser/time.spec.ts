import { rm } from "node:fs/promises";
import path from "node:path";
import type { Locator } from "@playwright/test";
import { expect, test } from "./support/fixtures";
import { McapFile } from "./support/mcapFile";
import { logRover } from "./support/rover";
import type { Viewer } from "./support/viewer";

/** Where something starts and ends along the timeline, in hundredths of its width. */
async function along(viewer: Viewer, drawn: Locator): Promise<number[]> {
  const [track, box] = [await viewer.scrubber.boundingBox(), await drawn.boundingBox()];
  if (!track || !box) return [];
  return [box.x, box.x + box.width].map((x) => Math.round((100 * (x - track.x)) / track.width));
}

test("the timeline shows where messages are, and steps through them", async ({
  file,
  tailrace,
  viewer,
  page,
}) => {
  await file.logEachSecond("/wheel", [0, 10], (speed) => ({ speed }));
  // Two are a nanosecond apart, and the last comes after a long silence.
  for (const [n, second] of [25, 25.000_000_001, 75].entries())
    await file.log("/bump", second, { n });
  await file.log("/wheel", 100, { speed: 100 });
  await file.finish();
  await page.goto(await tailrace(["view", file.path]).url);
  await expect(viewer.legend).toHaveCount(1);
  await expect(page.getByRole("img", { name: "15 messages of all topics" })).toBeVisible();
  await viewer.row("/bump").click();
  const bars = page.getByRole("img", { name: "3 messages of /bump" }).locator("path");
  await expect.poll(() => along(viewer, bars)).toEqual([25, 75]);

  await viewer.scrubber.click({ position: { x: 20, y: 30 } });
  await expect(viewer.message).toContainText("none at or before the cursor");
  for (const n of [0, 1, 2]) {
    await page.keyboard.press(".");
    await expect(viewer.member("n")).toHaveText(`n ${n}`);
  }
  await expect(viewer.scrubber).toHaveAttribute("aria-valuetext", "1:15.000");
  await page.getByRole("button", { name: "Previous message of /bump" }).dblclick();
  await expect(viewer.member("n")).toHaveText("n 0");

  await page.keyboard.press("+");
  await expect.poll(() => viewer.plottedSeconds()).toEqual([12.5, 62.5]);
  await expect(page.getByRole("img", { name: "2 messages of all topics" })).toBeVisible();
});

test("it plays at the speed that is set, and stops at the end", async ({
  file,
  tailrace,
  viewer,
  page,
}) => {
  await logRover(file);
  await page.clock.install({ time: 0 });
  await page.goto(await tailrace(["view", file.path]).url);
  await expect(viewer.legend).toHaveText(["/wheel speed 20"]);
  await page.getByRole("textbox", { name: "Speed" }).fill("1.25");
  await page.keyboard.press("Enter");
  await page.keyboard.press("]");

  await page.clock.pauseAt(3_600_000);
  await page.keyboard.press("Space");
  await page.clock.fastForward(3000);
  await expect(viewer.scrubber).toHaveAttribute("aria-valuetext", "0:07.500");
  await page.getByRole("button", { name: "Pause" }).click();
  await page.clock.fastForward(3000);
  await page.clock.resume();
  await expect(viewer.member("speed")).toHaveText("speed 7");

  await page.getByRole("button", { name: "Play" }).click();
  await page.clock.fastForward(60_000);
  await expect(viewer.member("speed")).toHaveText("speed 20");
  await expect(page.getByRole("button", { name: "Play" })).toBeVisible();
});

test("it follows simulated time, and playing catches up with it", async ({
  file,
  tailrace,
  viewer,
  page,
}) => {
  // The simulation starts at zero, and runs at a tenth of real time.
  const simulate = async (first: number, last: number) => {
    for (let step = first; step <= last; step++) {
      await file.log("/tank", step * 10, { level: step }, BigInt(step * 1e9));
    }
  };
  await simulate(0, 4);
  await page.goto(await tailrace(["view", file.path]).url);
  await page.getByRole("combobox", { name: "Timeline" }).selectOption("publish_time");
  await simulate(5, 6);
  await expect(viewer.scrubber).toHaveAttribute("aria-valuetext", "0:06.000");

  await page.getByRole("button", { name: "Pause" }).click();
  await simulate(7, 8);
  await expect.poll(() => viewer.plottedSeconds()).toEqual([0, 8]);
  await expect(viewer.member("level")).toHaveText("level 6");
  await page.getByRole("textbox", { name: "Speed" }).fill("50");
  await page.getByRole("button", { name: "Play" }).click();
  await expect(viewer.live).toHaveAttribute("aria-pressed", "true");
  await simulate(9, 9);
  await expect(viewer.member("level")).toHaveText("level 9");

  await file.log("/tank", 100, { level: -1 }, 2_500_000_000n);
  await expect(viewer.scrubber).toHaveAttribute("aria-valuetext", "0:02.500");
  await expect(viewer.member("level")).toHaveText("level -1");
});

test("a finished file of another program can be read by its header stamps", async ({
  file,
  tailrace,
  viewer,
  page,
}) => {
  await file.logEachSecond("/tank", [0, 10], (level) => ({
    level,
    header: { stamp: { sec: 500 + level * 2, nanosec: 0 } },
  }));
  await file.finish();
  await page.goto(await tailrace(["view", file.path]).url);
  await page.getByRole("combobox", { name: "Timeline" }).selectOption("header_stamp");
  await expect.poll(() => viewer.plottedSeconds()).toEqual([0, 20]);
  await expect(page.getByRole("img", { name: "11 messages of all topics" })).toBeVisible();
  await viewer.scrubber.press("Home");
  await page.getByRole("button", { name: /^Next message/ }).click();
  await expect(viewer.scrubber).toHaveAttribute("aria-valuetext", "0:02.000");
  await expect(viewer.member("level")).toHaveText("level 1");
});

test("a collected span is shown as gone", async ({ file, tailrace, viewer, page }) => {
  await file.log("/mode", 0, { name: "auto" });
  await file.logEachSecond("/tank", [1, 11], (level) => ({ level }));
  await file.finish();
  const folder = path.dirname(file.path);
  const next = await McapFile.create(path.join(folder, "run2.mcap"));
  await next.logEachSecond("/tank", [12, 20], (level) => ({ level }));
  await next.finish();
  await next.close();
  await page.goto(await tailrace(["view", folder]).url);
  await expect(viewer.chart).toHaveAccessibleName(/ 1 to 20$/);

  await rm(file.path);
  const hatched = page.getByRole("img", { name: /^Gone up to/ }).last();
  // The deleted file's last row, at 11 s, is spared.
  await expect.poll(() => along(viewer, hatched)).toEqual([5, 50]);
  await expect(page.getByRole("img", { name: "Gone values" })).toBeVisible();
  await viewer.clickAt(0.25);
  await expect(viewer.message).toContainText("This message is gone");
});

test("shortcuts are listed and spare text, and the theme is kept", async ({
  file,
  tailrace,
  viewer,
  page,
}) => {
  await logRover(file);
  await page.goto(await tailrace(["view", file.path]).url);
  await expect(viewer.legend).toHaveCount(1);
  await page.keyboard.press("?");
  await expect(page.getByRole("dialog", { name: "Shortcuts" })).toContainText("SpacePlay or pause");
  await page.keyboard.press("Escape");
  await page.keyboard.press("t");
  await expect(viewer.tree).toBeHidden();
  await page.keyboard.type("/wheel");
  await expect(page.getByRole("searchbox")).toHaveValue("wheel");
  await expect(viewer.live).toHaveAttribute("aria-pressed", "true");

  const [light, dark] = ["rgb(242, 244, 246)", "rgb(13, 17, 22)"];
  const body = page.locator("body");
  await page.getByRole("button", { name: "Dark" }).click();
  await expect(body).toHaveCSS("background-color", dark);
  await viewer.expectLineAcross();
  await page.reload();
  await expect(body).toHaveCSS("background-color", dark);
  await page.getByRole("button", { name: "As the system is" }).click();
  await expect(body).toHaveCSS("background-color", light);
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(body).toHaveCSS("background-color", dark);
});
