import { expect, test } from "@jest/globals";
import { applyFixes } from "../../../src/cli/apply-fixes.js";
import { lintIn } from "../../support/cli.js";
import { aggregatedRole, lines } from "../../support/manifests.js";
import { chartYaml, under } from "../../support/render.js";
import { createRepo } from "../../support/repo.js";

const RULES = "rules: []\n";
const role = aggregatedRole({ rules: [] });
const [header, aggregation] = aggregatedRole().split(/(?=aggregationRule)/);
const chart = (template, rest = {}) => ({ "Chart.yaml": chartYaml(), "templates/role.yaml": template, ...rest });
const base = { "base/kustomization.yaml": "resources: [role.yaml]", "base/role.yaml": role };
const overlay = (rest = "") => `resources: [../base]\n${rest}`;
const removing = (path) => `patches: [{target: {name: viewer}, patch: "- {op: remove, path: ${path}}"}]`;

async function fix(files) {
  const repo = createRepo(files);
  const { findings } = await lintIn(repo);
  expect(findings.map(({ rule }) => rule)).toEqual(["aggregated-clusterrole-rules"]);
  applyFixes(findings, repo.root, true);
  return { repo, file: findings[0].file };
}

test.each([
  ["a template", chart(`{{- if true }}\n${role}{{- end }}\n`)],
  ["a template that a value turns on", chart(`{{- if .Values.aggregate }}\n${role}{{- end }}\n`)],
  [
    "a base that every overlay has wrong",
    { ...base, "a/kustomization.yaml": overlay(), "b/kustomization.yaml": overlay() },
  ],
  [
    "an inline patch",
    {
      ...base,
      "base/role.yaml": aggregatedRole(),
      "a/kustomization.yaml": overlay(`patches:\n- patch: |\n${(header + RULES).replace(/^(?=.)/gm, "    ")}`),
    },
  ],
])("only the line goes from %s", async (_, files) => {
  const { repo, file } = await fix(files);
  expect(repo.read(file)).toBe(files[file].replace(/ *rules: \[\]\n/, ""));
  expect((await lintIn(repo)).findings).toEqual([]);
});

test.each([
  [
    "another overlay",
    { ...base, "a/kustomization.yaml": overlay(), "b/kustomization.yaml": overlay(removing("/aggregationRule")) },
  ],
  [
    "a patch that removes it",
    { ...base, "a/kustomization.yaml": overlay(), "b/kustomization.yaml": overlay(removing("/rules")) },
  ],
  ["other values", chart(`${header}{{- if .Values.aggregate }}\n${aggregation}{{- end }}\n${RULES}`)],
  [
    "items under other values",
    chart(`${header}${aggregation}${lines("rules:", "{{- if .Values.more }}", "- verbs: [get]", "{{- end }}")}`),
  ],
  ["a value", chart(`${header}${aggregation}rules: {{ toJson .Values.rules }}\n`, { "values.yaml": RULES })],
  [
    "another turn of a loop",
    chart(
      `{{- range list "a" "b" }}\n---\n${header.replace("viewer", "{{ . }}")}{{- if eq . "a" }}\n${aggregation}{{- end }}\n${RULES}{{- end }}\n`,
    ),
  ],
  [
    "another chart",
    {
      ...under("lib", chart(`${header}{{- if .Values.aggregate }}\n${aggregation}{{- end }}\n${RULES}`)),
      "web/Chart.yaml": chartYaml("app", "dependencies: [{name: web, repository: 'file://../lib'}]"),
      "web/values.yaml": "web: {aggregate: true}",
    },
  ],
])("a line is kept because of %s", async (_, files) => {
  const { repo } = await fix(files);
  expect(repo.git("status", "--porcelain")).toBe("");
});
