import { defineConfig, loadEnv } from "vite";

// The page comes from the program itself, so one script loads sooner than several.
const build = { chunkSizeWarningLimit: 1500 };

export default defineConfig(({ mode }) => {
  const engine = loadEnv(mode, ".", "TAILRACE_").TAILRACE_URL;
  if (!engine) return { build };
  // The engine refuses a Host or an Origin that is not its own.
  const { origin } = new URL(engine);
  const proxy = { "/api": { target: origin, changeOrigin: true, ws: true, headers: { origin } } };
  return { build, server: { proxy } };
});
