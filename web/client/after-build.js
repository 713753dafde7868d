// Completes the npm package around the React bundle: its declarations and its package.json.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const client = import.meta.dirname;
const target = join(client, "../../src/bothways/site/static/react");
const emitted = mkdtempSync(join(tmpdir(), "bothways-declarations-"));
const tsc = join(client, "../node_modules/typescript/bin/tsc");
execFileSync(process.execPath, [tsc, "-p", join(client, "tsconfig.package.json"), "--outDir", emitted], {
  stdio: "inherit",
});

for (const file of readdirSync(target)) if (file.endsWith(".d.ts")) rmSync(join(target, file));
// Only what index.d.ts leads to: the rest is internal, and names packages that a user does not have.
const modules = new Set(["index"]);
for (const name of modules) {
  const text = readFileSync(join(emitted, `${name}.d.ts`), "utf8").replace(/from "\.\/(.+)"/g, (_, other) => {
    modules.add(other);
    return `from "./${other}.js"`;
  });
  writeFileSync(join(target, `${name}.d.ts`), text);
}
rmSync(emitted, { recursive: true });

const pyproject = readFileSync(join(client, "../../pyproject.toml"), "utf8");
const manifest = {
  name: "bothways",
  version: pyproject.match(/^version = "(.+)"/m)[1],
  description: "React hooks for Bothways views",
  license: "MIT",
  type: "module",
  exports: { ".": { types: "./index.d.ts", default: "./index.js" } },
  peerDependencies: { react: ">=19" },
};
writeFileSync(join(target, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
