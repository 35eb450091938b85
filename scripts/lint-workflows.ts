// Runs actionlint on the project's workflows, on the example workflows and on those in docs/action.md.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { ensureTool } from "./tools.js";

const program = ensureTool("actionlint");
const read = (name: string): string => fs.readFileSync(name, "utf8");

const root = fs.mkdtempSync(path.join(os.tmpdir(), "ssa-lint-workflows-"));
process.once("exit", () => fs.rmSync(root, { recursive: true }));
execFileSync("git", ["init", "--quiet", root]);
fs.mkdirSync(path.join(root, ".github/workflows"), { recursive: true });
for (const name of ["action.yml", "dist"]) fs.symlinkSync(path.resolve(name), path.join(root, name));

/** actionlint checks the inputs only of an action that it can read, so the published name becomes a local path. */
function actionlint(workflow: string): { passed: boolean; output: string } {
  fs.writeFileSync(path.join(root, ".github/workflows/test.yml"), workflow.replaceAll("org/ssa-lint@v1", "./"));
  // Whether shellcheck and pyflakes are installed must not change the result.
  const { status, stdout, stderr } = spawnSync(program, ["-shellcheck=", "-pyflakes="], {
    cwd: root,
    encoding: "utf8",
  });
  const output = stdout + stderr;
  return { passed: status === 0 && output === "", output };
}

const files = [
  "examples/workflow.yml",
  "examples/snapshot-workflow.yml",
  ...fs.readdirSync(".github/workflows").map((name) => `.github/workflows/${name}`),
];
const documented = read("docs/action.md").match(/(?<=^```yaml\n)name:[^]*?(?=^```$)/gm) ?? [];
assert(documented.length >= 3, "The workflows in docs/action.md were not found.");

const workflows = new Map([
  ...files.map((name) => [name, read(name)] as const),
  ...documented.map((text, index) => [`Workflow ${index + 1} in docs/action.md`, text] as const),
]);
for (const [name, text] of workflows) {
  const { passed, output } = actionlint(text);
  if (passed) continue;
  console.error(`${name} does not pass actionlint:\n${output}`);
  process.exitCode = 1;
}

const mistyped = read("examples/workflow.yml").replace("org/ssa-lint@v1", "$&\n        with: {aplier: flux}");
assert(actionlint(mistyped).output.includes('input "aplier" is not defined'), "actionlint missed a mistyped input.");
