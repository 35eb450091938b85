import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "@jest/globals";
import { BUNDLE, PROJECT_ROOT } from "../support/paths.js";
import { createRepo } from "../support/repo.js";
import { toolPath } from "../support/tools.js";

const read = (name) => fs.readFileSync(path.join(PROJECT_ROOT, name), "utf8");

/** actionlint checks the inputs only of an action that it can read, so the published name becomes a local path. */
function actionlint(workflow) {
  const repo = createRepo({
    "action.yml": read("action.yml"),
    ".github/workflows/test.yml": workflow.replaceAll("org/ssa-lint@v1", "./"),
  });
  fs.symlinkSync(BUNDLE, repo.path("dist"));
  // Whether these two are installed must not change the result.
  return spawnSync(toolPath("actionlint"), ["-shellcheck=", "-pyflakes="], { cwd: repo.root, encoding: "utf8" });
}

const ownWorkflows = fs.readdirSync(path.join(PROJECT_ROOT, ".github/workflows"));

test.each([
  "examples/workflow.yml",
  "examples/snapshot-workflow.yml",
  ...ownWorkflows.map((name) => `.github/workflows/${name}`),
])("%s passes actionlint", (name) => {
  expect(actionlint(read(name))).toMatchObject({ status: 0, stdout: "", stderr: "" });
});

test("the workflows in docs/action.md pass actionlint", () => {
  const workflows = read("docs/action.md").match(/(?<=^```yaml\n)name:[^]*?(?=^```$)/gm);
  expect(workflows.length).toBeGreaterThanOrEqual(3);
  for (const workflow of workflows) expect(actionlint(workflow)).toMatchObject({ status: 0, stdout: "" });
});

test("a mistyped input in the example would be caught", () => {
  const mistyped = read("examples/workflow.yml").replace("org/ssa-lint@v1", "$&\n        with: {aplier: flux}");
  expect(actionlint(mistyped).stdout).toContain('input "aplier" is not defined');
});
