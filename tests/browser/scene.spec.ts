import { execFile } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { test as base, expect } from "./support/media";
import {
  layoutLink,
  lookingDownAt,
  type Point,
  SCENE_WRITER,
  ScenePanel,
} from "./support/scenePanel";

interface Fixtures {
  /** Views a file of write_scenes.py. `link` is the end of the address. */
  show: (file: string, link?: string) => Promise<ScenePanel>;
}

const test = base.extend<Fixtures, { sceneFolder: string }>({
  sceneFolder: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from here.
    async ({}, use) => {
      const folder = await mkdtemp(path.join(tmpdir(), "tailrace-scenes-"));
      await promisify(execFile)("python", [SCENE_WRITER, "files", folder]);
      await use(folder);
      await rm(folder, { recursive: true });
    },
    { scope: "worker" },
  ],

  show: ({ sceneFolder, tailrace, viewer: { page } }, use) =>
    use(async (file, link = "") => {
      const program = tailrace([
        "view",
        path.join(sceneFolder, file),
        "--package-path",
        sceneFolder,
      ]);
      await page.goto((await program.url) + link);
      return new ScenePanel(page);
    }),
});

const layers = (...topics: string[]) => ({ layers: topics.map((topic) => ({ topic })) });

test("a cloud is coloured by a field, through a map and a range", async ({ show }) => {
  const panel = await show("ros.bag", layoutLink(layers("/cloud")));
  await panel.listLayers();
  await expect(panel.layer("/cloud").locator(".tag")).toHaveText("4.0 s old");
  await panel.layer("/cloud").getByRole("button").click();
  await panel.root.getByLabel("Point size").fill("24");
  await panel.control("Colour map").selectOption("viridis");
  const shown = () => panel.pixels([-2, 0, 2].map((x) => [x + 0.1, 0]));
  const [least, middle, greatest] = [
    [0x44, 0x01, 0x54],
    [0x21, 0x91, 0x8c],
    [0xfd, 0xe7, 0x25],
  ];
  await expect.poll(shown).toEqual([least, middle, greatest]);

  await panel.control("Colour by").selectOption("ring");
  await expect.poll(shown).toEqual([greatest, middle, least]);
  await panel.control("Range end").fill("1");
  await expect.poll(shown).toEqual([greatest, greatest, least]);
});

test("a scan is placed at its own stamp, between two transforms", async ({ show }) => {
  const scans = [{ topic: "/scan", point_size: 16, map: "grey", min: 3 }, { topic: "/adrift" }];
  const panel = await show("ros.bag", layoutLink({ layers: scans }));
  // The robot was at x = -3 and 1 around the stamp, and has reached 3 at the cursor.
  const along = (x: number): [Point, string][] =>
    [-4, -3, -1, 0, 1, 3].map((at) => [[at, 2], at === x ? "black" : "nothing"]);
  await panel.expectColors(...along(-1));

  await panel.control("Frame to follow").selectOption("Follow base");
  await panel.expectColors(...along(-4));

  await panel.listLayers();
  await expect(panel.layer("/adrift").locator(".layer-problem")).toContainText("buoy");
  await panel.control("Fixed frame").selectOption("buoy");
  await expect(panel.layer("/scan").locator(".layer-problem")).toContainText("base");
  await expect(panel.layer("/adrift").locator(".layer-problem")).toBeHidden();
});

test("markers appear and are deleted, and their text is text", async ({ show, page }) => {
  const panel = await show("ros.bag", layoutLink(layers("/markers"), 1));
  await expect(panel.root).toContainText("No layer has anything at the cursor.");

  await page.keyboard.press("ArrowRight");
  // A box has corners, which a sphere and a cylinder lack.
  await panel.expectColors(
    [[-2.55, 2.45, 0.5], "red"],
    [[-1, 2], "green"],
    [[-0.55, 2.45], "nothing"],
    [[1, 2, 0.5], "blue"],
    [[1.45, 2.45, 0.5], "nothing"],
    [[-1.4, 0], "yellow"],
    [[-3.2, 0], "nothing"],
    [[-1.5, -2.06], "red"],
    [[-1.5, -2.16], "nothing"],
    [[0, -1.2], "red"],
  );
  await expect(panel.labels).toHaveText(["<b class=logged>dock</b>"]);
  await expect(page.locator(".logged")).toHaveCount(0);

  await page.keyboard.press("End");
  await panel.expectColors([[-3, 2], "red"], [[-1, 2], "nothing"], [[1, 2], "blue"]);
  await expect(panel.labels).toHaveCount(0);
});

test("a mesh and a glTF asset have their colours, and hiding one frees it", async ({
  show,
  resources,
}) => {
  const panel = await show("own.mcap", layoutLink(layers("/mesh", "/asset")));
  await panel.expectColors(
    [[-3.8, -1.8], "red"],
    [[-1.4, -1.8], "green"],
    [[-3.9, 1.5], "blue"],
    [[-1.5, 1], "nothing"],
    [[1, 1], "red"],
    [[3, 1], "green"],
    [[1, -1], "blue"],
    [[3, -1], "yellow"],
  );
  const { held } = await resources.gpu();
  await panel.listLayers();
  await panel.control("Show /asset").uncheck();
  await panel.expectColors([[-3.8, -1.8], "red"], [[1, 1], "nothing"]);
  expect((await resources.gpu()).held).toMatchObject({
    Texture: (held.Texture ?? 0) - 1,
    VertexArray: 1,
  });
});

test("a small thing far from the origin is drawn where it is", async ({ show }) => {
  const camera = lookingDownAt(500_000, 5_400_000);
  const panel = await show("own.mcap", layoutLink({ ...layers("/far"), camera }));
  await panel.expectColors(
    [[1.25, 1.25], "red"],
    [[1.25, 1.15], "nothing"],
    [[1.25, 1.35], "nothing"],
  );
});

test("a robot is drawn from its package's mesh, and a missing mesh is named", async ({
  show,
  page,
}) => {
  const robot = { ...layers("/robot_description"), axes: true, names: true };
  const panel = await show("ros.bag", layoutLink(robot));
  await panel.expectColors([[2.2, -0.3], "blue"], [[1.8, -0.3], "nothing"], [[0.2, 0], "red"]);
  await expect(panel.labels).toHaveCount(3);
  await expect(panel.labels.last()).toHaveText("mast");

  await page.keyboard.press("Home");
  await panel.expectColors([[2.2, -0.3], "nothing"], [[-3.8, -0.3], "blue"]);
  await panel.listLayers();
  await expect(panel.layer("/robot_description")).toContainText("package://cart/lost.stl");
});

test("an occupancy grid has its cells, and a frustum its lens's shape", async ({ show, page }) => {
  const panel = await show("ros.bag", layoutLink(layers("/map")));
  await panel.expectColors([[1, -1], "black"], [[2.2, -1], "nothing"]);
  const [free, unknown = [], alsoFree] = await panel.pixels([
    [-1, -1],
    [-1, 1],
    [1, 1],
  ]);
  expect([free, alsoFree]).toEqual(Array(2).fill([255, 255, 255]));
  expect(Math.max(...unknown)).toBeLessThan(230);

  await page.goto(page.url().replace(/#.*/, layoutLink(layers("/camera_info"))));
  // The camera looks up at us, so its image is a rectangle around the origin, with rays to its corners.
  const steps = Array.from({ length: 100 }, (_, step) => 0.1 + step / 100);
  const reach = async (x: number, y: number) => {
    const seen = await panel.colors(steps.map((step) => [x * step, y * step]));
    return steps[seen.findIndex((name) => name !== "nothing")] ?? Number.NaN;
  };
  await expect.poll(async () => (await reach(1, 0)) / (await reach(0, 1))).toBeCloseTo(2, 0);
});

test("one 3D panel opens by itself, keeps its camera, and draws only on demand", async ({
  show,
  viewer,
  page,
  resources,
}) => {
  const panel = await show("ros.bag");
  await expect(panel.root).toHaveCount(1);
  await panel.listLayers();
  await expect(panel.root.getByRole("checkbox", { name: /^Show/, checked: true })).toHaveCount(7);
  await expect(panel.layer("/map").locator(".tag")).toBeVisible();

  const camera = async () => {
    const saved = await page.evaluate(() => Object.values(localStorage).join());
    return JSON.parse(saved.match(/"camera":\s*(\{[^}]*\})/)?.[1] ?? "{}");
  };
  await panel.root.getByRole("button", { name: "Top" }).click();
  await expect.poll(camera).toMatchObject({ azimuth: -90, elevation: 90 });
  const { distance } = await camera();
  await panel.canvas.hover();
  await page.mouse.wheel(0, -300);
  await expect.poll(async () => (await camera()).distance).toBeLessThan(distance);
  await panel.canvas.press("Shift+ArrowDown");
  await expect.poll(async () => (await camera()).elevation).toBeCloseTo(80);

  const { framesDrawn } = await resources.gpu();
  await page.evaluate(async () => {
    for (let frame = 0; frame < 20; frame++) await new Promise(requestAnimationFrame);
  });
  expect((await resources.gpu()).framesDrawn).toBeLessThanOrEqual(framesDrawn + 1);

  await page.getByRole("button", { name: "Close 3D" }).click();
  await expect.poll(async () => (await resources.gpu()).contexts).toBe(0);
  await viewer.row("/scan").click();
  await page.getByRole("button", { name: "Open in 3D" }).click();
  await expect(viewer.panel("3D /scan").locator("canvas")).toBeVisible();
});

test("shapes that the page has are not sent again as the cursor moves", async ({ show, page }) => {
  const sent: string[] = [];
  page.on("websocket", (socket) =>
    socket.on("framereceived", ({ payload }) => {
      const shapes = payload.toString().match(/"revision":.*"shapes":(null|\[)/)?.[1];
      if (shapes) sent.push(shapes);
    }),
  );
  const panel = await show("ros.bag", layoutLink(layers("/map"), 2));
  await panel.expectColors([[1, -1], "black"]);
  await page.keyboard.press("ArrowRight");
  await expect.poll(() => sent).toEqual(["[", "null"]);
  await panel.expectColors([[1, -1], "black"]);
});

test("the view comes back after the GPU loses it", async ({ show }) => {
  const panel = await show("own.mcap", layoutLink(layers("/asset")));
  await panel.expectColors([[3, 1], "green"]);
  const loser = await panel.canvas.evaluateHandle((canvas: HTMLCanvasElement) =>
    canvas.getContext("webgl2")?.getExtension("WEBGL_lose_context"),
  );
  await loser.evaluate((extension) => extension?.loseContext());
  await expect(panel.root.getByRole("alert")).toContainText("The GPU dropped this view");
  await loser.evaluate((extension) => extension?.restoreContext());
  await expect(panel.root.getByRole("alert")).toBeHidden();
  await panel.expectColors([[3, 1], "green"]);
});

test("a browser without WebGL is told so", async ({ show, page }) => {
  await page.addInitScript(() => {
    const methods = HTMLCanvasElement.prototype;
    methods.getContext = new Proxy(methods.getContext, {
      apply: (get, canvas, given) => (given[0] === "2d" ? Reflect.apply(get, canvas, given) : null),
    });
  });
  const panel = await show("own.mcap");
  await expect(panel.root.getByRole("alert")).toContainText("no WebGL 2");
});

test("three.js is fetched only once a 3D panel opens", async ({ file, tailrace, viewer, page }) => {
  const scripts: string[] = [];
  page.on(
    "request",
    (request) => request.resourceType() === "script" && scripts.push(request.url()),
  );
  await file.log("/battery", 0, { volts: 24 });
  await page.goto(await tailrace(["view", file.path]).url);
  await expect(viewer.chart).toBeVisible();
  expect(scripts.join()).not.toContain("ScenePanel");

  await viewer.addPanel("3D");
  await expect(viewer.panel("3D")).toContainText("Nothing to draw in 3D");
  expect(scripts.join()).toContain("ScenePanel");
});
