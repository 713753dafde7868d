import { defineConfig } from "vite";
import { viteSingleFile } from "vite-plugin-singlefile";

// A chat host downloads a widget as one HTML file, so scripts and styles are inlined.
export default defineConfig({
  plugins: [viteSingleFile()],
  // The running app reads dist/index.html, so a rebuild must not remove it first.
  build: { emptyOutDir: false },
});
