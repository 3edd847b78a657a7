import { defineConfig, loadEnv } from "vite";

export default defineConfig(({ mode }) => {
  const engine = loadEnv(mode, ".", "TAILRACE_").TAILRACE_URL;
  const origin = engine && new URL(engine).origin;
  return {
    logLevel: mode === "production" ? "warn" : "info",
    server: {
      // The engine refuses a Host or an Origin that is not its own.
      proxy: origin ? { "/api": { target: origin, changeOrigin: true, headers: { origin } } } : {},
    },
  };
});
