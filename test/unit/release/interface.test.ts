// Additions pass; a removal or a new name fails.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "@jest/globals";
import { parse } from "yaml";
import { run } from "../../../src/cli/run.js";
import { runCli } from "../../support/cli.js";
import { autoscaler, deployment } from "../../support/manifests.js";
import { PROJECT_ROOT } from "../../support/paths.js";
import { CLEAN_ENV, createFolder } from "../../support/repo.js";

const read = (name) => parse(fs.readFileSync(path.join(PROJECT_ROOT, name), "utf8"));
const promised = read("test/fixtures/interface-v1.yaml");
const missing = (wanted, present) => wanted.filter((name) => !present.includes(name));
const folder = createFolder({
  "web.yaml": deployment({ namespace: "shop", replicas: 3 }),
  "hpa.yaml": autoscaler({ namespace: "shop" }),
});

test.each(["inputs", "outputs"])("the Action keeps its %s", (part) => {
  expect(missing(promised[part], Object.keys(read("action.yml")[part]))).toEqual([]);
});

test("the Action requires no input", () => {
  expect(Object.values(read("action.yml").inputs).filter(({ required }) => required)).toEqual([]);
});

test.each(Object.entries(promised.flags))("%s takes its flags", (command, flags) => {
  // A flag that takes no value leaves its "x" as a path, and --help returns before any is read.
  const args = [...command.split(" ").slice(1), ...flags.flatMap((flag) => [flag, "x"]), "--help"];
  expect(runCli(folder, args)).toEqual({
    status: 0,
    stdout: expect.stringContaining(`Usage: ${command} [`),
    stderr: "",
  });
});

test.each(Object.entries(promised.choices))("%s keeps its choices", async (flag, choices) => {
  // The path is looked for only once the flags are accepted.
  for (const choice of choices)
    await expect(run([flag, choice, "absent.yaml"], { cwd: folder.root, env: CLEAN_ENV })).rejects.toThrow(
      "does not exist",
    );
});

test("the rules keep their ids", () => {
  expect(missing(promised.rules, runCli(folder, ["--list-rules"]).stdout.match(/^\S+/gm))).toEqual([]);
});

test("the pre-commit hooks keep their ids", () => {
  expect(
    missing(
      promised.hooks,
      read(".pre-commit-hooks.yaml").map(({ id }) => id),
    ),
  ).toEqual([]);
});

test.each([
  [0, "hpa.yaml"],
  [1, "web.yaml"],
  [2, "absent.yaml"],
])("the exit status is %i for %s", (status, file) => {
  expect(runCli(folder, [file]).status).toBe(status);
});

test("the JSON report keeps its fields", () => {
  const [text, number] = [expect.any(String), expect.any(Number)];
  expect(JSON.parse(runCli(folder, ["--format", "json"]).stdout)).toMatchObject({
    version: 1,
    summary: { passed: false, errors: 1, warnings: 0, notices: 0, suppressed: 0, files: 2, objects: 2, notChecked: 0 },
    units: [{ unit: text, applier: text, fieldManager: text, reason: text, objects: number }],
    findings: [
      {
        rule: "autoscaled-replicas",
        severity: "error",
        isNew: true,
        file: "web.yaml",
        line: number,
        column: number,
        endLine: number,
        object: { apiVersion: text, kind: text, name: text, namespace: text },
        field: ".spec.replicas",
        manager: text,
        applier: "kubectl-ssa",
        outcome: "conflict",
        evidence: "static",
        message: text,
        help: text,
        related: [{ file: text, line: number, message: text }],
        fix: "unsafe",
      },
    ],
  });
});
