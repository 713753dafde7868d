import { readdirSync } from "node:fs";
import { defineConfig } from "vite";
import { viteSingleFile } from "vite-plugin-singlefile";

// Each HTML file in this folder is a view: chart.html becomes dist/chart.html.
const views = readdirSync(import.meta.dirname).filter((file) => /^[^.].*\.html$/.test(file));

// React libraries say "use client", which means nothing here.
const checks = { moduleLevelDirective: false };

// A chat host downloads a widget as one file. So each view is built on its own, sharing no chunk,
// and its scripts and styles are inlined.
export default defineConfig({
  plugins: [viteSingleFile()],
  // The running app reads dist/, so a rebuild must not empty it first.
  build: { emptyOutDir: false },
  environments: Object.fromEntries(
    views.map((input, index) => [
      `view${index}`,
      { consumer: "client", build: { rolldownOptions: { input, checks } } },
    ]),
  ),
  builder: {
    async buildApp(builder) {
      for (const index of views.keys()) await builder.build(builder.environments[`view${index}`]);
    },
  },
});
