import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { promisify } from "node:util";
import { test as base, expect } from "./fixtures";

const WRITER = path.join(import.meta.dirname, "write_journal.py");

/** Has another program's library write a small `.bag` or `.rrd`, and returns its path. */
export async function writeForeign(file: string): Promise<string> {
  await promisify(execFile)("python", [path.join(import.meta.dirname, "write_foreign.py"), file]);
  return file;
}

/** Logs on, until there are `count` messages. Message n is at n seconds. */
type LogUpTo = (count: number) => Promise<void>;

interface Fixtures {
  /** Views a scene of write_journal.py as it is written, in a layout of one panel if one is given. */
  journal: (scene: string, count: number, tab?: object) => Promise<LogUpTo>;
}

export const test = base.extend<Fixtures>({
  journal: async ({ tailrace, viewer }, use, testInfo) => {
    const endings: (() => Promise<unknown>)[] = [];
    await use(async (scene, count, tab) => {
      const file = testInfo.outputPath("journal.mcap");
      const writer = spawn("python", [WRITER, scene, file], { stdio: ["pipe", "pipe", "inherit"] });
      const closed = once(writer, "close");
      endings.push(() => {
        writer.stdin.end();
        return closed;
      });
      const logUpTo: LogUpTo = async (next) => {
        writer.stdin.write(`${next}\n`);
        await once(writer.stdout, "data");
      };
      await logUpTo(count);
      await viewer.page.goto(await tailrace(["view", file]).url);
      await expect(viewer.scrubber).toBeVisible();
      const layout = { format: "tailrace-layout", version: 1, layout: { tabs: [tab] } };
      if (tab) {
        await viewer.openLayout(JSON.stringify(layout));
        await expect(viewer.page.getByRole("tab")).toHaveCount(1);
      }
      return logUpTo;
    });
    await Promise.all(endings.map((end) => end()));
  },
});

export { expect };
