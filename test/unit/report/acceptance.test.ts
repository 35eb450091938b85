import { expect, jest, test } from "@jest/globals";
import { annotationLevel, annotationText, annotationTitle } from "../../../src/github/log.js";
import { formatJson } from "../../../src/report/json.js";
import { formatMarkdown } from "../../../src/report/markdown.js";
import { formatSarif } from "../../../src/report/sarif.js";
import { formatText } from "../../../src/report/text.js";
import { lintIn, runCli } from "../../support/cli.js";
import { aggregatedRole, deployment, reselected } from "../../support/manifests.js";
import { createChange } from "../../support/repo.js";

const BASE = { "api.yaml": deployment({ name: "api" }), "web.yaml": deployment() };
const two = createChange(BASE, { "api.yaml": reselected({ name: "api" }), "web.yaml": reselected() });
const withFault = createChange(BASE, { "web.yaml": reselected(), "role.yaml": aggregatedRole({ rules: [] }) });
const lint = (repo, request = {}) => lintIn(repo, { base: "main", ...request });
const acceptedIn = ({ findings }) => findings.flatMap(({ accepted, object }) => (accepted ? object.name : []));
const textOf = (report) => formatText(report, { hasColour: false, width: 100 });

test.each([
  [["immutable-field"], ["api", "web"], "passed"],
  [["immutable-field:Deployment/web"], ["web"], "failed"],
  [["immutable-field:deployment/web", "immutable-field:Deployment/api"], ["api", "web"], "passed"],
  [["immutable-field:StatefulSet/web", "data-loss"], [], "failed"],
])("%j accepts %j", async (accept, names, verdict) => {
  const report = await lint(two, { accept });
  expect(acceptedIn(report)).toEqual(names);
  expect(report.summary).toMatchObject({ verdict, errors: 2, accepted: names.length || undefined });
});

test("the flag that a finding names accepts it", () => {
  const { findings } = JSON.parse(runCli(two, ["--base", "main", "--format", "json"]).stdout);
  const flags = findings.flatMap(({ help }) => /`(--accept) (\S+)`/.exec(help).slice(1));
  expect(runCli(two, ["--base", "main", "--fail-on", "warning", ...flags])).toMatchObject({ status: 0, stderr: "" });
});

test("a lasting fault is accepted neither by its rule nor by the label", async () => {
  const progress = jest.fn();
  const acceptLabel = { name: "ok", isSet: async () => true };
  const report = await lint(withFault, {
    accept: ["aggregated-clusterrole-rules", "data-loss"],
    acceptLabel,
    progress,
  });
  expect(acceptedIn(report)).toEqual(["web"]);
  expect(report.findings[0].acceptance).toBeUndefined();
  expect(textOf(report)).toMatch(/\nFailed: 1 error, 1 accepted error\. .*\n$/);
  expect(progress.mock.calls).toEqual([
    [expect.stringMatching(/aggregated-clusterrole-rules accepts nothing.*stays after the deploy/)],
    [expect.stringMatching(/data-loss accepts nothing. No finding matches/)],
  ]);
});

test.each([
  [["--base", "main", "--accept", "data-los"], 'unknown rule "data-los". Did you mean "data-loss"?'],
  [["--base", "main", "--accept", "data-loss:uploads"], "Write RULE or RULE:Kind/name"],
  [["--base", "main", "--accept", "data-loss:Secret/shop/a"], "Write RULE or RULE:Kind/name"],
  [["--base", "main", "--accept", ""], "Write RULE or RULE:Kind/name"],
  [["--accept", "data-loss"], "--accept needs --base"],
  [["--show-plan"], "--show-plan needs --base"],
])("%j is refused", (args, message) => {
  expect(runCli(two, args)).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining(message) });
});

test("the configuration cannot accept anything", async () => {
  const repo = createChange(BASE, {
    "web.yaml": reselected(),
    ".ssa-lint.yaml": "version: 1\naccept: [immutable-field]\n",
  });
  await expect(lint(repo)).rejects.toThrow("accept");
});

test("an accepted finding reads as accepted in every format", async () => {
  const report = await lint(two, { accept: ["immutable-field"] });
  const by = "Accepted as intended, by `--accept immutable-field`.";
  const [finding] = report.findings;
  expect(textOf(report)).toMatch(
    /^api.yaml:5:\d+: error \[immutable-field\] \(accepted\)\n[^]*\nPassed: 2 accepted errors/,
  );
  expect(formatMarkdown(report)).toMatch(
    /^## ✅ ssa-lint · Passed: 2 accepted errors\n[^]*accepted error \| `api.yaml:5`/,
  );
  expect(JSON.parse(formatJson(report)).findings[0]).toMatchObject({ accepted: true, severity: "error", isNew: true });
  expect(JSON.parse(formatSarif(report)).runs[0].results[0]).toMatchObject({
    level: "note",
    suppressions: [{ kind: "external", status: "accepted", justification: by }],
  });
  expect([annotationLevel(finding), annotationTitle(finding)]).toEqual([
    "notice",
    "ssa-lint: immutable-field (accepted error)",
  ]);
  for (const text of [textOf(report), formatMarkdown(report), formatJson(report), annotationText(finding)]) {
    expect(text).toContain(by);
    expect(text).not.toMatch(/already at the base|If this is intended/i);
  }
});
