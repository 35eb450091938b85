// Builds dist/, or the folder given as the argument.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build, type Plugin } from "esbuild";
import { BUILT_IN_RULES } from "../src/rules/built-in.js";
import { licencesOf } from "./licences.js";

const outdir = process.argv[2] ?? "dist";

const inlineRules: Plugin = {
  name: "inline-rules",
  setup(bundler) {
    bundler.onLoad({ filter: /src[\\/]rules[\\/]built-in\.ts$/ }, () => ({
      contents: `export const BUILT_IN_RULES = JSON.parse(${JSON.stringify(JSON.stringify(BUILT_IN_RULES))});`,
    }));
  },
};

rmSync(outdir, { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: ["src/cli.ts", "src/action.ts", "src/post.ts"],
  outdir,
  bundle: true,
  platform: "node",
  target: "node20",
  // Some dependencies call require() at run time, and CommonJS starts faster.
  format: "cjs",
  define: { "import.meta.dirname": "__dirname" },
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 500,
  legalComments: "none",
  // yaml's build for Node reads the environment at every token, and none of it can be left out.
  alias: { yaml: "./node_modules/yaml/browser/index.js" },
  plugins: [inlineRules],
  metafile: true,
  logLevel: "warning",
});
writeFileSync(join(outdir, "licenses.txt"), licencesOf(metafile));
writeFileSync(join(outdir, "package.json"), '{ "type": "commonjs" }\n');
