// helmfile itself is the judge: for each environment, `helmfile template` must print the objects that are checked.
import { execFileSync } from "node:child_process";
import { expect, test } from "@jest/globals";
import { parseAllDocuments } from "yaml";
import { renderRepository } from "../../../../src/lint.js";
import { lines } from "../../../support/manifests.js";
import { chartYaml, under } from "../../../support/render.js";
import { CLEAN_ENV, createFolder } from "../../../support/repo.js";

/** Prints all that a release gives its chart. `kinds` tells an integer from a float. */
const ECHO = under("echo", {
  "Chart.yaml": chartYaml("echo"),
  "values.yaml": "kept: chart\nlist: [chart]\n",
  "templates/echo.yaml": lines(
    "apiVersion: v1",
    "kind: ConfigMap",
    "metadata: {name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }}}",
    "data:",
    "  values: {{ toJson .Values | quote }}",
    '  kinds: "{{ range .Values }}{{ kindOf . }} {{ end }}"',
    '  api: "{{ .Capabilities.APIVersions.Has (printf "example.com/%s" "v1") }}"',
  ),
});

const settings = (name) => lines("apiVersion: v1", "kind: ConfigMap", `metadata: {name: ${name}}`, "data: {a: b}");

const FIXTURES = {
  "layers of values": {
    environments: ["default", "production"],
    files: {
      "helmfile.yaml.gotmpl": lines(
        "values:",
        "  - {size: 1, big: 12000000, nested: {a: state, b: state}, ports: [1, 2], word: on}",
        "environments:",
        "  default: {}",
        "  production:",
        "    kubeContext: live",
        "    missingFileHandler: Warn",
        "    values: [env/production/*.yaml, env/more.yaml.gotmpl, env/absent.yaml, {ports: [null, 3], word: null}]",
        "---",
        "apiVersions: [example.com/v1]",
        "releases:",
        "  - name: web",
        "    namespace: shop-{{ .Environment.Name }}",
        "    chart: ./echo",
        "    missingFileHandler: Info",
        "    values:",
        "      - values/common.yaml",
        "      - values/{{ .Environment.Name }}.y*ml",
        "      - values/web.yaml.gotmpl",
        "      - {inline: no, mode: 0644, kept: null, literal: '{{`{{ .Values.x }}`}}'}",
        "    set:",
        "      - {name: count, value: {{ .Values.size }}}",
        "      - {name: version, value: 1.10}",
        "      - {name: 'list[1]', value: 'a,b{c}'}",
        "      - {name: notes\\.txt, file: values/notes.txt}",
        "      - {name: many, values: [1, two, true]}",
        "      - {name: empty, value: ''}",
        "    setString:",
        "      - {name: text, value: 007}",
        "      - {name: flag, value: true}",
      ),
      "env/production/1.yaml": "size: 3\nnested: {a: first}\n",
      "env/production/2.yaml": "nested: {a: second}\n",
      "env/more.yaml.gotmpl": "nested: {b: {{ .Environment.Name | upper }}}\n",
      "values/common.yaml": "\ufeffswitch: on\r\nlist: [common]\r\n",
      "values/production.yaml": "list: [production]\n",
      "values/notes.txt": "one, two\n",
      "values/web.yaml.gotmpl": lines(
        "big: {{ .Values.big }}",
        "isThree: {{ eq .Values.size 3 }}",
        "state: {{ .StateValues | toJson }}",
        "own: {{ .Environment.Values | toJson }}",
        "release: {{ .Release.Name }} {{ .Release.Namespace }} {{ .Release.Chart }} {{ .Environment.KubeContext }}",
      ),
    },
  },
  functions: {
    environments: ["default"],
    files: {
      "helmfile.yaml": lines(
        "values: [values/state.yaml]",
        "---",
        "releases: [{name: web, chart: '{{ readFile \"chart.txt\" }}', labels: {tier: front}, values: [values/all.yaml.gotmpl]}]",
      ),
      "chart.txt": "echo\n",
      "values/state.yaml": "{a: {b: [x, y], none: null}, off: false, text: 'size {{ .Values.size }}', size: 2}",
      "values/_helpers.tpl": 'ignored\n{{- define "greet" -}}\nhello {{ . }}{{ $ }}\n{{- end }}\n',
      "values/data/one.yaml": "spec: {count: 5000000, items: [a]}\n---\nspec: second\n",
      "values/data/two.txt": "{{ .Release.Labels.tier }}",
      "values/all.yaml.gotmpl": lines(
        "{{/* a comment with }} in it */}}",
        '{{- define "pair" }}{{ .key }}: {{ .value | quote }}{{ end }}',
        '{{ $data := readFile "data/one.yaml" | fromYaml -}}',
        'got: [{{ get "a.b" .Values | first }}, {{ .Values | get "a.c.d" "fallback" }}, {{ get "off" true .Values }}]',
        'nil: {{ .Values | getOrNil "a.none.deeper" | default "none" }}',
        'sprig: {{ sprigGet .Values "size" }}',
        'env: [{{ env "SSA_LINT_UNSET" | default "one" }}, {{ default 2 (env "SSA_LINT_UNSET") }}]',
        'namespace: {{ .Namespace | default "three" }}',
        "count: {{ $data.spec.count }}",
        'keys: {{ readFile "data/one.yaml" | fromYaml | keys | toJson }}',
        "changed:",
        '{{ $data | setValueAtPath "spec.count" 1 | toYaml | indent 2 }}',
        'tpl: [{{ tpl (readFile "data/two.txt") . }}, {{ tpl .Values.text $ }}]',
        'files: {{ list (isFile "data/one.yaml") (isFile "data") (isDir "data") (readDir "data") | toJson }}',
        'entries: [{{ range readDirEntries "." }}{{ if .IsDir }}{{ .Name }}{{ end }}{{ end }}]',
        'greeting: {{ include "greet" "you" }}',
        '{{ template "pair" dict "key" "named" "value" (required "a size" .Values.size) }}',
        'part: {{ (split "-" "a-b")._1 }}',
        "{{- $total := 0 }}",
        "{{- range $index, $item := .Values.a.b }}",
        "{{- if eq $index 5 }}{{ break }}{{ else if eq $item `y` }}{{ $total = add $total",
        "   10 }}{{ else }}{{ $total = add1 $total }}{{ end }}",
        "item{{ $index }}: {{ $.Release.Name }}-{{ . }}",
        "{{- end }}",
        "total: {{ $total }}",
        "{{ with .Values.a.none }}never: 1{{ else }}otherwise: -1.5{{ end }}",
      ),
    },
  },
  "bases, templates and anchors": {
    environments: ["staging", "production"],
    files: {
      "helmfile.yaml.gotmpl": lines(
        "bases: [shared/environments.yaml]",
        "---",
        "bases: [shared/templates.yaml, shared/more.yaml.gotmpl]",
        "commonLabels: {team: shop}",
        "templates:",
        "  anchored: &anchored",
        "    chart: ./echo",
        "    namespace: anchored",
        "    values: ['config/{{`{{ .Release.Name }}`}}.yaml']",
        "releases:",
        "  - <<: *anchored",
        "    name: api",
        "  - name: web",
        "    namespace: own",
        "    inherit: [{template: sized}]",
        "    values: [{order: own}]",
        "  - name: bare",
        "    inherit: [{template: sized, except: [values, setTemplate]}]",
        "  - {name: optional, chart: ./echo, condition: optional.enabled}",
        "  - {name: gone, chart: ./echo, installed: {{ .Values.optional.enabled }}}",
        "  - {name: late, chart: ./echo, installedTemplate: '{{`{{ not .Values.optional.enabled }}`}}'}",
      ),
      "shared/environments.yaml": lines(
        "environments:",
        "  staging: {values: [{optional: {enabled: true}}]}",
        "  production: {values: [config/production.yaml]}",
      ),
      "shared/templates.yaml": lines(
        "templates:",
        "  common: {chart: ./echo, namespace: 'for-{{ .Release.Name }}', values: [{order: common, common: 1}]}",
        "  sized:",
        "    inherit: [{template: common}]",
        "    valuesTemplate: [{order: first, at: '{{ .Release.Namespace }}', team: '{{ .Release.Labels.team }}'}]",
        "    setTemplate: [{name: '{{ .Release.Name }}.size', value: '{{ len .Environment.Name }}'}]",
      ),
      "shared/more.yaml.gotmpl": "releases: [{name: based-{{ .Environment.Name }}, chart: ./echo}]\n",
      "config/production.yaml": "optional: {enabled: false}\n",
      "config/api.yaml": "from: api\n",
    },
  },
  "nested helmfiles": {
    environments: ["default", "production"],
    files: {
      "helmfile.d/10-apps.yaml": lines(
        "environments: {default: {}, production: {}}",
        "---",
        "helmfiles:",
        "  - ../apps/*/helmfile.yaml*",
        "  - {path: ../given/helmfile.yaml.gotmpl, selectors: ['tier=front,name!=c'], values: [../given/size.yaml]}",
      ),
      "helmfile.d/20-forced.yaml":
        "releases: [{name: replaced, chart: ../echo}]\n---\nnamespace: forced\nreleases: [{name: last, namespace: own, chart: ../echo}]\n",
      "apps/one/helmfile.yaml": "releases: [{name: only-default, chart: ../../echo}]\n",
      "apps/two/helmfile.yaml.gotmpl": lines(
        "environments: {production: {values: [{size: 9}]}}",
        "---",
        'releases: [{name: two, chart: ../../echo, values: [{size: {{ get "size" 1 .Values }}}]}]',
      ),
      "given/size.yaml": "size: 4\n",
      "given/helmfile.yaml.gotmpl": lines(
        "values: [{size: 1}]",
        "---",
        "releases:",
        '{{- range list "a" "b" "c" }}',
        "  - name: {{ . }}",
        "    chart: ../echo",
        '    labels: {tier: {{ eq . "b" | ternary "back" "front" }}}',
        "    values: [{size: {{ $.Values.size }}}]",
        "{{- end }}",
      ),
    },
  },
  "an environment of any name": {
    environments: ["blue", "green"],
    files: {
      "helmfile.yaml.gotmpl": lines(
        "environments:",
        "  {{ .Environment.Name }}:",
        "    values: ['clusters/{{ .Environment.Name }}/values.yaml']",
        "---",
        "releases: [{name: {{ .Values.name }}, chart: ./echo}]",
      ),
      "clusters/blue/values.yaml": "name: one\n",
      "clusters/green/values.yaml": "name: two\n",
    },
  },
  "environment values that only fill gaps": {
    environments: ["default"],
    files: {
      "helmfile.yaml.gotmpl": lines(
        "environments:",
        "  default: {mergeStrategy: fallback, values: [own.yaml, shared.yaml.gotmpl, {last: 1, size: 3}]}",
        "---",
        "releases: [{name: web, chart: ./echo, values: [{{ toJson .Values }}]}]",
      ),
      "own.yaml": "size: 1\nnested: {a: own}\nlist: [own]\nempty: ''\nswitch: false\n",
      "shared.yaml.gotmpl":
        "size: 2\nnested: {a: shared, b: shared}\nlist: [a, b]\nempty: full\nswitch: true\nseen: {{ .Values.size }}\n",
    },
  },
  "a command line": {
    environments: ["live"],
    flags:
      "--file deploy/stack.yaml.gotmpl --state-values-file given.yaml --state-values-set size=4,nested.on=true --state-values-set-string text=7",
    commandFlags: "--set count=3,kept=flag",
    files: {
      "deploy/stack.yaml.gotmpl": lines(
        "environments: {live: {values: [{size: 1, file: own, nested: {own: 1}}]}}",
        "---",
        "helmfiles: [inner.yaml.gotmpl]",
        "releases:",
        "  - {name: web, chart: ../echo, values: [{{ toJson .Values }}], set: [{name: count, value: 2}]}",
      ),
      "deploy/inner.yaml.gotmpl":
        "environments: {live: {}}\n---\nreleases: [{name: inner, chart: ../echo, values: [{{ toJson .Values }}]}]\n",
      "deploy/given.yaml": "file: given\nsize: 2\n",
    },
  },
  "folders and patches": {
    environments: ["default"],
    files: {
      "helmfile.yaml": lines(
        "releases:",
        "  - {name: files, chart: ./files}",
        "  - {name: built, namespace: shop, chart: ./built, values: [{namePrefix: outer-}]}",
        "  - name: patched",
        "    namespace: shop",
        "    chart: ./echo",
        "    strategicMergePatches:",
        "      - {apiVersion: v1, kind: ConfigMap, metadata: {name: patched, namespace: shop}, data: {api: null}}",
        "    jsonPatches:",
        "      - target: {version: v1, kind: ConfigMap, name: patched}",
        "        patch: [{op: add, path: /data/added, value: here}]",
      ),
      "files/one.yaml": settings("one"),
      "files/below/two.yaml": settings("two"),
      "built/kustomization.yaml": "namePrefix: inner-\nresources: [three.yaml]\n",
      "built/three.yaml": settings("three"),
    },
  },
};

const byName = (objects) => objects.toSorted((a, b) => a.metadata.name.localeCompare(b.metadata.name));

test.each(Object.entries(FIXTURES))("%s", async (_, { environments, files, flags = "", commandFlags = "" }) => {
  const script = flags ? { "deploy.sh": `helmfile ${flags} sync ${commandFlags}\n` } : {};
  const { root } = createFolder({ ...ECHO, ...files, ...script });
  const { units, notChecked } = await renderRepository({ cwd: root, env: CLEAN_ENV, paths: ["."] });
  expect(notChecked.map(({ reason }) => reason)).toEqual([]);

  // A key is the declaring file, the environment, and then the release.
  const deployed = units
    .flatMap((unit) => unit.objectsInScope())
    .flatMap(({ body, applySettings: { keys = [] } }) => keys.map((key) => ({ body, environment: key.split(" ")[1] })));
  expect(new Set(deployed.map(({ environment }) => environment))).toEqual(new Set(environments));

  for (const environment of environments) {
    // In parallel, the files of a helmfile.d race for the working directory.
    const line = `--quiet --sequential-helmfiles ${flags} --environment ${environment} template --skip-deps ${commandFlags}`;
    const args = line.trim().split(/ +/);
    const printed = execFileSync("helmfile", args, { cwd: root, env: CLEAN_ENV, encoding: "utf8", stdio: "pipe" });
    const expected = parseAllDocuments(printed).flatMap((document) => document.toJS() ?? []);
    const actual = deployed.filter((each) => each.environment === environment).map(({ body }) => body);
    expect(byName(actual)).toEqual(byName(expected));
  }
});
