import { defineConfig, loadEnv } from "vite";

export default defineConfig(({ mode }) => {
  const engine = loadEnv(mode, ".", "TAILRACE_").TAILRACE_URL;
  if (!engine) return {};
  // The engine refuses a Host or an Origin that is not its own.
  const { origin } = new URL(engine);
  const proxy = { "/api": { target: origin, changeOrigin: true, headers: { origin } } };
  return { server: { proxy } };
});
