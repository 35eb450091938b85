import { describe, expect, test } from "@jest/globals";
import { chartsOf } from "../../../src/render/helm/chart.js";
import { readsFile } from "../../../src/render/helm/chart-inputs.js";
import { renderChart } from "../../../src/render/helm/render-chart.js";
import { Sandbox } from "../../../src/run/sandbox.js";
import { Revision } from "../../../src/source/revision.js";
import { walk } from "../../../src/source/working-tree.js";
import { lines } from "../../support/manifests.js";
import { chartYaml, under, withOnly } from "../../support/render.js";
import { createFolder } from "../../support/repo.js";

const revisionOf = (root) => new Revision(new Map(walk(root, ".")));

// Each line that must be found to run has the word "yes", and each other printing line of a branch the word "no".
const CHART = {
  "Chart.yaml": chartYaml(),
  "values.yaml": `{live: true, items: [a, b], none: [], text: '{{ include "word" . }}'}`,
  "templates/_helpers.tpl": lines(
    '{{- define "word" -}}',
    "  {{- if .Values.live -}}",
    "yes",
    "  {{- else -}}",
    "no",
    "  {{- end -}}",
    "{{- end -}}",
    '{{ define "pair" }}',
    "{{- with .inner }}",
    "yes: {{ $.outer }}{{ . }}",
    "{{- end }}",
    "{{ end }}",
    '{{- define "echo" }}yes{{ .missing }}{{ end }}',
    '{{- define "upper" }}yes{{ upper . }}{{ end }}',
  ),
  "templates/settings.yaml": lines(
    "apiVersion: v1",
    "kind: ConfigMap",
    "metadata: {name: settings}",
    "data:",
    "  script: |",
    "  {{- range .Values.items }}",
    '    yes {{ . }} {{ "{{ if }}" }} {{`{{ end }}`}}',
    "  {{- end }}",
    "  {{- range .Values.none }}",
    "    no",
    "  {{- else }}",
    "    yes",
    "  {{- end }}",
  ),
  "templates/uses.yaml": lines(
    "apiVersion: v1",
    "kind: ConfigMap",
    "metadata: {name: uses}",
    "data:",
    '  hash: {{ include (print $.Template.BasePath "/settings.yaml") . | sha256sum }}',
    '  encoded: {{ include "word" . | b64enc }}',
    '  parsed: {{ include "pair" (dict "inner" (include "word" $) "outer" 1) | fromYaml | toJson | quote }}',
    '  piped: {{ "a" | include "upper" | trim }}',
    '  empty: {{ template "echo" }}{{ include "echo" .Values.absent }}',
    '  printed: {{ template "upper" "b" | repeat 2 }}',
    "  indirect: {{ tpl .Values.text . }}",
    '  {{- if ne (len (include "word" .)) 3 }}',
    "  a: no",
    "  {{- else if .Values.live }}",
    "  a: yes",
    "  {{- end }}",
  ).replaceAll("\n", "\r\n"),
};

test.each(["helm", "helm3"] as const)("%s prints the same objects while it tells which branches ran", async (tool) => {
  const { root } = createFolder(CHART);
  const sandbox = new Sandbox({ root, env: withOnly({ helm: tool }), allowRemote: [] });
  const chart = chartsOf(revisionOf(root))(".");
  const render = (tracksBranches) =>
    renderChart(chart, { name: "web", namespace: "default", values: [], isUpgrade: true, tracksBranches }, sandbox);
  try {
    const [plain, tracked] = [await render(false), await render(true)];
    const objectsOf = ({ outputs }) => outputs.map(({ document }) => document.value);
    expect(objectsOf(plain)).toHaveLength(2);
    expect(objectsOf(tracked)).toEqual(objectsOf(plain));
    const printed = [...tracked.reached].flatMap(({ file, printedLines }) =>
      Array.from(printedLines, (line) => file.lineText(line)),
    );
    expect(printed.filter((line) => /\byes\b/.test(line))).toHaveLength(7);
    expect(printed.filter((line) => /\bno\b/.test(line))).toEqual([]);
  } finally {
    await sandbox.close();
  }
});

describe("the files that a chart reads", () => {
  const read = [
    "web/Chart.lock",
    "web/values.schema.json",
    "web/crds/widget.yaml",
    "web/files/app.conf",
    "web/dashboards/team/main.json",
    "web/rules/disk.yaml",
    "web/scripts/start.sh",
    "web/charts/cache/values.yaml",
    "library/templates/_names.tpl",
  ];
  const unread = ["web/README.md", "web/files/other.conf", "web/charts/cache/README.md", "other/values.yaml"];
  const template = lines(
    '{{ .Files.Get "files/app.conf" }}',
    '{{ range $path, $_ := .Files.Glob "dashboards/**.json" }}{{ $.Files.Get $path }}{{ end }}',
    '{{ .Files.Get (printf "rules/%s.yaml" .Values.rule) }}',
    "{{ .Files.Get .Values.script }}",
  );

  test("are those that Helm or a template asks for", () => {
    const { root } = createFolder({
      ...Object.fromEntries([...read, ...unread].map((path) => [path, ""])),
      ...under("web", {
        "Chart.yaml": chartYaml("web", "dependencies: [{name: library, repository: 'file://../library'}]"),
        "values.yaml": "script: scripts/start.sh",
        "templates/files.yaml": template,
        "charts/cache/Chart.yaml": chartYaml("cache"),
      }),
      "library/Chart.yaml": chartYaml("library"),
    });
    const revision = revisionOf(root);
    expect([...read, ...unread].filter((path) => readsFile(revision, "web", path))).toEqual(read);
  });
});
