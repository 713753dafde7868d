// Builds a view as a user's project would: on React itself, with the package that the wheel ships.
// Usage: node build.js SOURCE_FOLDER OUT_FOLDER
import { join } from "node:path";
import { build } from "vite";
import { viteSingleFile } from "vite-plugin-singlefile";

const [root, outDir] = process.argv.slice(2);
const web = join(import.meta.dirname, "../../..");
const alias = {
  bothways: join(web, "../src/bothways/site/static/react"),
  react: join(web, "node_modules/react"),
  "react-dom": join(web, "node_modules/react-dom"),
};
await build({
  root,
  configFile: false,
  logLevel: "warn",
  resolve: { alias },
  plugins: [viteSingleFile()],
  build: { outDir, emptyOutDir: false },
});
