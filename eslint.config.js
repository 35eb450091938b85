import { join } from "node:path";
import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";
import { noImportCycles } from "./scripts/eslint/no-import-cycles.js";

/** The folders of src/. Each imports only from those before it. */
const LAYERS = [
  "processes",
  "shell",
  "source",
  "manifest",
  "kubernetes",
  "appliers",
  "units",
  "rules",
  "config",
  "run",
  "render",
  "deployers",
  "scope",
  "check",
  "plan",
  "coverage",
  "fix",
  "cluster",
  "verify",
  "report",
  "partial",
  "cli",
  "github",
];

const oneWayImports = LAYERS.slice(0, -1).map((layer, index) => ({
  files: [`src/${layer}/**/*.ts`],
  rules: {
    "no-restricted-imports": ["error", { patterns: [{ regex: `^(\\.\\./)+(${LAYERS.slice(index + 1).join("|")})/` }] }],
  },
}));

export default defineConfig(
  { ignores: ["dist", "coverage", ".tools"] },
  js.configs.recommended,
  ts.configs.recommended,
  {
    files: ["src/**/*.ts", "scripts/**/*.ts"],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
    },
  },
  oneWayImports,
  {
    files: ["src/**/*.ts"],
    plugins: { local: { rules: { "no-import-cycles": noImportCycles(join(import.meta.dirname, "src")) } } },
    rules: { "local/no-import-cycles": "error" },
  },
  {
    files: ["src/**/*.ts"],
    ignores: ["src/processes/**"],
    rules: {
      "@typescript-eslint/no-restricted-imports": [
        "error",
        {
          name: "node:child_process",
          message: "Start programs through a ProcessGroup, which makes sure that they end.",
        },
      ],
    },
  },
);
