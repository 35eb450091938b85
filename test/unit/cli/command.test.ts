import { describe, expect, test } from "@jest/globals";
import packageJson from "../../../package.json" with { type: "json" };
import { APPLIER_NAMES } from "../../../src/appliers/appliers.js";
import { BUILT_IN_RULES } from "../../../src/rules/built-in.js";
import { headlines, runCli } from "../../support/cli.js";
import { aggregatedRole, autoscaler, deployment, joinDocuments } from "../../support/manifests.js";
import { createChange, createFolder, createRepo } from "../../support/repo.js";

const ROLE = aggregatedRole({ rules: [] });
const repo = createRepo({ "right.yaml": aggregatedRole({ name: "right" }), "wrong.yaml": ROLE });

describe("the exit status", () => {
  test.each([
    [[], 1],
    [["right.yaml"], 0],
    [["--exclude", "wrong.yaml", "--exclude", "other.yaml"], 0],
    [["--fail-on", "never"], 0],
    [["--applier", "flux"], 0],
    [["--applier=flux", "--fail-on=warning"], 1],
    [["--base", "main"], 0],
  ])("of %j is %i", (args, status) => {
    const stdout = expect.stringMatching(status === 0 ? /^Passed: /m : /^Failed: /m);
    expect(runCli(repo, args)).toEqual({ status, stdout, stderr: "" });
  });

  test.each([
    [["--fromat", "json"], 'Did you mean "--format"?'],
    [["--format", "jsno"], 'Did you mean "json"?'],
    [["--applier", "helm5"], 'unknown applier "helm5"'],
    [["--fail-on", "warnings"], 'Did you mean "warning"?'],
    [["--config-from", "bse"], 'Did you mean "base"?'],
    [["--explain", "autoscaled"], 'Did you mean "autoscaled-replicas"?'],
    [["--base"], "--help"],
    [["--base", "missing"], '"missing" is not a commit'],
    [["--config", "right.yaml"], "right.yaml:1: unknown key"],
    [["missing.yaml"], '"missing.yaml" does not exist'],
    [["*.json"], 'no file matches "*.json"'],
    [["snapshot", "--al"], 'Did you mean "--all"?'],
    [["owners"], "name one object"],
    [["-"], "standard input is empty"],
    [["--fix", "-"], "cannot edit standard input"],
  ])("of %j is 2, with one line that says why", (args, reason) => {
    const result = runCli(repo, args);
    expect(result).toEqual({ status: 2, stdout: "", stderr: expect.stringMatching(/^ssa-lint: .*\n$/) });
    expect(result.stderr).toContain(reason);
  });
});

test("--help names every applier, and fits 80 columns", () => {
  const { status, stdout } = runCli(repo, ["--help"]);
  expect(status).toBe(0);
  expect(stdout.split(/[\s,]+/)).toEqual(expect.arrayContaining(APPLIER_NAMES));
  expect(stdout).not.toMatch(/^.{81}/m);
});

test("--version is the package's", () => {
  expect(runCli(repo, ["--version"])).toEqual({ status: 0, stdout: `${packageJson.version}\n`, stderr: "" });
});

test("--list-rules gives a line to each rule", () => {
  const { status, stdout } = runCli(repo, ["--list-rules"]);
  expect(status).toBe(0);
  expect(stdout.match(/^\S+/gm)).toEqual(BUILT_IN_RULES.map(({ id }) => id));
});

test("--explain gives the reason, then a wrong and a right example", () => {
  const { status, stdout } = runCli(repo, ["--explain", "aggregated-clusterrole-rules"]);
  expect(status).toBe(0);
  expect(stdout).toMatch(/^aggregated-clusterrole-rules \(error\): .*\nWrong.*rules: \[\].*\nRight.*\nEvidence:/s);
});

describe("standard input", () => {
  test("is one unit, read without the folder, and offers no fix", () => {
    const input = joinDocuments(deployment({ replicas: 3 }), autoscaler());
    const { status, stdout } = runCli(repo, ["--format=json", "-"], { input });
    const report = JSON.parse(stdout);
    expect(status).toBe(1);
    expect(headlines(report)).toEqual(["<stdin>:5 error autoscaled-replicas"]);
    expect(report.findings[0]).not.toHaveProperty("fix");
  });

  test("can stand beside paths", () => {
    const { stdout } = runCli(repo, ["--format=json", "-", "wrong.yaml"], { input: ROLE });
    expect(JSON.parse(stdout).findings.map(({ file }) => file)).toEqual(["<stdin>", "wrong.yaml"]);
  });
});

describe("fixing", () => {
  test("--fix logs its edits, and reports what is left", () => {
    const folder = createFolder({ "role.yaml": ROLE });
    const { status, stdout, stderr } = runCli(folder, ["--fix", "--format=json"]);
    expect(status).toBe(0);
    expect(JSON.parse(stdout).findings).toEqual([]);
    expect(stderr).toBe("role.yaml:5: removed .rules\nFixed 1 finding.\n");
    expect(folder.read("role.yaml")).toBe(aggregatedRole());
  });

  test("only --unsafe-fixes drops replicas, and it repeats the step to take first", () => {
    const change = createChange({ "web.yaml": deployment({ replicas: 3 }) }, { "hpa.yaml": autoscaler() });
    expect(runCli(change, ["--base=main", "--fix"])).toMatchObject({ status: 1, stderr: "Fixed 0 findings.\n" });
    expect(runCli(change, ["--base=main", "--unsafe-fixes"])).toEqual({
      status: 0,
      stdout: expect.stringContaining("warning [replicas-handover]"),
      stderr: expect.stringContaining("--field-manager=replicas-handover"),
    });
    expect(change.read("web.yaml")).toBe(deployment());
  });
});
