import { readFile } from "node:fs/promises";
import { expect, test } from "./support/fixtures";

test.beforeEach(async ({ file, tailrace, viewer, page }) => {
  // `order` is a keyword, and the two `x` would share a column's name.
  await file.logEachSecond("/pose", [0, 3], (x) => ({ order: 7, at: { x }, goal: { x: 10 * x } }));
  await file.finish();
  await page.goto(await tailrace(["view", file.path]).url);
  await expect(viewer.legend).toHaveCount(3);
});

test("the first query reads the selected topic", async ({ viewer }) => {
  await viewer.sql.getByRole("button", { name: "Run" }).click();
  await expect(viewer.sql).toContainText("4 rows");
  const headers = viewer.sql.getByRole("columnheader");
  await expect(headers).toHaveText([/^log_time /, /^order /, /^at_x /, /^goal_x /]);
  const lastRow = viewer.sql.getByRole("row").last().getByRole("cell");
  await expect(lastRow).toHaveText([/./, "7", "3", "30"]);
});

test("a result keeps every digit, and shows nulls and structs", async ({ viewer }) => {
  await viewer.runSql(
    `SELECT avg(goal.x) AS mean, 9007199254740993 AS big, NULL AS nothing, {'a': [1, 2]} AS nested
     FROM "/pose"`,
  );
  const cells = viewer.sql.getByRole("cell");
  await expect(cells).toHaveText(["15", "9007199254740993", "NULL", "{a: [1, 2]}"]);
});

test("a long result says that it was cut", async ({ viewer }) => {
  await viewer.runSql("SELECT * FROM range(20000)");
  await expect(viewer.sql).toContainText("Only the first 10,000 rows");
  await expect(viewer.sql.locator("td")).toHaveCount(200);
  await viewer.sql.getByRole("button", { name: "Show more" }).click();
  await expect(viewer.sql.locator("td")).toHaveCount(400);
});

test.describe(() => {
  test.use({ expectedErrors: /^Failed to load resource: .* status of 400/ });

  test("an error is shown until the next result", async ({ viewer }) => {
    await viewer.runSql('SELECT altitude FROM "/pose"');
    await expect(viewer.sql.getByRole("alert")).toContainText("altitude");

    await viewer.runSql('SELECT count(*) FROM "/pose"');
    await expect(viewer.sql.getByRole("cell")).toHaveText("4");
    await expect(viewer.sql.getByRole("alert")).toHaveCount(0);
  });
});

test("topics and fields are completed", async ({ viewer, page }) => {
  const editor = viewer.sql.getByRole("textbox");
  const offers = page.getByRole("listbox", { name: "Completions" }).getByRole("option");
  await editor.fill("SELECT  FROM pos");
  await expect(offers).toHaveText([/^"\/pose"/]);
  await editor.press("Tab");
  await editor.evaluate((area: HTMLTextAreaElement) => area.setSelectionRange(7, 7));
  for (const [typed, offered] of [
    ["or", /^"order" /],
    [", go", /^goal struct/],
    [".", /^x /],
  ] as const) {
    await page.keyboard.type(typed);
    await expect(offers).toHaveText([offered]);
    await page.keyboard.press("Enter");
  }
  await expect(editor).toHaveValue('SELECT "order", goal.x FROM "/pose"');
  await page.keyboard.type(", 'go");
  await expect(offers).toHaveCount(0);
});

test("a result is charted, and downloaded with its text as text", async ({ viewer, page }) => {
  await viewer.sql.getByRole("button", { name: "Chart" }).click();
  await viewer.runSql('SELECT log_time, goal.x AS goal FROM "/pose" ORDER BY 1 DESC');
  const chart = viewer.sql.getByRole("img", { name: /^Chart of goal by log_time from 2024-01-01/ });
  const outline = (await chart.locator("path").getAttribute("d")) ?? "";
  const points = [...outline.matchAll(/[ML]([\d.]+) ([\d.]+)/g)].map(([, x, y]) => ({
    x: Number(x),
    y: Number(y),
  }));
  expect(points).toHaveLength(4);
  expect(points).toEqual(points.toSorted((a, b) => a.x - b.x));
  expect(points).toEqual(points.toSorted((a, b) => b.y - a.y));
  expect(new Set(points.map(({ y }) => y)).size).toBe(4);

  await viewer.runSql(
    `SELECT * FROM (VALUES ('=1+1', -2, [9007199254740993]), ('a "b", é', NULL, NULL)) t("@name", n, list)`,
  );
  await expect(viewer.sql.getByRole("img", { name: "Chart of n by @name" })).toContainText("=1+1");
  const [saved] = await Promise.all([
    page.waitForEvent("download"),
    viewer.sql.getByRole("button", { name: "Download as CSV" }).click(),
  ]);
  expect((await readFile(await saved.path(), "utf8")).split("\r\n")).toEqual([
    `\uFEFF"'@name","n","list"`,
    `"'=1+1",-2,"[9007199254740993]"`,
    `"a ""b"", é",,`,
    "",
  ]);
  const [raw] = await Promise.all([
    page.waitForEvent("download"),
    viewer.sql.getByRole("button", { name: "Raw CSV" }).click(),
  ]);
  expect(await readFile(await raw.path(), "utf8")).toContain(`"@name","n","list"\r\n"=1+1",-2,`);
});
