import { mkdir, writeFile } from "node:fs/promises";
import path from "node:path";
import { Dashboard } from "./support/dashboard";
import { expect, test } from "./support/fixtures";

/** Writes files into the test's project, and gives its folder. */
async function writeProject(files: Record<string, string>): Promise<string> {
  const folder = test.info().outputPath("project");
  await mkdir(folder, { recursive: true });
  for (const [name, text] of Object.entries(files)) await writeFile(path.join(folder, name), text);
  return folder;
}

const PICKS = `
table: /picks
timeseries: log_time
dimensions:
  - column: arm
  - column: bin
measures:
  - {name: picks, expression: count(*), treat_nulls_as: 0}
  - {name: mean_kg, display_name: Mean load, expression: avg(kg), format_d3: ".2f"}
  - {name: missed, expression: "avg(CASE WHEN bin = 'floor' THEN 1 ELSE 0 END)", format_preset: percentage}
`;

/** The load rises by 1 kg each 15 s. Each fourth pick is the right arm's, and each fifth is missed. */
function pickAt(second: number) {
  return {
    arm: second % 4 === 0 ? "<b>right</b>" : "left",
    bin: second % 5 === 0 ? "floor" : "tray",
    kg: 1 + Math.floor(second / 15),
  };
}

test("the dashboard follows a recording, filters and compares", async ({
  file,
  tailrace,
  viewer,
}) => {
  const { page } = viewer;
  const dashboard = new Dashboard(page);
  await file.logEachSecond("/picks", [0, 59], pickAt);
  const project = await writeProject({ "picks.yaml": PICKS });
  await page.goto(await tailrace(["view", file.path, "--project", project]).url);
  await expect(dashboard.totals).toHaveText(["60", "2.50", "20%"]);
  await expect(dashboard.topValues("Arm")).toHaveText(["left 45", "<b>right</b> 15"]);

  await dashboard.button("Mean load").click();
  await dashboard.choose("Grain", "Per 15 seconds");
  await expect(dashboard.chart).toHaveAccessibleName("Mean load per 15 seconds");
  await expect.poll(() => dashboard.plotted("current")).toEqual([1, 2, 3, 4]);

  await file.logEachSecond("/picks", [60, 119], pickAt);
  await expect(dashboard.totals).toHaveText(["120", "4.50", "20%"]);
  await expect.poll(() => dashboard.plotted("current")).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
  await dashboard.chart.hover({ position: { x: 1, y: 20 } });
  await expect(dashboard.panel).toContainText("1.00 at 2024-01-01 00:00:00");

  // The last minute starts just after second 59, so its first grain has no row.
  await dashboard.choose("Time range", "Last minute");
  await dashboard.panel.getByRole("checkbox", { name: "Compare" }).check();
  await expect(dashboard.button("Mean load")).toContainText("6.50+160% from 2.50");
  await expect.poll(() => dashboard.plotted("current")).toEqual([5, 6, 7, 8]);
  await expect.poll(() => dashboard.plotted("previous")).toEqual([1, 2, 3, 4]);

  await dashboard.button(/^Picks/).click();
  await dashboard.button(/^floor/).click();
  await expect(dashboard.totals).toHaveText(["12", "6.50", "100%"]);
  await expect(dashboard.topValues("Arm")).toHaveText(["left 9 0%", "<b>right</b> 3 0%"]);
  await expect(dashboard.topValues("Bin")).toHaveText(["tray 48 0%", "floor 12 0%"]);
  await dashboard.button(/^left/).click();
  await expect(dashboard.totals.first()).toHaveText("9");
  await dashboard.button(/^tray/).click();
  await expect(dashboard.totals.first()).toHaveText("45");
  await dashboard.button("Remove the filter Bin: floor").click();
  await expect(dashboard.totals.first()).toHaveText("36");

  await page.reload();
  await expect(dashboard.button(/^Picks/)).toContainText("360% from 36");
  await expect(dashboard.chart).toHaveAccessibleName("Picks per 15 seconds");
  await expect(dashboard.cache).toHaveText(/^Cache hit/);
  await dashboard.button("Clear filters").click();
  await expect(dashboard.totals.first()).toHaveText("60");
});

const TRIPS = `
connector: csv
table: trips.csv
dimensions:
  - column: site
measures:
  - {name: cost, expression: sum(cost), format_preset: currency_usd}
  - {name: driven, expression: sum(ms), format_preset: interval_ms}
  - {name: metres, expression: sum(metres), format_d3: nonsense}
`;

test("a project needs no recording, and its faults are shown", async ({ tailrace, viewer }) => {
  const dashboard = new Dashboard(viewer.page);
  const project = await writeProject({
    "trips.csv": "site,cost,ms,metres\ndock,1000,60000,1000000\n,234.5,30000,234567\n",
    "trips.yaml": TRIPS,
    "broken.yaml": `${TRIPS}colour: red\n`,
  });
  await viewer.page.goto(await tailrace(["view", "--project", project]).url);
  await expect(dashboard.totals).toHaveText(["$1,234.50", "1.5 min", "1.235M"]);
  await expect(viewer.status).toHaveText("No recording");
  await expect(dashboard.warnings).toContainText('format_d3 "nonsense"');
  await expect(dashboard.cache).toHaveText(/^Computed · key/);
  await dashboard.button("Refresh").click();
  await expect(dashboard.cache).toHaveText(/^Cache hit · key/);

  await dashboard.button(/^\(null\)/).click();
  await expect(dashboard.totals).toHaveText(["$234.50", "30 s", "234,567"]);

  await writeProject({ "trips.yaml": `${TRIPS}shade: blue\n` });
  await dashboard.button("Refresh").click();
  await expect(dashboard.warnings).toContainText(/trips\.yaml.*shade.*last good version/);
  await expect(dashboard.totals.first()).toHaveText("$234.50");

  await dashboard.choose("Metrics view", "Broken");
  await expect(viewer.alert).toContainText(/broken\.yaml.*colour/);
  await expect(dashboard.totals).toHaveCount(0);
});

test("without a project, the panel says how to make one", async ({ file, tailrace, viewer }) => {
  await file.log("/picks", 0, pickAt(0));
  await viewer.page.goto(await tailrace(["view", file.path]).url);
  await expect(viewer.tab("SQL")).toBeVisible();
  await expect(viewer.tab("Metrics")).toHaveCount(0);
  await viewer.addPanel("Metrics");
  await expect(viewer.panel("Metrics")).toContainText(/No metrics views yet.*--project/);
});
