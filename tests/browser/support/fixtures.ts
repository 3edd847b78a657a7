import { test as base, expect } from "@playwright/test";
import { McapFile } from "./mcapFile";
import { Program } from "./program";
import { Viewer } from "./viewer";

interface Fixtures {
  /** An empty file for the test to log to. */
  file: McapFile;
  /** Starts the program, by default on a free port. It is stopped after the test. */
  tailrace: (args: string[], port?: number) => Program;
  /** Fails the test if the page logs an error or asks another origin for anything. */
  viewer: Viewer;
  /** The console errors that a test causes on purpose. */
  expectedErrors: RegExp | undefined;
}

export const test = base.extend<Fixtures>({
  expectedErrors: [undefined, { option: true }],

  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from here.
  file: async ({}, use, testInfo) => {
    const file = await McapFile.create(testInfo.outputPath("run.mcap"));
    await use(file);
    await file.close();
  },

  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from here.
  tailrace: async ({}, use) => {
    const started: Program[] = [];
    await use((args, port = 0) => {
      const program = new Program(args, port);
      started.push(program);
      return program;
    });
    await Promise.all(started.map((program) => program.stop()));
  },

  // Depending on `tailrace` makes these checks run before the server goes away.
  viewer: async ({ page, expectedErrors, tailrace: _ }, use) => {
    const errors: string[] = [];
    const origins = new Set<string>();
    page.on("pageerror", (error) => errors.push(String(error)));
    page.on("console", (line) => {
      if (line.type() === "error" && !expectedErrors?.test(line.text())) errors.push(line.text());
    });
    page.on("request", (request) => origins.add(new URL(request.url()).origin));
    await use(new Viewer(page));
    expect(errors).toEqual([]);
    expect([...origins]).toEqual([new URL(page.url()).origin]);
  },
});

export { expect };
