import { describe, expect, jest, test } from "@jest/globals";
import { throttledStatus } from "../../../src/run/status.js";
import { headlines, runCli } from "../../support/cli.js";
import { aggregatedRole, lines } from "../../support/manifests.js";
import { createFolder, createRepo } from "../../support/repo.js";

const ROLE_ERROR = "a-role.yaml:5 error aggregated-clusterrole-rules";
const QUEUE = lines(
  "apiVersion: example.com/v1",
  "kind: Queue",
  "metadata: {name: orders}",
  `spec: {shards: [${Array(300).fill(1)}]}`,
);
const ENDLESS = `${[..."abcde"].map((name) => `value.exists(${name}, `).join("")}a == 2.0)))))`;
const WITH_ENDLESS_RULE = {
  ".ssa-lint.yaml": "customRules: [lint]\n",
  "lint/rule.yaml": JSON.stringify({
    id: "endless",
    summary: "It takes years.",
    faults: [{ target: "Queue.example.com", field: ".spec.shards", when: ENDLESS, says: "Never." }],
    advice: "Wait.",
  }),
  "a-role.yaml": aggregatedRole({ rules: [] }),
  "b-queue.yaml": QUEUE,
  "c-role.yaml": aggregatedRole({ name: "editor", rules: [] }),
};

describe("the timeout", () => {
  test("ends a rule that never does, and reports on the other objects", () => {
    const repo = createRepo(WITH_ENDLESS_RULE);
    const { status, stdout, stderr } = runCli(repo, ["--timeout", "4", "--format", "json", "--unsafe-fixes"]);
    const report = JSON.parse(stdout);
    expect([status, stderr]).toEqual([2, expect.stringContaining("did not finish in 4 s")]);
    expect(headlines(report)).toEqual([ROLE_ERROR, ROLE_ERROR.replace("a-", "c-")]);
    expect(report.summary).toMatchObject({ passed: false, verdict: "failed", stoppedBy: "timeout", objects: 2 });
    expect(report.coverage).toMatchObject([{ file: "b-queue.yaml", status: "unchecked" }]);
    expect(repo.git("status", "--short")).toBe("");
  });

  test.each([
    ["text", /^Incomplete: the run was stopped at its timeout\. No findings\. 1 file was not checked\./m],
    ["sarif", /"executionSuccessful": false/],
  ])("ends a busy loop outside the checks, and says so in %s", (format, words) => {
    const spin = `const fs = require("fs"), { openSync } = fs;
      fs.openSync = (path, ...rest) => { while (String(path).endsWith("queue.yaml")); return openSync(path, ...rest); };`;
    const env = { NODE_OPTIONS: `-r ${createFolder({ "spin.cjs": spin }).path("spin.cjs")}` };
    const result = runCli(createRepo({ "queue.yaml": QUEUE }), ["--timeout", "2", "--format", format], { env });
    expect(result).toMatchObject({ status: 2, stdout: expect.stringMatching(words) });
  });

  test("ends a git command that hangs before any file is listed", () => {
    const repo = createRepo({ "queue.yaml": QUEUE });
    repo.git("config", "core.fsmonitor", "sleep 5 #");
    const { status, stdout } = runCli(repo, ["--timeout", "1", "--format", "json"]);
    expect([status, JSON.parse(stdout).coverage]).toMatchObject([2, [{ file: ".", status: "unchecked" }]]);
  });
});

test("progress is shown only once a run is long, and then at intervals", () => {
  jest.useFakeTimers();
  const shown = [];
  const { status, end } = throttledStatus(5000, (line) => shown.push(line));
  status("Listing");
  jest.advanceTimersByTime(1000);
  status("Rendering");
  jest.advanceTimersByTime(7000);
  end();
  jest.advanceTimersByTime(7000);
  jest.useRealTimers();
  expect(shown).toEqual(["Rendering (1 s)", "Rendering (6 s)"]);
});
