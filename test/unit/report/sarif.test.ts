import { createRequire } from "node:module";
import { expect, test } from "@jest/globals";
import Ajv from "ajv-draft-04";
import addFormats from "ajv-formats";
import { formatSarif } from "../../../src/report/sarif.js";
import { lintIn, runCli } from "../../support/cli.js";
import { aggregatedRole, autoscaler, deployment, joinDocuments } from "../../support/manifests.js";
import { createChange, createFolder, type Files } from "../../support/repo.js";

const schema = createRequire(import.meta.url)("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(schema);

const ROLE = aggregatedRole({ rules: [] });

function runIn(sarif: string) {
  const log = JSON.parse(sarif);
  validate(log);
  expect(validate.errors).toBeNull();
  return log.runs[0];
}

const runOf = async (files: Files) => runIn(formatSarif(await lintIn(createFolder(files))));

test("--format sarif places each result, with its rule, its evidence, its age and its fix", () => {
  const repo = createChange(
    { "old.yaml": ROLE, "my app/web #1.yaml": deployment({ replicas: 2 }) },
    { "old.yaml": `\n${ROLE}`, "my app/hpa.yaml": autoscaler() },
  );
  const { status, stdout } = runCli(repo, ["--base", "main", "--format", "sarif"]);
  const { tool, results } = runIn(stdout);
  const at = (uri: string, startLine: number) => ({
    physicalLocation: { artifactLocation: { uri }, region: { startLine } },
  });
  expect(status).toBe(1);
  expect(results).toMatchObject([
    {
      ruleId: "autoscaled-replicas",
      level: "error",
      baselineState: "new",
      locations: [at("my%20app/web%20%231.yaml", 5)],
      relatedLocations: [at("my%20app/hpa.yaml", 5)],
      fixes: [{ description: { text: expect.stringMatching(/^Take the step/) } }],
    },
    { baselineState: "unchanged", fixes: [{ description: { text: "Delete .rules." } }] },
  ]);
  expect(tool.driver.rules[results[0].ruleIndex].id).toBe("autoscaled-replicas");
});

test("a clean run has no results, and every rule has what code scanning requires", async () => {
  const { tool, results } = await runOf({});
  const short = { text: expect.stringMatching(/^[^]{1,1024}$/) };
  expect(results).toEqual([]);
  expect(tool.driver.rules.length).toBeGreaterThan(5);
  for (const rule of tool.driver.rules)
    expect(rule).toMatchObject({ shortDescription: short, fullDescription: short, help: { text: expect.any(String) } });
});

test("a fix deletes what --fix deletes, and quotes no Secret", async () => {
  const secret = '{"apiVersion":"v1","kind":"Secret","metadata":{"name":"s"},"stringData":{"key":"hunter2"}}';
  const role = '{"apiVersion":"rbac.authorization.k8s.io/v1","kind":"ClusterRole","metadata":{"name":"🙂"}';
  const text = `{"apiVersion":"v1","kind":"List","items":[${secret},${role},"aggregationRule":{"clusterRoleSelectors":[{}]},"rules":[]}]}`;
  const run = await runOf({ "all.json": text });
  const { startColumn, endColumn } = run.results[0].fixes[0].artifactChanges[0].replacements[0].deletedRegion;
  expect(text.slice(startColumn - 1, endColumn - 1)).toBe(',"rules":[]');
  expect(JSON.stringify(run)).not.toContain("hunter2");
});

test("fingerprints outlast moved lines, and tell copies apart", async () => {
  const hashesOf = async (text: string) => {
    const { results } = await runOf({ "dev/r.yaml": joinDocuments(text, text), "prod/r.yaml": text });
    return results.flatMap((result: { ruleId: string; partialFingerprints: object }) =>
      result.ruleId === "aggregated-clusterrole-rules" ? Object.values(result.partialFingerprints) : [],
    );
  };
  const hashes = await hashesOf(ROLE);
  expect(new Set(hashes).size).toBe(3);
  expect(await hashesOf(`# moved\n${ROLE}`)).toEqual(hashes);
});

test("past 25,000 results the rest are left out, and that is said", async () => {
  const report = await lintIn(createFolder({ "r.yaml": ROLE }));
  const findings = Array(25_002).fill({ ...report.findings[0], message: "m", help: "h", fix: undefined });
  const [run] = JSON.parse(formatSarif({ ...report, findings })).runs;
  expect(run.results.length).toBe(25_000);
  expect(run.invocations[0].toolExecutionNotifications[0].message.text).toContain("2 findings left out");
});

test("the run has the verdict, the coverage, and a notification for what was not checked", async () => {
  const { properties, invocations } = await runOf({ "my web.yaml": deployment({ name: "{{ x }} {% y %}" }) });
  expect(properties).toMatchObject({ verdict: "incomplete", coverage: [{ file: "my web.yaml", status: "unchecked" }] });
  expect(invocations[0].toolExecutionNotifications).toMatchObject([
    { level: "warning", locations: [{ physicalLocation: { artifactLocation: { uri: "my%20web.yaml" } } }] },
  ]);
});
