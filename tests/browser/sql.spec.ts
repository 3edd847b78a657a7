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
