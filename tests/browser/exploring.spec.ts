import { expect, test } from "./support/fixtures";

test.beforeEach(async ({ file, tailrace, viewer, page }) => {
  for (let second = 0; second <= 100; second++) {
    await file.log("/rover/wheel", second, { speed: second });
    if (second % 10 !== 5) continue;
    const joints = Array.from({ length: 40 }, (_, index) => ({ angle: second * 100 + index }));
    await file.log("/rover/arm", second, { task: `pick ${second}`, gripping: second > 50, joints });
  }
  await file.finish();
  await page.goto(await tailrace(["view", file.path]).url);
  await expect(viewer.legend).toHaveText(["/rover/wheel speed 100"]);
});

test("fields join and leave the plot", async ({ viewer }) => {
  await viewer.row("arm").click();
  await viewer.row("gripping").click();
  await viewer.row("joints").click();
  await viewer.row("[3]").click();
  await viewer.row("angle").click();
  await expect(viewer.legend).toHaveText([
    "/rover/wheel speed 100",
    "/rover/arm gripping true",
    "/rover/arm joints[3].angle 9503",
  ]);
  await expect(viewer.chart).toHaveAccessibleName(/values from 0 to 9503$/);
  await viewer.expectLineAcross(2);

  await viewer.pointAt(0.33);
  await expect(viewer.legend).toHaveText([/ 33$/, / false$/, / 3503$/]);

  await viewer.row("angle").click();
  await viewer.page.getByRole("button", { name: "Remove /rover/wheel speed" }).click();
  await expect(viewer.legend).toHaveText(["/rover/arm gripping true"]);
  await expect(viewer.chart).toHaveAccessibleName(/with the states false, true$/);
});

test("the message is the last at or before the cursor", async ({ viewer }) => {
  await viewer.row("arm").click();
  await expect(viewer.member("task")).toHaveText('task "pick 95"');

  await viewer.clickAt(0.43);
  await expect(viewer.live).toHaveAttribute("aria-pressed", "false");
  await expect(viewer.member("task")).toHaveText('task "pick 35"');

  await viewer.scrubber.press("Home");
  await expect(viewer.message).toContainText("none at or before the cursor");
  await viewer.scrubber.press("PageUp");
  await expect(viewer.scrubber).toHaveAttribute("aria-valuetext", "0:10.000");
  await expect(viewer.member("task")).toHaveText('task "pick 5"');

  await viewer.live.click();
  await expect(viewer.member("task")).toHaveText('task "pick 95"');
});

test("a long list is shown a part at a time", async ({ viewer }) => {
  await viewer.row("arm").click();
  await viewer.message.getByRole("button", { name: "joints 40 items" }).click();
  await expect(viewer.member("angle")).toHaveCount(16);
  await viewer.message.getByRole("button", { name: "Show more (24 left)" }).click();
  await expect(viewer.member("angle").last()).toHaveText("angle 9539");

  await viewer.row("joints").click();
  await expect(viewer.row("[15]")).toBeVisible();
  await expect(viewer.row("[16]")).toHaveCount(0);
  await viewer.tree.getByText("Show 24 more").click();
  await expect(viewer.row("[16]")).toBeVisible();
});

test("dragging and the wheel zoom, and a double click resets", async ({ viewer, page }) => {
  const plotted = async () => (await viewer.plottedSeconds()).map(Math.round);
  await viewer.pointAt(0.2);
  await page.mouse.down();
  await viewer.pointAt(0.6);
  await page.mouse.up();
  await expect.poll(plotted).toEqual([20, 60]);
  // The value axis fits what is in sight, and perhaps one sample beyond each end.
  await expect(viewer.chart).toHaveAccessibleName(/values from (19|20|21) to (59|60|61)$/);

  await viewer.pointAt(0.5);
  await page.mouse.wheel(0, -300);
  await expect.poll(plotted).toEqual([30, 50]);

  await viewer.clickAt(0.5, 2);
  await expect.poll(plotted).toEqual([0, 100]);
  await expect(viewer.live).toHaveAttribute("aria-pressed", "true");
});

test("a field can be found and plotted with the keyboard", async ({ viewer, page }) => {
  await page.getByRole("searchbox", { name: "Filter topics" }).fill("ARM rover");
  await expect(viewer.tree.getByRole("treeitem")).toHaveText([/^\/rover\/arm/]);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect(viewer.row("gripping")).toBeVisible();
  for (const key of ["ArrowDown", "ArrowDown", "Space"]) await page.keyboard.press(key);
  await expect(viewer.row("gripping")).toBeChecked();
  await expect(viewer.legend.last()).toHaveText("/rover/arm gripping true");
});
