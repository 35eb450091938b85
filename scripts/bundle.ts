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

/** Node would parse these packages on every start if they were inside each bundle, so each gets a file of its own. */
const loadOnDemand: Plugin = {
  name: "load-on-demand",
  setup(bundler) {
    bundler.onLoad({ filter: /src[\\/]re2\.ts$/ }, () => ({
      contents: 'export const loadRe2 = () => require("./re2js.js");',
    }));
    bundler.onLoad({ filter: /src[\\/]undici\.ts$/ }, () => ({
      contents: 'export const loadUndici = () => require("./undici.js");',
    }));
    bundler.onLoad({ filter: /src[\\/]unbash\.ts$/ }, () => ({
      contents: 'export const loadUnbash = () => require("./unbash.js");',
    }));
    bundler.onLoad({ filter: /src[\\/]tree-sitter\.ts$/ }, () => ({
      contents: `export const loadTreeSitter = () => require("./tree-sitter.js");
        export const hclGrammarPath = () => require("node:path").join(__dirname, "tree-sitter-hcl.wasm");`,
    }));
    bundler.onResolve({ filter: /^\.\/(re2js|tree-sitter|unbash|undici)\.js$/ }, () => ({ external: true }));
  },
};

rmSync(outdir, { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: {
    cli: "src/cli.ts",
    action: "src/action.ts",
    post: "src/post.ts",
    re2js: "re2js",
    "tree-sitter": "./node_modules/web-tree-sitter/web-tree-sitter.cjs",
    "web-tree-sitter": "./node_modules/web-tree-sitter/web-tree-sitter.wasm",
    "tree-sitter-hcl": "./node_modules/@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-hcl.wasm",
    unbash: "unbash",
    undici: "./node_modules/undici/index.js",
  },
  outdir,
  bundle: true,
  platform: "node",
  target: "node20",
  // Some dependencies call require() at run time, and CommonJS starts faster.
  format: "cjs",
  define: { "import.meta.dirname": "__dirname" },
  loader: { ".wasm": "copy" },
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 500,
  legalComments: "none",
  alias: {
    // yaml's build for Node reads the environment at every token, and none of it can be left out.
    yaml: "./node_modules/yaml/browser/index.js",
    // npm installs the older undici of the @actions packages once for each of them. The Action needs only one copy.
    undici: "./node_modules/@actions/github/node_modules/undici",
  },
  plugins: [inlineRules, loadOnDemand],
  metafile: true,
  logLevel: "warning",
});
writeFileSync(join(outdir, "licenses.txt"), licencesOf(metafile));
writeFileSync(join(outdir, "package.json"), '{ "type": "commonjs" }\n');
