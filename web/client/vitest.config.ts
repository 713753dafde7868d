import { defineConfig } from "vitest/config";

// The shipped bundles run on preact/compat, and users' projects on React.
const project = (name: string, alias: Record<string, string>) => ({
  resolve: { alias },
  test: { name, environment: "happy-dom", include: ["tests/*.test.{ts,tsx}"], restoreMocks: true },
});

export default defineConfig({
  test: {
    projects: [
      project("react", {}),
      project("preact", { react: "preact/compat", "react-dom": "preact/compat" }),
    ],
  },
});
