import { execFile } from "node:child_process";
import { mkdir, writeFile } from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";
import { expect, test } from "./support/fixtures";

/** With no slash, which would split a topic's name. */
const MARKUP = `"'><img class=forged src=x onerror=alert(1)>&lt;`;
const marked = (word: string) => word + MARKUP;

const VALUES = marked("/values");
const SERIES = [
  { topic: VALUES, path: [marked("field")] },
  { topic: VALUES, path: ["state"], stepped: true },
];
const VIEW = {
  table: VALUES,
  dimensions: [{ column: "state" }],
  measures: [{ name: "n", expression: "count(*)" }],
};

/** Each kind of panel, its settings, and the words that it must show with their markup. */
const PANELS: [string, object, string[]][] = [
  ["plot", { series: SERIES }, ["field", "state"]],
  ["message", { topic: VALUES }, ["field", "state"]],
  ["log", {}, ["line", "name"]],
  ["scene", { axes: true, names: true }, ["frame"]],
  ["image", { topic: marked("/image") }, ["image"]],
  ["tensor", { topic: marked("/tensor") }, ["a", "b", "c"]],
  ["gps", {}, ["gps"]],
  ["memory", {}, ["values"]],
  ["metrics", {}, ["state"]],
  ["sql", {}, ["field", "state", "label"]],
];

test("markup in a recording's names and text is shown as it is", async ({ tailrace, viewer }) => {
  test.slow();
  const { page } = viewer;
  const file = test.info().outputPath("markup.mcap");
  const project = test.info().outputPath("project");
  const writer = path.join(import.meta.dirname, "support/write_markup.py");
  await promisify(execFile)("python", [writer, file, MARKUP]);
  await mkdir(project);
  await writeFile(path.join(project, "view.yaml"), JSON.stringify(VIEW));
  await page.goto(await tailrace(["view", file, "--project", project]).url);

  for (const word of ["recording", "key", "label"]) {
    await expect(page.getByRole("banner")).toContainText(marked(word));
  }
  await expect(viewer.row(VALUES)).toBeVisible();
  await expect(page.getByRole("option", { name: marked("timeline") })).toHaveCount(1);

  for (const [kind, settings, words] of PANELS) {
    await test.step(kind, async () => {
      const layout = { tabs: [{ kind, settings }] };
      await viewer.openLayout(JSON.stringify({ format: "tailrace-layout", version: 1, layout }));
      await expect(page.getByRole("tab")).toHaveCount(1);
      if (kind === "sql") await viewer.runSql(`FROM "${VALUES.replaceAll('"', '""')}"`);
      const shown = page.getByRole("tabpanel").or(page.getByRole("tab"));
      for (const word of words) {
        await expect(shown.filter({ hasText: marked(word) })).not.toHaveCount(0);
      }
      await expect(page.locator(".forged")).toHaveCount(0);
    });
  }
});

test.describe(() => {
  test.use({ expectedErrors: /Content Security Policy/ });

  test("markup that did get into the page could not run", async ({ file, tailrace, viewer }) => {
    await file.log("/n", 0, { n: 1 });
    await viewer.page.goto(await tailrace(["view", file.path]).url);
    const refused = await viewer.page.evaluate(
      () =>
        new Promise<string[]>((resolve) => {
          const directives: string[] = [];
          document.addEventListener("securitypolicyviolation", ({ effectiveDirective }) => {
            if (directives.push(effectiveDirective) === 3) resolve(directives.sort());
          });
          const markup = `<base href="/other/"><script>document.title = "ran"</script>
            <img src="/favicon.svg" onload="document.title = 'ran'">`;
          document.head.append(document.createRange().createContextualFragment(markup));
        }),
    );
    expect(refused).toEqual(["base-uri", "script-src-attr", "script-src-elem"]);
    await expect(viewer.page).not.toHaveTitle("ran");
  });
});
