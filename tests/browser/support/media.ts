import { execFile } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { test as base, expect } from "./fixtures";
import { Resources } from "./resources";

export const MEDIA_WRITER = path.join(import.meta.dirname, "write_media.py");

/** How long the recordings of write_media.py are. */
const SECONDS = 48;

interface Fixtures {
  /** Views a file: one that write_media.py wrote, by its name, or any other, by its path. */
  open: (file: string) => Promise<void>;
  /** Puts the cursor about half a second after a whole one. */
  seek: (second: number) => Promise<void>;
  resources: Resources;
}

export const test = base.extend<Fixtures, { mediaFolder: string }>({
  mediaFolder: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from here.
    async ({}, use) => {
      const folder = await mkdtemp(path.join(tmpdir(), "tailrace-media-"));
      await promisify(execFile)("python", [MEDIA_WRITER, "files", folder]);
      await use(folder);
      await rm(folder, { recursive: true });
    },
    { scope: "worker" },
  ],

  open: ({ mediaFolder, tailrace, viewer }, use) =>
    use(async (file) => {
      await viewer.page.goto(await tailrace(["view", path.resolve(mediaFolder, file)]).url);
    }),

  seek: ({ viewer: { scrubber } }, use) =>
    use(async (second) => {
      const { width = 0, height = 0 } = (await scrubber.boundingBox()) ?? {};
      await scrubber.click({ position: { x: ((second + 0.5) / SECONDS) * width, y: height / 2 } });
    }),

  resources: async ({ page }, use) => use(await Resources.watch(page)),
});

export { expect };
