import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { expect, MEDIA_WRITER, test } from "./support/media";
import { RasterPanel } from "./support/rasterPanel";
import { layoutLink, SCENE_WRITER, ScenePanel } from "./support/scenePanel";

const OVERWRITES = 200;
/** The page is made to draw at least every twentieth value, and may skip those between. */
const ROUND = 20;
const WARM_AFTER = 40;
const KIB = 1024;
/** The least that one value takes, as logged and as drawn. */
const VALUE_BYTES = 128 * KIB;

/** What the server counts as data, and the rest of its process as it measures that. */
async function serverMemory(url: string): Promise<{ data: number; other: number }> {
  const { memory } = await (await fetch(new URL("/api/stats", url))).json();
  return { data: memory.live + memory.index + memory.loaded + memory.answers, other: memory.other };
}

for (const type of ["EncodedImage", "Tensor", "AssetVideo"]) {
  test(`${OVERWRITES} static overwrites of ${type} end on the last, in level memory`, async ({
    tailrace,
    viewer: { page },
    resources,
  }) => {
    const writer = spawn("python", [MEDIA_WRITER, "overwrite", type], {
      stdio: ["pipe", "pipe", "inherit"],
    });
    try {
      const [source] = await once(createInterface(writer.stdout), "line");
      const url = await tailrace(["view", source]).url;
      await page.goto(url);
      const panel = new RasterPanel(page, type === "Tensor" ? "tensor" : "image");
      const overwrite = async (from: number, to: number) => {
        for (let last = from + ROUND; last <= to; last += ROUND) {
          writer.stdin.write(`${last}\n`);
          await panel.expectNumber(last);
        }
      };

      const buffers = async () => (await resources.heap()).buffers;
      await expect(page.getByRole("banner")).toBeVisible();
      const empty = await buffers();

      await overwrite(0, WARM_AFTER);
      const warm = { ...(await serverMemory(url)), ...(await resources.heap()) };
      await overwrite(WARM_AFTER, OVERWRITES);
      await expect(panel.age).toHaveText("static");

      const decoders = type === "AssetVideo" ? 1 : 0;
      await expect.poll(() => resources.open()).toEqual({ decoders, frames: 0, bitmaps: 0 });
      const server = await serverMemory(url);
      expect(server.data).toBeGreaterThan(VALUE_BYTES);
      expect(server.data).toBeLessThan(warm.data + VALUE_BYTES);
      // Keeping every value would take more than 20 MiB. An allocator may keep a few.
      expect(server.other).toBeLessThan(warm.other + 12 * 1024 * KIB);
      await expect.poll(buffers).toBeLessThan(warm.buffers + VALUE_BYTES);
      expect((await resources.heap()).objects).toBeLessThan(warm.objects + 2048 * KIB);

      writer.stdin.write("clear\n");
      await expect(panel.root.locator(".notice")).toBeVisible();
      await expect.poll(() => resources.open()).toEqual({ decoders: 0, frames: 0, bitmaps: 0 });
      await expect.poll(buffers).toBeLessThan(empty + VALUE_BYTES);
    } finally {
      writer.kill();
    }
  });
}

for (const type of ["Mesh3D", "Asset3D"]) {
  test(`${OVERWRITES} static overwrites of ${type} end on the last, in level memory`, async ({
    tailrace,
    viewer: { page },
    resources,
  }) => {
    // Without a GPU, each screenshot of the view is slow.
    test.slow();
    const writer = spawn("python", [SCENE_WRITER, "overwrite", type], {
      stdio: ["pipe", "pipe", "inherit"],
    });
    try {
      const [source] = await once(createInterface(writer.stdout), "line");
      const url = await tailrace(["view", source]).url;
      await page.goto(url + layoutLink({ others: true }));
      const panel = new ScenePanel(page);
      const overwrite = async (from: number, to: number) => {
        for (let last = from + ROUND; last <= to; last += ROUND) {
          writer.stdin.write(`${last}\n`);
          await expect.poll(() => panel.number(), { intervals: [30] }).toBe(last);
        }
      };
      const buffers = async () => (await resources.heap()).buffers;

      await overwrite(0, WARM_AFTER);
      const warm = { ...(await serverMemory(url)), ...(await resources.heap()) };
      const warmGpu = await resources.gpu();
      expect(warmGpu.held.Buffer).toBeGreaterThan(0);
      await overwrite(WARM_AFTER, OVERWRITES);

      const gpu = await resources.gpu();
      expect(gpu).toEqual({ ...warmGpu, framesDrawn: gpu.framesDrawn });
      const server = await serverMemory(url);
      expect(server.data).toBeGreaterThan(VALUE_BYTES);
      expect(server.data).toBeLessThan(warm.data + VALUE_BYTES);
      expect(server.other).toBeLessThan(warm.other + 12 * 1024 * KIB);
      await expect.poll(buffers).toBeLessThan(warm.buffers + VALUE_BYTES);
      expect((await resources.heap()).objects).toBeLessThan(warm.objects + 2048 * KIB);
      await panel.listLayers();
      await expect(panel.layer("/value").locator(".tag")).toHaveText("static");

      writer.stdin.write("clear\n");
      await expect(panel.root.locator(".notice")).toBeVisible();
      // The asset has a texture. three keeps a few blank ones for as long as it runs.
      const Texture = (warmGpu.held.Texture ?? 0) - (type === "Asset3D" ? 1 : 0);
      await expect
        .poll(async () => (await resources.gpu()).held)
        .toMatchObject({ Buffer: 0, VertexArray: 0, Program: 0, Texture });
      await expect.poll(buffers).toBeLessThan(warm.buffers - VALUE_BYTES);
    } finally {
      writer.kill();
    }
  });
}
