import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "tests/browser",
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  timeout: 60_000,
  expect: { timeout: 15_000 },
  use: {
    viewport: { width: 1280, height: 720 },
    screenshot: "only-on-failure",
    launchOptions: {
      // `./run test` names the system's Chromium here, or nothing for Playwright's own.
      executablePath: process.env.TAILRACE_BROWSER || undefined,
    },
  },
});
