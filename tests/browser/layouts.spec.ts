import { readFile } from "node:fs/promises";
import path from "node:path";
import { expect, test } from "./support/fixtures";
import { logRover } from "./support/rover";

/** As the first release saved it. Never change it: a new version gets a file of its own. */
const VERSION_1 = await readFile(path.join(import.meta.dirname, "layouts/version-1.json"), "utf8");
const LEGEND = ["/wheel speed 12", "/arm joints[1] 20", "/arm gripping true"];

test.beforeEach(async ({ file, tailrace, viewer, page }) => {
  await logRover(file);
  await page.goto(`${await tailrace(["view", file.path, "--token", "s3cret"]).url}?token=s3cret`);
  await expect(viewer.legend).toHaveText(["/wheel speed 20"]);
});

test("a file of version 1 opens, and is saved as it was", async ({ viewer, page }) => {
  await viewer.openLayout(`\uFEFF${VERSION_1.replaceAll("\n", "\r\n")}`);
  await expect(viewer.legend).toHaveText(LEGEND);
  expect(await viewer.plottedSeconds()).toEqual([5, 15]);
  await viewer.expectLineAcross();
  await expect(viewer.member("task")).toHaveText('task "pick 10"');
  await expect(viewer.sql.getByRole("textbox")).toHaveValue("SELECT 'größe' AS name, 3 AS n");
  const [left, right] = [await viewer.sql.boundingBox(), await viewer.message.boundingBox()];
  expect((left?.width ?? NaN) / (right?.width ?? NaN)).toBeCloseTo(0.6 / 0.4, 1);

  const [saved] = await Promise.all([
    page.waitForEvent("download"),
    viewer.layoutMenu("Save as a file"),
  ]);
  expect(JSON.parse(await readFile(await saved.path(), "utf8"))).toEqual(JSON.parse(VERSION_1));
});

test("a link has the panels and the cursor, and no token", async ({ viewer, page }) => {
  await viewer.openLayout(VERSION_1);
  await expect(viewer.legend).toHaveText(LEGEND);
  await page.getByRole("button", { name: "Layout" }).click();
  const link = await page.getByRole("textbox", { name: "Link" }).inputValue();
  const [address, code = ""] = link.split("#layout=");
  expect(address).toBe(`${new URL(page.url()).origin}/`);
  expect(JSON.parse(Buffer.from(code, "base64url").toString())).toEqual(JSON.parse(VERSION_1));

  await page.getByRole("button", { name: "Reset" }).click();
  await viewer.row("/arm").click();
  await viewer.row("gripping").click();
  await expect(viewer.legend).toHaveCount(2);
  await page.goto(link);
  await expect(viewer.legend).toHaveText(LEGEND);
  await expect(viewer.scrubber).toHaveAttribute("aria-valuetext", "0:12.000");

  // Looking at a link has not cost the user their own layout.
  await page.goto("about:blank");
  await page.goto(link.slice(0, -40));
  await expect(viewer.alert).toContainText("damaged or cut short");
  await expect(viewer.legend).toHaveText(["/wheel speed 20", "/arm gripping true"]);
});

test("a bad file is refused with the cause, and changes nothing", async ({ viewer, page }) => {
  const edited = (from: string, to: string) => VERSION_1.replace(from, to);
  for (const [text, cause] of [
    [VERSION_1.slice(0, 200), "not JSON"],
    ['{"configById": {}}', "not a Tailrace layout"],
    [edited('"version": 1', '"version": 2'), "has version 2, and this release reads 1"],
    [edited('"row"', '"diagonal"'), "At layout.split: "],
    [edited('["speed"]', '"speed"'), "At layout.areas.0.areas.0.tabs.0.settings.series.0.path: "],
    [edited('"kind": "message",', ""), '"layout.areas.1.tabs.0.kind" is missing'],
    [edited('"1704067212000000001"', "1704067212000000001"), "At time.cursor: a time is a 64-bit"],
  ] as const) {
    await viewer.openLayout(text);
    await expect(viewer.alert).toContainText(cause);
  }
  await expect(viewer.legend).toHaveText(["/wheel speed 20"]);

  await viewer.openLayout(edited('"message"', '"sonar"').replace('"run.mcap"', '"other.mcap"'));
  await expect(viewer.alert).toHaveCount(0);
  await expect(viewer.panel("sonar")).toContainText('no "sonar" panel in this release');
  await expect(page.getByText("It was set up for other.mcap")).toBeVisible();
  await page.getByRole("combobox", { name: "recording" }).selectOption({ label: "run.mcap" });
  await expect(viewer.legend).toHaveText(LEGEND);
});
