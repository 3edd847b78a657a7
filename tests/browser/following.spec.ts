import { rm } from "node:fs/promises";
import { expect, test } from "./support/fixtures";
import type { Viewer } from "./support/viewer";
import { sentBy } from "./support/watches";

/** Where the line first reaches the upper half of the plot, as a fraction of its width. */
async function risesAt(viewer: Viewer): Promise<number> {
  const high = (await viewer.ink()).filter(({ y }) => y > 0.5);
  return Math.min(...high.map(({ x }) => x));
}

test("a plot grows while another process appends", async ({ file, tailrace, viewer, page }) => {
  await page.goto(await tailrace(["view", file.path]).url);
  await expect(page.getByText("Waiting for data")).toBeVisible();
  await expect(viewer.status).toHaveText("Following");

  const step = (second: number) => ({ level: second <= 7 ? 0 : 100 });
  await file.logEachSecond("/tank", [0, 10], step);
  await expect(viewer.chart).toHaveAccessibleName(/0:00.000 to 0:10.000, .* 0 to 100$/);
  await expect.poll(() => risesAt(viewer)).toBeCloseTo(7.5 / 10, 1);

  await file.logEachSecond("/tank", [11, 30], step);
  await expect(viewer.chart).toHaveAccessibleName(/0:00.000 to 0:30.000/);
  await expect.poll(() => risesAt(viewer)).toBeCloseTo(7.5 / 30, 1);
  await viewer.expectLineAcross();
  await expect(viewer.row("/tank")).toContainText("31");

  await file.log("/tank", 31, { level: 1000 });
  await expect(viewer.chart).toHaveAccessibleName(/0:00.000 to 0:31.000, .* 0 to 1000$/);
  await expect.poll(() => risesAt(viewer)).toBeGreaterThan(30 / 31);
  await expect(viewer.member("level")).toHaveText("level 1000");

  await file.finish();
  await expect(viewer.status).toHaveText("Finished");
});

test("a zoomed plot slides only while it is live", async ({ file, tailrace, viewer, page }) => {
  const ramp = (level: number) => ({ level });
  await file.logEachSecond("/tank", [0, 20], ramp);
  await page.goto(await tailrace(["view", file.path]).url);
  await page.getByRole("button", { name: "Zoom in" }).click();
  await expect.poll(() => viewer.plottedSeconds()).toEqual([10, 20]);

  await file.logEachSecond("/tank", [21, 25], ramp);
  await expect.poll(() => viewer.plottedSeconds()).toEqual([15, 25]);

  await viewer.live.click();
  await file.logEachSecond("/tank", [26, 40], ramp);
  await expect(viewer.row("/tank")).toContainText("41");
  expect(await viewer.plottedSeconds()).toEqual([15, 25]);
  await expect(viewer.member("level")).toHaveText("level 25");

  await viewer.live.click();
  await expect.poll(() => viewer.plottedSeconds()).toEqual([30, 40]);
  await expect(viewer.member("level")).toHaveText("level 40");
});

test("an IMU that appears late takes over the plot", async ({ file, tailrace, viewer, page }) => {
  await file.logEachSecond("/battery", [0, 5], () => ({ header: { seq: 1 }, volts: 24 }));
  await page.goto(await tailrace(["view", file.path]).url);
  await expect(viewer.legend).toHaveText(["/battery volts 24"]);

  await file.log("/imu", 6, { temperature: 40, linear_acceleration: { x: 1, y: 2, z: 9.5 } });
  await expect(viewer.legend).toHaveText([
    "/imu linear_acceleration.x 1",
    "/imu linear_acceleration.y 2",
    "/imu linear_acceleration.z 9.5",
  ]);
});

test("nothing is requested while nothing changes", async ({ file, tailrace, viewer, page }) => {
  await file.logEachSecond("/tank", [0, 10], (level) => ({ level }));
  await file.finish();
  await page.clock.install();
  const asked = sentBy(page);
  await page.goto(await tailrace(["view", file.path]).url);
  await expect(viewer.status).toHaveText("Finished");
  await expect(viewer.member("level")).toHaveText("level 10");
  await viewer.expectLineAcross();

  expect(asked).not.toEqual([]);
  page.on("request", (request) => asked.push(new URL(request.url()).pathname));
  // The first minute may hold the last requests of loading; a page that polls has no quiet one.
  await expect(async () => {
    asked.length = 0;
    await page.clock.runFor("01:00");
    // Requests are reported in order, so this one shows that all before it have been.
    await Promise.all([page.waitForResponse("**/api/sql"), viewer.runSql("SELECT 1")]);
    expect(asked).toEqual(["/api/sql"]);
  }).toPass({ timeout: 15_000 });
});

test("the demo shows a moving plot", async ({ tailrace, viewer, page }) => {
  await page.goto(await tailrace(["demo", "--seconds", "60"]).url);
  await expect(viewer.legend).toHaveText([/^\/imu .*\.x /, /^\/imu .*\.y /, /^\/imu .*\.z /]);
  await expect(viewer.row("/calibration")).toContainText("static");
  await viewer.expectLineAcross();

  const [, end] = await viewer.plottedSeconds();
  const ink = await viewer.ink();
  await expect.poll(async () => (await viewer.plottedSeconds())[1]).toBeGreaterThan(end + 1);
  await viewer.expectLineAcross();
  expect(await viewer.ink()).not.toEqual(ink);
});

test.describe(() => {
  test.use({ expectedErrors: /^WebSocket connection to .* failed/ });

  test("the page recovers when the server restarts", async ({ file, tailrace, viewer, page }) => {
    await file.logEachSecond("/tank", [0, 10], (level) => ({ level }));
    const first = tailrace(["view", file.path]);
    await page.goto(await first.url);
    await expect(viewer.chart).toHaveAccessibleName(/to 0:10.000, .* 0 to 10$/);
    await viewer.sql.getByRole("textbox").fill("SELECT 'kept'");

    await first.stop();
    await expect(viewer.status).toHaveText("Server unreachable");
    await viewer.expectLineAcross();

    await file.logEachSecond("/tank", [11, 20], (level) => ({ level }));
    await tailrace(["view", file.path], Number(new URL(page.url()).port)).url;
    await expect(viewer.status).toHaveText("Following");
    await expect(viewer.chart).toHaveAccessibleName(/to 0:20.000, .* 0 to 20$/);
    await expect(viewer.member("level")).toHaveText("level 20");
    await expect(viewer.sql.getByRole("textbox")).toHaveValue("SELECT 'kept'");
  });
});

test("it says what is gone once a file is deleted", async ({ file, tailrace, viewer, page }) => {
  await file.logEachSecond("/tank", [0, 10], (level) => ({ level }));
  await file.finish();
  await page.goto(await tailrace(["view", file.path]).url);
  await expect(viewer.row("/tank")).toContainText("11");
  await rm(file.path);
  await expect(page.getByRole("note")).toContainText("Rows of 1 topic before the start are no");
  await expect(viewer.member("level")).toHaveText("level 10");
});

test("it names the setting behind a recorder's lag", async ({ file, tailrace, viewer, page }) => {
  file.library = "libmcap 2.1.2";
  await file.log("/tank", 0, { level: 1 });
  await page.goto(await tailrace(["view", file.path]).url);
  await expect(page.getByRole("note")).toHaveText(/No new data for \d+ s: .* with noChunking/, {
    timeout: 15_000,
  });
  await file.close();
  await expect(viewer.status).toHaveText("Unfinished");
  await expect(page.getByRole("note")).toHaveCount(0);
});

test("a connection's state shows, behind a token", async ({ file, tailrace, viewer, page }) => {
  await file.logEachSecond("/tank", [0, 10], (level) => ({ level }));
  const robot = tailrace(["serve", file.path]);
  const address = await robot.url;
  await page.goto(`${await tailrace(["view", address, "--token", "s3cret"]).url}?token=s3cret`);
  await expect(viewer.status).toHaveText("Following");

  await file.logEachSecond("/tank", [11, 20], (level) => ({ level }));
  await expect(viewer.chart).toHaveAccessibleName(/ 11 to 20$/);

  await robot.stop();
  await expect(viewer.status).toHaveText("Reconnecting");
  tailrace(["serve", file.path], Number(new URL(address).port));
  await expect(viewer.status).toHaveText("Following", { timeout: 15_000 });
});
