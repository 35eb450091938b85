// The search for values, with real Helm: what it reaches, how a finding names the values, and what it keeps quiet about.
import { execFileSync } from "node:child_process";
import { dirname } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { headlines, lintIn } from "../../support/cli.js";
import { lines } from "../../support/manifests.js";
import { chartYaml } from "../../support/render.js";
import { createChange, createFolder } from "../../support/repo.js";
import { toolPath } from "../../support/tools.js";

const when = (opening, ...body) => [`{{- ${opening} }}`, ...body, "{{- end }}"];
const chart = (values, template) => ({
  "Chart.yaml": chartYaml(),
  "values.yaml": values,
  "templates/a.yaml": template,
});
const configMap = (...data) =>
  lines("apiVersion: v1", "kind: ConfigMap", "metadata: {name: a}", "data:", "  a: b", ...data);
const pod = (...rest) =>
  lines(
    "apiVersion: apps/v1",
    "kind: Deployment",
    "metadata: {name: a}",
    "spec:",
    " selector: {matchLabels: {app: a}}",
    " template:",
    "  metadata: {labels: {app: a}}",
    "  spec:",
    "   containers:",
    "   - name: main",
    "     image: web",
    ...rest.map((line) => (line.startsWith("{{") ? line : ` ${line}`)),
  );
const env = (...rest) => pod("    env:", "    - {name: MODE, value: fast}", ...rest);
const AGAIN = "    - {name: MODE, value: slow}";

const lintChart = (values, template, more = {}) => lintIn(createFolder({ ...chart(values, template), ...more }));
const lintEdit = (values, before, after) =>
  lintIn(createChange(chart(values, before), { "templates/a.yaml": after }), { base: "main" });

describe("lines", () => {
  test("are reached behind each kind of guard", async () => {
    const guards = [
      'if eq .Values.mode "b"',
      'if eq .Values.mode "c"',
      "if and .Values.on (gt (int .Values.count) 3)",
      "if not .Values.usual",
      "with .Values.labels",
      "range .Values.hosts",
      "if not (contains (default .Chart.Name .Values.nameOverride) .Release.Name)",
      'if semverCompare "<1.20-0" .Capabilities.KubeVersion.Version',
      'if .Capabilities.APIVersions.Has "route.openshift.io/v1"',
      "if .Release.IsInstall",
      'if regexMatch "^.+$" .Values.text',
    ];
    const { coverage, findings } = await lintChart(
      '{mode: a, "on": false, count: 1, usual: true, labels: {}, hosts: [], nameOverride: "", text: ""}',
      configMap(...guards.flatMap((guard, index) => when(guard, `  key${index}: x`))),
    );
    expect({ coverage, findings }).toEqual({ coverage: [], findings: [] });
  });

  test("that no values print are a gap, and those beside a switch that fails are not", async () => {
    const { coverage, findings } = await lintChart(
      "{a: false, b: false, c: false}",
      configMap(
        ...when("if and .Values.a (not .Values.a)", "  never: x"),
        ...when("if .Values.b", '  broken: {{ include "absent" . }}'),
        ...when("if .Values.c", "  fine: x"),
      ),
    );
    expect(findings).toEqual([]);
    expect(coverage).toMatchObject([
      {
        file: "templates/a.yaml",
        status: "partial",
        lines: [
          [7, 7],
          [10, 10],
        ],
      },
    ]);
  });

  test("are reached in a template that ends with a separator", async () => {
    const { coverage } = await lintChart("use: false", lines(...when("if .Values.use", configMap("---"))));
    expect(coverage).toEqual([]);
  });

  test("are reached when only the error names the value that they need", async () => {
    const values = `auth: {enabled: false, user: "", line: '{{ required "auth.user is required" .Values.auth.user }}'}`;
    const { coverage } = await lintChart(
      values,
      configMap(...when("if .Values.auth.enabled", "  line: {{ tpl .Values.auth.line . }}")),
    );
    expect(coverage).toEqual([]);
  });
});

describe("a finding", () => {
  test("names the fewest values, in a command that prints the fault", async () => {
    const others = [1, 2, 3, 4].flatMap((index) => when(`if .Values.other${index}`, `    - {name: O${index}}`));
    const folder = createFolder(
      chart(
        "{a: false, mode: x}",
        env(...others, ...when("if .Values.a", ...when(`if eq .Values.mode "it's $(a), b"`, AGAIN))),
      ),
    );
    const { findings } = await lintIn(folder);
    expect(findings).toMatchObject([{ rule: "repeated-list-key", severity: "warning" }]);
    const [, command] = /```sh\n(.*)\n```/.exec(findings[0].help);
    expect(command.match(/--set/g)).toHaveLength(2);
    const PATH = `${dirname(toolPath("helm"))}:${process.env.PATH}`;
    expect(execFileSync("bash", ["-c", command], { cwd: folder.root, env: { PATH }, encoding: "utf8" })).toContain(
      AGAIN,
    );
  });

  test("can come from the example in a comment", async () => {
    const values = lines("extra: []", "# - name: MODE", "#   value: slow");
    const { findings } = await lintChart(values, env(...when("with .Values.extra", "{{ toYaml . | indent 5 }}")));
    expect(findings).toMatchObject([
      { rule: "repeated-list-key", message: expect.stringContaining("extra[0].name=MODE") },
    ]);
  });

  test("is given for a map that is printed beside its key", async () => {
    const template = (width) =>
      lines(
        "apiVersion: v1",
        "kind: ConfigMap",
        "metadata:",
        "  name: a",
        ...when("with .Values.labels", "  labels:", `{{- toYaml . | nindent ${width} }}`),
      );
    expect(headlines(await lintChart("labels: {}", template(2)))).toEqual([
      "templates/a.yaml:7 warning undeclared-field",
    ]);
    expect(headlines(await lintChart("labels: {}", template(4)))).toEqual([]);
  });
});

describe("a change behind a switch", () => {
  test.each([
    ["error", "declares", "debug: false"],
    ["warning", "does not declare", "other: 1"],
  ])("is of severity %s if values.yaml %s the switch", async (severity, _, values) => {
    const { findings } = await lintEdit(
      values,
      env(...when("if .Values.debug", "    - {name: B}")),
      env(...when("if .Values.debug", AGAIN)),
    );
    expect(findings).toMatchObject([{ rule: "repeated-list-key", severity, isNew: true }]);
  });

  test("does not make an old fault new", async () => {
    const version = (name) => env(...when("if .Values.debug", AGAIN, `    - {name: ${name}}`));
    const { findings, summary } = await lintEdit("debug: false", version("A"), version("B"));
    expect(findings.filter(({ isNew }) => isNew)).toEqual([]);
    expect(summary).toMatchObject({ verdict: "passed" });
  });

  test.each([
    ["error", "if .Values.debug", "  b: x", "  b: {{ .Values.absent.key }}"],
    ["warning", "with .Values.more", "{{ toYaml . | indent 2 }}", "{{ toYaml . | indent 4 }}"],
  ])("is of severity %s if the chart no longer renders behind `%s`", async (severity, guard, before, after) => {
    const version = (line) => configMap(...when("if .Values.other", "  c: x"), ...when(guard, line));
    const { findings } = await lintEdit("{debug: false, other: false, more: {}}", version(before), version(after));
    expect(findings).toMatchObject([
      { rule: "render-failed", severity, message: expect.not.stringContaining("other") },
    ]);
  });
});

describe("a fault that the values cause is not reported", () => {
  test("for made-up keys, types and words", async () => {
    const report = await lintChart(
      '{context: {}, mounts: [], ports: {}, policy: "", port: "", size: "", volumes: []}',
      pod(
        ...when("with .Values.context", "    securityContext: {{ toJson . }}"),
        ...when("with .Values.mounts", "    volumeMounts: {{ toJson . }}"),
        ...when("with .Values.ports", "    ports: {{ toJson . }}"),
        ...when("with .Values.policy", "    imagePullPolicy: {{ . | upper }}"),
        ...when("with .Values.size", "    resources: {limits: {memory: {{ . | sha256sum | trunc 8 | quote }} } }"),
        ...when("with .Values.volumes", "  volumes: {{ toJson . }}"),
      ),
    );
    expect(report).toMatchObject({ findings: [], coverage: [] });
  });

  // The rule stands for any that judges a field's content.
  const RULE = {
    ".ssa-lint.yaml": "customRules: [lint]",
    "lint/no-owner.yaml": lines(
      "id: no-owner",
      "summary: A ConfigMap names no owner.",
      "advice: Name one.",
      `faults: [{target: ConfigMap, field: .data.owner, default: "", when: 'value != "team"', says: No owner.}]`,
    ),
  };
  const owned = (...data) => lines(...when("if .Values.use", configMap(...data)));

  test.each([
    ["a value is still to be filled in", "owner: ''", ["  owner: {{ .Values.owner | quote }}"], []],
    ["a field is printed only once its value is", "owner: ''", when("if .Values.owner", "  owner: team"), []],
    [
      "a word only satisfies a condition",
      "owner: team",
      ["  owner: {{ .Values.owner }}", ...when('if hasPrefix "x" .Values.owner', "  x: x")],
      [],
    ],
    [
      "the template has the wrong word",
      "note: ''",
      ["  owner: taem", ...when("with .Values.note", "  note: {{ . }}")],
      ["no-owner"],
    ],
    ["the map is the user's to fill", "more: {}", when("with .Values.more", "{{ toYaml . | indent 2 }}"), []],
    ["a copied map has an empty value", "more: {owner: ''}", ["{{ toYaml .Values.more | indent 2 }}"], []],
    [
      "that word is a part of the value",
      "end: am",
      ["  owner: te{{ .Values.end }}", ...when('if eq .Values.end "_"', "  x: x")],
      [],
    ],
    ["the template lacks the field", "note: ''", when("with .Values.note", "  note: {{ . }}"), ["no-owner"]],
  ])("by any rule, unless it is the chart's own: %s", async (_, values, data, rules) => {
    const { findings } = await lintChart(lines("use: false", values), owned(...data), RULE);
    expect(findings.map(({ rule }) => rule)).toEqual(rules);
  });
});

test("the command for a chart that refuses an upgrade without a cluster is an install", async () => {
  const guard = 'if and .Release.IsUpgrade (not (lookup "apps/v1" "Deployment" .Release.Namespace "a"))';
  const { findings } = await lintChart("slow: false", env(...when("if .Values.slow", AGAIN)), {
    "templates/guard.yaml": lines(...when(guard, '{{ fail "the Deployment is gone" }}')),
  });
  expect(findings.map(({ help }) => /helm template .*/.exec(help)?.[0])).toEqual([
    "helm template web . --set slow=true",
  ]);
});

test("a default of `false` that stands for no number is no switch, but a switch in a variable needs quotes", async () => {
  const { findings } = await lintChart(
    "{grace: false, debug: false}",
    env(
      ...when("if .Values.debug", "    - name: DEBUG", "      value: {{ .Values.debug }}"),
      ...when("with .Values.grace", "  terminationGracePeriodSeconds: {{ . }}"),
    ),
  );
  expect(findings.map(({ rule, field }) => [rule, field])).toEqual([["wrong-type", expect.stringContaining("DEBUG")]]);
});
