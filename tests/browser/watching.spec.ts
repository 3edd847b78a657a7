import { expect, test } from "./support/fixtures";

test("a page that wants too many watches says so, and keeps its connection", async ({
  file,
  tailrace,
  viewer,
}) => {
  test.slow();
  const { page } = viewer;
  const values = Array.from({ length: 1030 }, (_, index) => index);
  await file.logEachSecond("/wide", [0, 1], () => ({ values }));
  let sockets = 0;
  page.on("websocket", () => sockets++);
  await page.goto(await tailrace(["view", file.path]).url);
  await expect(viewer.scrubber).toBeVisible();

  function plot(indexes: number[]): Promise<void> {
    const series = indexes.map((index) => ({ topic: "/wide", path: ["values", index] }));
    const layout = { tabs: [{ kind: "plot", settings: { series } }] };
    return viewer.openLayout(JSON.stringify({ format: "tailrace-layout", version: 1, layout }));
  }
  const refusal = page.getByTitle("A page can watch 1024 things at once");
  await plot(values);
  await expect(refusal.first()).toBeAttached({ timeout: 90_000 });

  await plot([1029]);
  await expect(refusal).toHaveCount(0);
  await viewer.expectLineAcross();
  expect(sockets).toBe(1);
});
