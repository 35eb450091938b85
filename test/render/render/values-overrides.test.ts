import { expect, test } from "@jest/globals";
import { headlines, lintIn } from "../../support/cli.js";
import { aggregatedRole, autoscaler } from "../../support/manifests.js";
import { chartYaml, under, workload } from "../../support/render.js";
import { createFolder } from "../../support/repo.js";

const when = (opening, body = autoscaler()) => `{{- ${opening} }}\n${body}{{- end }}\n`;
const helper = (body) => `{{- define "scaled" -}}${body}{{- end -}}\n`;
const withMax = (expression) => autoscaler().replace("maxReplicas: 10", `maxReplicas: {{ ${expression} }}`);
const lintChart = (files) =>
  lintIn(createFolder({ "Chart.yaml": chartYaml(), "templates/web.yaml": workload(), ...files }));

test.each(
  [
    ["elastic=true", "elastic: false", when("if .Values.elastic")],
    ["hpa.create=true", "hpa: {}", when("if .Values.hpa.create")],
    ["hpa.disabled=false", "hpa: {disabled: true}", when("if not .Values.hpa.disabled")],
    ["mode=auto", "mode: fixed", when('if eq .Values.mode "auto"')],
    ["mode=made-up-mode", "mode: fixed", when('if ne .Values.mode "fixed"')],
    ["fixed=false", "fixed: true", `{{- if .Values.fixed }}\n{{- else }}\n${autoscaler()}{{- end }}`],
    ["a=true,b.c=true", "{a: false, b: {c: false}}", when("if and .Values.a (or .Values.b.c .Values.d)")],
    ["most=2", "most: 1", when("if gt (int .Values.most) 1")],
    ["hpa.use=true", "hpa: {use: false}", `{{- $hpa := .Values.hpa }}\n${when("if $hpa.use")}`],
    ["hpa.use=true", "hpa: {use: false}", when("with .Values.hpa", when("if .use"))],
    ["hpa.max=37", "hpa: {}", when("with .Values.hpa", withMax(".max"))],
    ["hpa.max=37", "", when("if .Values.hpa", withMax(".Values.hpa.max"))],
    ["hpa.max=37,hpa.use=true", "hpa: {}", when("if .Values.hpa.use", withMax('required "max" .Values.hpa.max'))],
    ["auto-scale.use=true", "auto-scale: {}", when('if index .Values "auto-scale" "use"')],
    ["hpa.use=true", "", when("if (.Values.hpa).use | default false")],
    ["hpa.use=true", "", when('if dig "hpa" "use" false .Values.AsMap')],
    ["features[1]=hpa", "features: [logs]", when('if has "hpa" .Values.features')],
    [
      "apps.web.scale=true",
      "apps: {web: {scale: false}}",
      when("range $name, $app := .Values.apps", when("if $app.scale")),
    ],
    ["apps[0].scale=true", "apps: [{scale: false}]", when("range .Values.apps", when("if .scale"))],
    ["use=true", "", helper("{{ if .Values.use }}true{{ end }}") + when('if include "scaled" .')],
    ["use=true", "use: false", helper("{{ .Values.use }}") + when('if eq (include "scaled" .) "true"')],
    [
      "use=true",
      "",
      helper("{{ if .Values.use }}hpa{{ else }}none{{ end }}") + when('if eq (include "scaled" .) "hpa"'),
    ],
    ["use=true", "", helper(`\n${autoscaler()}`) + when("if .Values.use", '{{ include "scaled" . }}\n')],
    [
      "use=true",
      "",
      when('if and .Values.use (.Capabilities.APIVersions.Has "autoscaling/v2/HorizontalPodAutoscaler")'),
    ],
  ].map((row, index) => [index + 1, ...row]),
)("form %i is turned on by %s", async (_, setting, values, template) => {
  const report = await lintChart({ "values.yaml": values, "templates/hpa.yaml": template });
  expect(headlines(report)).toEqual(["templates/web.yaml:5 warning autoscaled-replicas"]);
  expect(report.findings[0].message).toContain(`with \`${setting}\`.`);
});

test("a workload that is off by default is turned on too", async () => {
  const report = await lintChart({
    "templates/worker.yaml": when("if .Values.runWorker", workload({ name: "worker" })),
    "templates/worker-hpa.yaml": when("if .Values.scaleWorker", autoscaler({ name: "worker" })),
  });
  expect(headlines(report)).toEqual(["templates/worker.yaml:6 warning autoscaled-replicas"]);
  expect(report.findings[0].message).toContain("`runWorker=true,scaleWorker=true`");
});

test("so is one in the autoscaler's own file", async () => {
  const both = `${when("if .Values.run", workload())}---\n${when("if .Values.scale")}`;
  const { findings } = await lintChart({ "templates/web.yaml": both });
  expect(findings).toMatchObject([{ line: 6, message: expect.stringContaining("`run=true,scale=true`") }]);
});

test("a workload that has nothing to do with the fault is not named", async () => {
  const { findings } = await lintChart({
    "templates/hpa.yaml": when("if .Values.scale"),
    "templates/worker.yaml": when("if .Values.runWorker", workload({ name: "worker" })),
  });
  expect(findings).toMatchObject([{ message: expect.stringMatching(/with `scale=true`\.$/) }]);
});

test.each([
  ["condition: cache.enabled", "cache: {enabled: false}", "cache.enabled=true,cache.scale=true"],
  ["tags: [extras]", "tags: {extras: false}", "cache.scale=true,tags.extras=true"],
])("a subchart behind its %s", async (gate, values, setting) => {
  const report = await lintChart({
    "Chart.yaml": chartYaml("web", `dependencies: [{name: redis, alias: cache, version: 1.0.0, ${gate}}]`),
    "values.yaml": values,
    ...under("charts/redis", {
      "Chart.yaml": chartYaml("redis"),
      "templates/redis.yaml": workload({ name: "redis" }),
      "templates/hpa.yaml": when("if .Values.scale", autoscaler({ name: "redis" })),
    }),
  });
  expect(headlines(report)).toEqual(["charts/redis/templates/redis.yaml:5 warning autoscaled-replicas"]);
  expect(report.findings[0].message).toContain(setting);
  expect(report.findings[0].help).toContain("`{{- if not .Values.scale }}`");
});

test("the advised guard ends the finding", async () => {
  const hpa = { "templates/hpa.yaml": when('if and .Values.use (eq .Values.mode "cpu")'), "values.yaml": "mode: cpu" };
  const [guard] = /\{\{- if .*? \}\}/.exec((await lintChart(hpa)).findings[0].help);
  const count = `${guard}\n  replicas: 2\n  {{- end }}`;
  expect(headlines(await lintChart({ ...hpa, "templates/web.yaml": workload({ count }) }))).toEqual([]);
});

test("each of many switches is named alone", async () => {
  const roles = [0, 1, 2, 3].map((index) =>
    when(`if .Values.role${index}`, `---\n${aggregatedRole({ name: `role${index}`, rules: [] })}`),
  );
  const { findings } = await lintChart({ "templates/roles.yaml": roles.join("") });
  expect(findings.map(({ message }) => /with `(.*)`\.$/.exec(message)?.[1])).toEqual(
    [0, 1, 2, 3].map((index) => `role${index}=true`),
  );
});
