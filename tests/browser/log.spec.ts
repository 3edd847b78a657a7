import type { Page } from "@playwright/test";
import { expect, test, writeForeign } from "./support/journal";

const LOG = { kind: "log" };

function partsOf(page: Page) {
  const list = page.getByRole("listbox", { name: "Lines" });
  const rows = list.getByRole("option");
  return {
    list,
    rows,
    texts: rows.locator(".log-text"),
    current: list.getByRole("option", { selected: true }).locator(".log-text"),
    row: (text: string) => rows.filter({ has: page.getByText(text, { exact: true }) }),
    search: page.getByRole("searchbox", { name: "Search the log" }),
    tally: page.locator(".log-tally"),
    detail: page.getByRole("region", { name: "Whole line" }),
    time: page.locator(".time-position"),
  };
}

test("one log opens by itself, with all topics merged", async ({ journal, viewer, page }) => {
  await journal("lines", 5);
  const { rows, texts, tally } = partsOf(page);
  await expect(texts).toHaveText(["line 0", "line 1", "line 2", "line 3", "line 4"]);
  await expect(viewer.tab("Log")).toHaveCount(1);
  await expect(rows.locator(".log-level")).toHaveText(["DEBUG", "INFO", "WARN", "ERROR", "FATAL"]);
  await expect(rows.first().locator("> span")).toHaveText(["0:00.000", "DEBUG", "Motor", "line 0"]);
  await expect(tally).toHaveText("5 lines");

  await page.getByRole("button", { name: "2 topics" }).click();
  await page.getByRole("checkbox", { name: "/log/a" }).uncheck();
  await expect(texts).toHaveText(["line 1", "line 3"]);
  await page.getByRole("checkbox", { name: "/log/b" }).uncheck();
  await expect(page.getByText("No topic is chosen")).toBeVisible();
});

test("a level and words filter, count and mark, and are saved", async ({ journal, page }) => {
  await journal("lines", 100, LOG);
  const { list, texts, search, tally } = partsOf(page);
  await search.fill("MOTOR 7");
  await expect(texts).toHaveText(["line 70"]);
  await expect(list.locator("mark")).toHaveText(["Motor", "7"]);
  await expect(tally).toHaveText("1 of 100 lines");

  await search.fill('"line 2"');
  await page.getByRole("combobox", { name: "Least level" }).selectOption("Error and up");
  await expect(texts).toHaveText(["line 23", "line 24", "line 28", "line 29"]);
  await page.reload();
  await expect(tally).toHaveText("4 of 100 lines");
  await search.fill("nowhere");
  await expect(page.getByText("No line matches")).toBeVisible();
});

test("it follows the cursor, and a click or a key sets it", async ({ journal, viewer, page }) => {
  await journal("lines", 1000, LOG);
  const { current, row, time, texts, search } = partsOf(page);
  await expect(current).toHaveText("line 999");
  await viewer.scrubber.press("Home");
  await expect(current).toHaveText("line 0");
  await expect(row("line 1")).toHaveCSS("opacity", "0.45");

  await row("line 7").click();
  await expect(time).toHaveText(/^0:07/);
  await expect(row("line 6")).toHaveCSS("opacity", "1");
  await expect(row("line 8")).toHaveCSS("opacity", "0.45");
  for (let press = 0; press < 40; press++) await page.keyboard.press("ArrowDown");
  await expect(current).toHaveText("line 47");
  await expect(current).toBeInViewport({ ratio: 1 });
  await expect(time).toHaveText(/^0:47/);

  await page.keyboard.press("End");
  await expect(texts.last()).toHaveText("line 999");
  await expect(time).toHaveText(/^0:47/);
  await page.keyboard.press("f");
  await expect(current).toHaveText("line 47");
  await page.keyboard.press("/");
  await page.keyboard.type("motor");
  await expect(search).toHaveValue("motor");
  await expect(current).toHaveText("line 40");
});

test("it sticks to the live tail until the user scrolls away", async ({ journal, page }) => {
  const logUpTo = await journal("lines", 300, { ...LOG, settings: { search: "nav" } });
  const { list, texts, tally } = partsOf(page);
  await expect(texts.last()).toHaveText("line 299");
  await logUpTo(305);
  await expect(texts.last()).toHaveText("line 304");

  await list.hover();
  await page.mouse.wheel(0, -400);
  await expect(page.getByRole("button", { name: "Go to the newest" })).toBeVisible();
  const shown = await texts.allTextContents();
  expect(shown).not.toContain("line 304");
  await logUpTo(400);
  await expect(tally).toHaveText("360 of 400 lines");
  await expect(texts).toHaveText(shown);

  await page.mouse.wheel(0, 100_000);
  await expect(texts.last()).toHaveText("line 399");
  await logUpTo(402);
  await expect(texts.last()).toHaveText("line 401");
});

test("long, broken and hostile text is readable, as text", async ({ journal, page }) => {
  await journal("odd", 4, LOG);
  const { list, rows, texts, search, detail } = partsOf(page);
  await expect(texts.nth(2)).toHaveText('<img src="x" onerror="alert(1)"> a+b (c)');
  await expect(texts.nth(3)).toHaveText("red ÄRGER");
  await expect(rows.first()).toContainText("3 lines");
  await rows.first().click();
  expect(await detail.locator("pre").innerText()).toBe("Traceback:\n  in drive()\n  in steer()");
  await expect(detail).toContainText("drive.py:12");
  await page.keyboard.press("ArrowDown");
  await expect(detail.locator("pre")).toHaveText(/^x{5000} needle y{5000} the end$/);
  await page.keyboard.press("Escape");
  await expect(detail).toBeHidden();

  for (const [word, marked] of [
    ["NEEDLE", "needle"],
    ["(c)", "(c)"],
    ["ärger", "ÄRGER"],
  ] as const) {
    await search.fill(word);
    await expect(list.locator("mark")).toHaveText([marked]);
    await expect(list.locator("mark")).toBeInViewport({ ratio: 1 });
  }
});

test("a line stays in sight when it is opened", async ({ journal, page }) => {
  await journal("lines", 100, LOG);
  const { row, current, detail } = partsOf(page);
  await row("line 97").dblclick();
  await expect(detail.locator("pre")).toHaveText("line 97");
  await expect(current).toHaveText("line 97");
  await expect(current).toBeInViewport({ ratio: 1 });
});

test("a ROS log shows, and strings once ticked", async ({ tailrace, viewer }, info) => {
  const { page } = viewer;
  const { texts } = partsOf(page);
  await page.goto(await tailrace(["view", await writeForeign(info.outputPath("run.bag"))]).url);
  await expect(texts).toHaveText(["from ROS"]);
  await page.getByRole("button", { name: "1 topic" }).click();
  await page.getByRole("checkbox", { name: "/chatter" }).check();
  await expect(texts).toHaveText(["from ROS", "a string"]);
});

test("a Rerun file opens its log and its points", async ({ tailrace, viewer: { page } }, info) => {
  await page.goto(await tailrace(["view", await writeForeign(info.outputPath("run.rrd"))]).url);
  await expect(partsOf(page).rows).toContainText([/WARN.*from Rerun/]);
  await expect(page.getByRole("img", { name: "Track of 2 fixes" })).toBeVisible();
});

test("another search ends one that has no answer yet", async ({ journal, page }) => {
  const sent: string[] = [];
  await page.routeWebSocket("**/api/watch", (socket) => {
    const server = socket.connectToServer();
    socket.onMessage((message) => {
      sent.push(String(message));
      if (!String(message).includes('["slow"]')) server.send(message);
    });
  });
  await journal("lines", 20, LOG);
  const { search, tally } = partsOf(page);
  const slow = () => sent.find((message) => message.includes('["slow"]'));
  await search.fill("slow");
  await expect.poll(slow).toBeDefined();
  await expect(tally).toHaveText("Searching…");
  await search.fill("motor");
  await expect(tally).toHaveText("2 of 20 lines");
  expect(sent).toContain(`end ${slow()?.split(" ")[1]}`);
});

test("more lines than an element has height for can all be reached", async ({ journal, page }) => {
  test.slow();
  await journal("lines", 2_000_000, LOG);
  const { list, rows, texts, tally, search } = partsOf(page);
  const topNumber = async () => Number((await texts.first().innerText()).replace("line ", ""));
  await expect(tally).toHaveText("2,000,000 lines", { timeout: 60_000 });
  await expect(texts.last()).toHaveText("line 1999999");

  await page.getByRole("scrollbar", { name: "Lines" }).click();
  await expect.poll(async () => Math.abs((await topNumber()) - 1e6)).toBeLessThan(10_000);
  const middle = await topNumber();
  await list.hover();
  await page.mouse.wheel(0, 60);
  await expect(texts.first()).toHaveText(`line ${middle + 3}`);
  expect(await rows.count()).toBeLessThan(50);
  await list.press("Home");
  await expect(texts.first()).toHaveText("line 0");

  await search.fill("1234567");
  await expect(texts).toHaveText(["line 1234567"], { timeout: 60_000 });
});
