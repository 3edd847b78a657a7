import { existsSync } from "node:fs";
import path from "node:path";
import { expect, test } from "./support/fixtures";
import { REPOSITORY } from "./support/program";

const CORPUS = path.join(REPOSITORY, "../shared");

test("markup in names and messages stays text", async ({ file, tailrace, viewer, page }) => {
  const topic = "/<img class=logged src=x>";
  const field = "<i class=logged>";
  const text = "<b class=logged>bold</b> &amp;";
  await file.logEachSecond(topic, [0, 1], () => ({ [field]: 1, text }));
  await page.goto(await tailrace(["view", file.path]).url);

  await expect(viewer.row(topic)).toBeVisible();
  await expect(viewer.row(field)).toBeVisible();
  await expect(viewer.legend).toHaveText([`${topic} ${field} 1`]);
  await expect(viewer.member("text")).toHaveText(`text "${text}"`);
  await viewer.runSql(`SELECT "${field}", text FROM "${topic}" LIMIT 1`);
  await expect(viewer.sql.getByRole("cell")).toHaveText(["1", text]);
  await expect(page.locator(".logged")).toHaveCount(0);
});

test("a message that cannot be decoded is named", async ({ file, tailrace, viewer, page }) => {
  await file.log("/tank", 0, { level: 1 });
  await file.log("/tank", 1, "{oops");
  const program = tailrace(["view", file.path]);
  program.expectedStatus = 3;
  await page.goto(await program.url);

  await expect(viewer.message.getByRole("alert")).toBeVisible();
  await expect(viewer.message).toContainText("5 bytes 7b 6f 6f 70 73");
  await expect(viewer.row("/tank").getByRole("img", { name: "has a problem" })).toBeVisible();
  await page.getByRole("button", { name: "1 problem" }).click();
  await expect(page.getByRole("list", { name: "Problems" })).toContainText("/tank");
});

for (const [name, values] of Object.entries({
  "a constant": [3, 3, 3],
  "nanosecond times": [1.7e18, 1.7e18 + 1e9, 1.7e18],
  "the largest doubles": [Number.MAX_VALUE, -Number.MAX_VALUE, 0.5],
  "the smallest doubles": [Number.MIN_VALUE, -Number.MIN_VALUE, 0],
})) {
  test(`a line is drawn for ${name}`, async ({ file, tailrace, viewer, page }) => {
    for (const [second, value] of values.entries()) await file.log("/probe", second, { value });
    await page.goto(await tailrace(["view", file.path]).url);
    await viewer.expectLineAcross();
  });
}

test("hundreds of topics can be scrolled and filtered", async ({
  file,
  tailrace,
  viewer,
  page,
}) => {
  for (let ship = 1; ship <= 700; ship++) await file.log(`/ships/${ship}`, ship, { ship });
  await page.goto(await tailrace(["view", file.path]).url);
  await expect(viewer.legend).toHaveCount(1);
  await viewer.tree.press("Home");
  await expect(viewer.row("/ships/")).toContainText("700 topics");
  expect(await viewer.tree.getByRole("treeitem").count()).toBeLessThan(100);

  await viewer.tree.press("End");
  await expect(viewer.row("700")).toBeInViewport();

  await page.getByRole("searchbox", { name: "Filter topics" }).fill("654");
  await viewer.row("/ships/654").click();
  await expect(viewer.member("ship")).toHaveText("ship 654");
});

test.describe("with the corpus", () => {
  test.skip(!existsSync(CORPUS), "the corpus of real recordings is not beside the repository");

  test("a real robot's IMU is plotted with no click", async ({ tailrace, viewer, page }) => {
    await page.goto(await tailrace(["view", path.join(CORPUS, "corpus/converted/husky.mcap")]).url);

    const axes = ["x", "y", "z"].map(
      (axis) => new RegExp(`^/imu/data linear_acceleration.${axis} `),
    );
    await expect(viewer.legend).toHaveText(axes);
    await expect(viewer.row("/imu/data")).toContainText("11,865");
    await viewer.expectLineAcross(1);
    await viewer.expectLineAcross(2);
    // This IMU is mounted on its side: gravity lifts y above the other two.
    const [y, z] = [await viewer.ink(1), await viewer.ink(2)].map(
      (ink) => ink.reduce((sum, spot) => sum + spot.y, 0) / ink.length,
    );
    expect(y).toBeGreaterThan((z ?? NaN) + 0.15);
  });
});
