import fs from "node:fs";
import { expect, test } from "@jest/globals";
import { CHARTS, DEPLOYERS, foldersOf, KUSTOMIZATIONS, LINES, MARKER, tracesIn } from "../../support/broken-secrets.js";
import { autoscaler } from "../../support/github/manifests.js";
import { openPullRequest } from "../../support/github/scenario.js";

test("no log, annotation, summary, comment or report of the Action shows a value", async () => {
  const cases = { ...CHARTS, ...KUSTOMIZATIONS, ...DEPLOYERS, ...LINES };
  const { github, run } = await openPullRequest({ "README.md": "" }, foldersOf(cases));
  const step = await run();
  const reports = Object.values(step.outputs).filter((path) => fs.existsSync(path));
  const published = [
    step,
    github.comments,
    github.reviews,
    github.checkRuns,
    reports.map((path) => fs.readFileSync(path, "utf8")),
  ];
  expect(tracesIn(JSON.stringify(published))).toEqual([]);
  expect(step.findings.length).toBeGreaterThanOrEqual(Object.keys(cases).length);
  expect([github.comments, github.checkRuns, reports].map(({ length }) => length)).not.toContain(0);
}, 120_000);

test("a suggestion does not repeat a password that shares its line", async () => {
  const pod = `{spec: {containers: [{name: web, image: web, env: [{name: DB_PASSWORD, value: ${MARKER}}]}]}}`;
  const web = `apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 2, template: ${pod}}\n`;
  const { github, run } = await openPullRequest({ "hpa.yaml": autoscaler() }, { "web.yaml": web });
  const step = await run();
  expect(step.findings).toContain("web.yaml:4 error autoscaled-replicas");
  expect(github.comments).not.toEqual([]);
  expect(tracesIn(JSON.stringify([step, github.comments]))).toEqual([]);
});
