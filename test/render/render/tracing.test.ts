import { expect, test } from "@jest/globals";
import { chartsOf } from "../../../src/render/helm/chart.js";
import { renderChart } from "../../../src/render/helm/render-chart.js";
import { build } from "../../../src/render/kustomize/build.js";
import { BuildDirectory } from "../../../src/render/kustomize/build-directory.js";
import { graphOf } from "../../../src/render/kustomize/graph.js";
import { Sandbox } from "../../../src/run/sandbox.js";
import { Revision } from "../../../src/source/revision.js";
import { walk } from "../../../src/source/working-tree.js";
import { lines } from "../../support/manifests.js";
import { chartYaml } from "../../support/render.js";
import { CLEAN_ENV, createFolder } from "../../support/repo.js";

/** A comment such as `# spec.args.0` marks the line that this field of the one object must be traced to. */
async function expectMarks(files, render) {
  const marks = Object.entries(files).flatMap(([name, text]) =>
    text.split("\n").flatMap(
      (line, index) =>
        / # (\S+)$/
          .exec(line)
          ?.slice(1)
          .map((field) => [field, `${name}:${index + 1}`]) ?? [],
    ),
  );
  const { root } = createFolder(files);
  const sandbox = new Sandbox({ root, env: CLEAN_ENV, allowRemote: [] });
  try {
    const [{ document, sourceOf }] = (await render(new Revision(new Map(walk(root, "."))), sandbox)).outputs;
    const { trace } = sourceOf(document.value, 0);
    const traced = marks.map(([field]) => {
      const { file, start, isGuess } = trace(
        field.split(".").map((step) => (/^\d+$/.test(step) ? Number(step) : step)),
      );
      return [field, `${file.path}:${file.positionAt(start).line}${isGuess ? " (guess)" : ""}`];
    });
    expect(marks).not.toHaveLength(0);
    expect(traced).toEqual(marks);
  } finally {
    await sandbox.close();
  }
}

const helm = (revision, sandbox) =>
  renderChart(chartsOf(revision)("."), { name: "web", namespace: "default", values: [], isUpgrade: true }, sandbox);

test("a template's branches, loops, helpers and list items", () =>
  expectMarks(
    {
      "Chart.yaml": chartYaml(),
      "templates/_labels.tpl": lines(
        '{{- define "labels" }}',
        "team: shop # metadata.labels.team",
        "{{- end }}",
        '{{- define "checksum" -}}',
        "  checksum: abc",
        "{{- end }}",
      ),
      "templates/pod.yaml": lines(
        "apiVersion: v1",
        "kind: Pod",
        "metadata:",
        "  name: web # metadata.name",
        '  labels: {{- include "labels" . | nindent 4 }}',
        "  annotations:",
        '    {{- include "checksum" . | nindent 4 }}',
        "    owner: shop # metadata.annotations.owner",
        "spec:",
        "  {{- if .Release.IsInstall }}",
        "  priority: 1",
        "  {{- else }}",
        "  priority: 1 # spec.priority",
        "  {{- end }}",
        "  {{ if true }}hostPID: true{{ end }} # spec.hostPID",
        "  containers:",
        '    {{- range list "a" "b" }}',
        "    - name: {{ . }} # spec.containers.1.name",
        "      args:",
        "        - serve # spec.containers.1.args.0",
        "        - --name={{ . }} # spec.containers.1.args.1",
        "      resources: {limits: {cpu: 1}} # spec.containers.0.resources.limits.cpu",
        "    {{- end }}",
      ),
    },
    helm,
  ));

test("a chart whose helper trips over a marker", () =>
  expectMarks(
    {
      "Chart.yaml": chartYaml(),
      "templates/_labels.tpl": lines('{{- define "labels" }}', "team: shop # metadata.labels.team", "{{- end }}"),
      "templates/_words.tpl": lines('{{- define "words" }}', "mode: fast", "{{- end }}"),
      "templates/config.yaml": lines(
        "apiVersion: v1",
        "kind: ConfigMap",
        "metadata:",
        "  name: web # metadata.name",
        '  labels: {{- include "labels" . | nindent 4 }}',
        "data:",
        '  name: {{ range include "words" . | fromYaml }}{{ upper . }}{{ end }} # data.name',
      ),
    },
    helm,
  ));

test("a kustomization's own entries, and a patch by list key", () =>
  expectMarks(
    {
      "base/kustomization.yaml": "{resources: [pod.yaml], namePrefix: shop-}",
      "base/pod.yaml": lines(
        "apiVersion: v1",
        "kind: Pod",
        "metadata:",
        "  name: web # metadata.name",
        "  namespace: shop # metadata.namespace",
        "spec:",
        "  containers:",
        "    - name: side",
        "      image: side:1 # spec.containers.1.image",
        "    - name: main",
        "      image: web:1",
        "      tty: true",
      ),
      "kustomization.yaml": lines(
        "resources: [base]",
        "labels:",
        "  - pairs: {team: shop} # metadata.labels.team",
        "commonAnnotations: {owner: shop} # metadata.annotations.owner",
        "images:",
        "  - name: web",
        '    newTag: "2" # spec.containers.0.image',
        "patches: [{path: patch.yaml}]",
      ),
      "patch.yaml": lines(
        "apiVersion: v1",
        "kind: Pod",
        "metadata: {name: web, namespace: shop}",
        "spec:",
        "  containers:",
        "    - name: main",
        "      tty: false # spec.containers.0.tty",
      ),
    },
    (revision, sandbox) =>
      build(graphOf(revision).kustomizationAt("."), new BuildDirectory(graphOf(revision), sandbox), sandbox),
  ));
