// Charts, kustomizations and deployers that fail with a secret value in reach of the error message.
import type { Files } from "./repo.js";

export const MARKER = "quokka-Zanzibar-7391";
const ENCODED = Buffer.from(MARKER).toString("base64");

/** The parts of the marker, and each way in which a program or a template below spells them. */
export function tracesIn(text: string): string[] {
  const traces = [
    /quok|zanzi|okka|7391|qu0kk/gi,
    new RegExp(ENCODED.slice(0, 6), "g"),
    /OF2W62|71756f6b/gi,
    /113\D{1,2}117\D{1,2}111|0x71, 0x75/g,
    /qxokka|8675309|8\.675309/g,
  ];
  return traces.flatMap((trace) =>
    Array.from(text.matchAll(trace), ({ index }) => text.slice(Math.max(0, index - 100), index + 40)),
  );
}

export interface Broken {
  readonly files: Files;
  /** What the message must still say. */
  readonly says: RegExp;
}

const SECRET = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n";
const CHART = "apiVersion: v2\nname: demo\nversion: 1.0.0\n";

function chart(value: string, says: RegExp, values = `word: ${MARKER}`, more: Files = {}): Broken {
  const template = `${SECRET}stringData:\n  word: ${value}\n`;
  return { says, files: { "Chart.yaml": CHART, "values.yaml": values, "templates/db.yaml": template, ...more } };
}

function schema(rule: object, says: RegExp, values?: string): Broken {
  const file = JSON.stringify({ properties: { word: rule } });
  return chart("{{ .Values.word | quote }}", says, values, { "values.schema.json": file });
}

const PRINT = "{{ .Values.word }}";
const fails = (pipeline: string): Broken =>
  chart(`{{ fail (printf "the word %v is too weak" (${pipeline})) }}`, /db\.yaml:6.*the word \S*…\S* is too weak/);

export const CHARTS: Record<string, Broken> = {
  "alias-in-values": chart(PRINT, /unknown anchor.*values\.yaml:1/, `word: *${MARKER}`),
  "tag-in-values": chart(PRINT, /cannot decode !!str … as a !!int/, `word: !!int ${MARKER}`),
  "map-key-in-values": chart(PRINT, /values\.yaml.*map key/, `word: {{ ${MARKER} }}`),
  "null-key-in-values": chart(PRINT, /values\.yaml.*map key/, `word: {~: ${MARKER}}`),
  "text-as-values": chart(PRINT, /cannot unmarshal string/, MARKER),
  "alias-in-output": chart(PRINT, /db\.yaml.*unknown anchor/, `word: '*${MARKER}'`),
  "tag-in-output": chart(PRINT, /db\.yaml.*cannot decode/, `word: '!!float ${MARKER}'`),
  "map-key-in-output": chart(PRINT, /db\.yaml.*map key/, `word: '{{${MARKER}}}'`),
  "alias-in-template": chart(`*${MARKER}`, /db\.yaml.*unknown anchor/, ""),
  "literal-in-template": chart(`{{ repeat "${MARKER}" "x" }}`, /db\.yaml:6.*expected integer/, ""),
  "literal-in-helper": chart('{{ include "word" . }}', /nil pointer/, "a: {}", {
    "templates/_word.tpl": `{{ define "word" }}{{ default "${MARKER}" .Values.a.b.c }}{{ end }}`,
  }),
  fail: fails(".Values.word"),
  "fail-quoted": fails(".Values.word | quote"),
  "fail-base64": fails(".Values.word | b64enc"),
  "fail-base32": fails(".Values.word | b32enc"),
  "fail-hex": fails('printf "%x" .Values.word'),
  "fail-upper": fails(".Values.word | upper"),
  "fail-cut": fails(".Values.word | trunc 4"),
  "fail-replaced": fails('.Values.word | replace "u" "x" | trunc 6'),
  "fail-map": fails(".Values"),
  "fail-json": fails(".Values | toJson"),
  "fail-file": chart('{{ fail (.Files.Get "key.txt") }}', /db\.yaml:6/, "", { "key.txt": MARKER }),
  "fail-bytes": chart('{{ fail (printf "%v" (.Files.GetBytes "key.txt")) }}', /db\.yaml:6/, "", { "key.txt": MARKER }),
  "fail-lines": chart("{{ fail .Values.word }}", /db\.yaml:6/, `word: "zanzibar\\nError: quokka\\n7391"`),
  "fail-number": chart('{{ fail (printf "bad pin %v" .Values.word) }}', /bad pin …/, "word: 8675309"),
  required: chart('{{ required (printf "%s needs a user" .Values.word) .Values.user }}', /… needs a user/),
  range: chart("{{ range .Values.word }}x{{ end }}", /range can't iterate over …/),
  "range-base64": chart("{{ range .Values.word | b64enc }}x{{ end }}", /range can't iterate over …/),
  "range-words": chart("{{ range .Values.word }}x{{ end }}", /iterate over …/, "word: quokka of zanzibar"),
  tpl: chart("{{ tpl .Values.word . }}", /db\.yaml:6/, `word: "a{{${MARKER}"`),
  "tpl-field": chart(
    "{{ tpl .Values.word . }}",
    /<\.Values\.a\.b>: nil pointer/,
    `word: "${MARKER} {{ .Values.a.b }}"`,
  ),
  include: chart("{{ include .Values.word . }}", /no template/),
  semver: chart('{{ semverCompare .Values.word "1.0.0" }}', /semverCompare.*improper constraint/),
  regexp: chart('{{ mustRegexMatch .Values.word "x" }}', /missing closing/, `word: "(${MARKER}"`),
  date: chart('{{ mustToDate "2006-01-02" .Values.word }}', /parsing time/),
  url: chart("{{ urlParse .Values.word }}", /unable to parse url/, `word: "https://me:${MARKER}@db:port/"`),
  compare: chart("{{ eq .Values .Values }}", /non-comparable type/),
  pattern: schema({ pattern: "^[a-z]+$" }, /word.*not match pattern '\^\[a-z\]\+\$'/),
  format: schema({ format: "ipv4", enum: ["on", "off"] }, /word.*must be one of/),
  minimum: schema({ maximum: 10 }, /word/, "word: 8675309"),
  subchart: chart(PRINT, /type mismatch on sub/, `sub: ${MARKER}`, {
    "charts/sub/Chart.yaml": CHART.replace("demo", "sub"),
  }),
};

function kustomization(text: string, says: RegExp, more: Files = {}): Broken {
  return { says, files: { "kustomization.yaml": text, ...more } };
}

const resource = (text: string, says: RegExp): Broken =>
  kustomization("resources: [db.yaml]", says, { "db.yaml": text });
const generator = (fields: string, says: RegExp, more?: Files): Broken =>
  kustomization(`secretGenerator: [{name: db, ${fields}}]`, says, more);
const envFile = (content: string | Uint8Array, says: RegExp): Broken =>
  generator("envs: [db.env]", says, { "db.env": content });
const patch = (text: string, says: RegExp, target = ""): Broken =>
  kustomization(`resources: [db.yaml]\npatches:\n  - patch: ${JSON.stringify(text)}\n    ${target}`, says, {
    "db.yaml": `${SECRET}data:\n  word: ${ENCODED}\n`,
  });
const TARGET = "target: {name: db}";

export const KUSTOMIZATIONS: Record<string, Broken> = {
  "inline-resource": kustomization(
    `resources:\n- |\n  kind: Secret\n  stringData:\n    dsn: ${MARKER}\n`,
    /kind: Secret/,
  ),
  "misspelt-value": kustomization(
    `resources: [db.yaml]\npatchesStrategicMerge:\n- |\n  - op: add\n    path: /stringData/x\n    val: ${MARKER}\n`,
    /op: add/,
    { "db.yaml": SECRET },
  ),
  "literal-as-key": kustomization(`secretGenerator:\n- name: db\n  dsn=${MARKER}: 1\n`, /unknown field/),
  "multi-line-env": kustomization("secretGenerator: [{name: db, envs: [db.env]}]", /repeats the key/, {
    "db.env": `A="first\n${MARKER}="\nB="first\n${MARKER}="\n`,
  }),
  alias: resource(`${SECRET}stringData:\n  word: *${MARKER}\n`, /unidentified alias/),
  "no-name": resource(`apiVersion: v1\nkind: Secret\nstringData:\n  word: ${MARKER}\n`, /missing metadata\.name/),
  "no-kind": resource(`apiVersion: v1\nmetadata: {name: db}\ndata:\n  word: ${ENCODED}\n`, /missing kind/),
  tag: resource(`${SECRET}stringData:\n  word: !!int ${MARKER}\n`, /cannot decode.*db\.yaml:6/),
  "map-key": resource(`${SECRET}stringData:\n  word: {{${MARKER}}}\n`, /map key/),
  "text-as-resource": resource(MARKER, /db\.yaml/),
  "literal-without-key": generator(`literals: [${MARKER}]`, /invalid literal source …, expected key=value/),
  "literal-twice": generator(`literals: [word=${MARKER}, word=${MARKER}]`, /repeats the key .word/),
  "literal-bad-key": generator(`literals: ["=${MARKER}"]`, /invalid literal source/),
  "literal-as-map": generator(`literals: [{word: ${MARKER}}]`, /cannot unmarshal object.*secretGenerator.*literals/),
  "literal-as-file": generator(`files: ["word=${MARKER}"]`, /is not in the repository/),
  "literal-as-env": generator(`envs: ["word=${MARKER}"]`, /is not in the repository/),
  "merge-nothing": generator(`behavior: merge, literals: [word=${MARKER}]`, /db.*does not exist/),
  "env-latin-1": envFile(Buffer.from(`WORD=${MARKER}\xe9\n`, "latin1"), /db\.env.*invalid utf8/),
  "env-utf-16": envFile(Buffer.from(`\ufeffWORD=${MARKER}\n`, "utf16le"), /db\.env.*invalid utf8/),
  "env-twice": envFile(`WORD=a\n${MARKER}\n${MARKER}\n`, /repeats the key/),
  "patch-no-target": patch(`- {op: add, path: /data/word, value: ${MARKER}}`, /must specify a target/),
  "patch-no-path": patch(`- {op: replace, path: /spec/word, value: ${MARKER}}`, /\/spec\/word/, TARGET),
  "patch-test": patch(`- {op: test, path: /data/word, value: ${MARKER}}`, /\/data\/word/, TARGET),
  "patch-no-op": patch(`- {path: /data/word, value: ${MARKER}}`, /Unexpected kind/, TARGET),
  "patch-syntax": patch(`data:\n  word: ${MARKER}\n bad: [`, /unable to parse/, TARGET),
  "patch-no-object": patch(`${SECRET.replace("db", "other")}stringData: {word: ${MARKER}}`, /Secret.*other/),
  "patch-wrong-node": patch(`${SECRET}data: [${MARKER}]`, /wrong node kind/i),
  "patch-as-path": kustomization(`patchesStrategicMerge: ["word: ${MARKER}"]`, /is not in the repository/),
  "patch-outside": kustomization(`patchesStrategicMerge: ["data:\\n  word: ${MARKER}/../../../../x"]`, /lies outside/),
  replacement: kustomization(
    "resources: [db.yaml]\nreplacements: [{source: {name: db, fieldPath: stringData.word, options: {delimiter: '-', index: 9}}, targets: [{select: {name: db}, fieldPaths: [type]}]}]",
    /out of bounds/,
    { "db.yaml": `${SECRET}stringData:\n  word: ${MARKER}\n` },
  ),
  "replacement-path": kustomization(
    "resources: [db.yaml]\nreplacements: [{source: {name: db, fieldPath: stringData.word.deeper}, targets: [{select: {name: db}, fieldPaths: [type]}]}]",
    /wrong node kind/i,
    { "db.yaml": `${SECRET}stringData:\n  word: ${MARKER}\n` },
  ),
  "inline-values": kustomization(`helmCharts: [{name: demo, valuesInline: {word: ${MARKER}}}]`, /iterate over …/, {
    "charts/demo/Chart.yaml": CHART,
    "charts/demo/templates/db.yaml": "{{ with .Values.word }}{{ range . }}{{ end }}{{ end }}",
  }),
};

const FAILING_CHART = CHARTS.fail.files;
const APPLICATION = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: NAME}\nspec:\n";

/** The deployer lies in the folder `name`, beside a chart that fails with its value. */
function deployer(text: string, says: RegExp): Broken {
  const chartFiles = Object.entries({ ...FAILING_CHART, "values.yaml": "" }).map(([path, content]) => [
    `chart/${path}`,
    content,
  ]);
  return { says, files: { "deployer.yaml": text, ...Object.fromEntries(chartFiles) } };
}

function application(name: string, helm: string, says = /the word … is too weak/): Record<string, Broken> {
  const source = `  source: {repoURL: "https://example.com/team/repo", path: ${name}/chart, helm: ${helm}}\n`;
  return { [name]: deployer(APPLICATION.replace("NAME", name) + source, says) };
}

function release(name: string, rest: string, says = /the word … is too weak/): Record<string, Broken> {
  const text = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: ${name}}
spec:
  chart: {spec: {chart: ${name}/chart, sourceRef: {kind: GitRepository, name: flux-system}}}
  ${rest}
`;
  return { [name]: deployer(text, says) };
}

export const DEPLOYERS: Record<string, Broken> = {
  ...application("parameter", `{parameters: [{name: word, value: ${MARKER}}]}`),
  ...application("values-object", `{valuesObject: {word: ${MARKER}}}`),
  ...application("values-text", `{values: "word: ${MARKER}"}`),
  ...application("values-url", `{valueFiles: ["https://me:${MARKER}@127.0.0.1:1/v.yaml"]}`, /127\.0\.0\.1:1\/v\.yaml/),
  ...release("release-values", `values: {word: ${MARKER}}`),
  ...release("release-syntax", `values:\n    word: *${MARKER}`, /does not parse: unidentified alias/),
  substitution: {
    says: /does not parse once its variables are filled in/,
    files: {
      "app/db.yaml": `${SECRET}stringData:\n  word: \${WORD}\n`,
      "deployer.yaml": `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: substitution}
spec:
  path: substitution/app
  sourceRef: {kind: GitRepository, name: flux-system}
  postBuild: {substitute: {WORD: "*${MARKER}"}}
`,
    },
  },
};

const plain = (text: string, says: RegExp): Broken => ({ says, files: { "db.yaml": text } });
const DEPLOYMENT = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n";

/** Here the finding's own line has the value. */
export const LINES: Record<string, Broken> = {
  "plain-tag-handle": plain(`${SECRET}stringData:\n  word: !${MARKER}!x y\n`, /undeclared tag handle/),
  "plain-tag": plain(`${SECRET}stringData:\n  word: !${MARKER}^ y\n`, /tag name/),
  "plain-number": plain(`${SECRET}stringData:\n  word: 8675309\n`, /stringData\.word/),
  "plain-no-space": plain(`${SECRET}word:${MARKER}: 1\n`, /Secret/),
  "plain-variable": plain(
    `${DEPLOYMENT}spec:\n  template:\n    spec:\n      containers:\n        - name: web\n          env:\n            - name: DB_PASSWORD\n              value: 8675309\n`,
    /DB_PASSWORD/,
  ),
  "plain-url": plain(`${DEPLOYMENT}spec: {replica: 1, from: "https://me:${MARKER}@db"}\n`, /replica/),
  "number-in-values": chart(PRINT, /stringData\.word/, "word: 8675309"),
  "number-in-patch": patch("- {op: add, path: /data/pin, value: 8675309}", /data\.pin/, TARGET),
  "values-in-flow-style": chart("x", /replicas/, `web: {count: many, word: ${MARKER}}`, {
    "templates/web.yaml": `${DEPLOYMENT}spec:\n  replicas: {{ .Values.web.count }}\n`,
  }),
  "dependency-url": chart("x", /127\.0\.0\.1/, "", {
    "Chart.yaml": `${CHART}dependencies: [{name: db, version: 1.0.0, repository: "https://me:${MARKER}@127.0.0.1:1"}]`,
  }),
  "base-url": kustomization(`resources: ["https://me:${MARKER}@127.0.0.1:1/team/repo//base"]`, /127\.0\.0\.1/),
};

/** Failures with no secret in them, whose messages must stay whole. */
export const ORDINARY: Record<string, Broken> = {
  "nil-pointer": chart(
    "{{ .Values.db.s3Host }}",
    /db\.yaml:6:\d+:? +(?:executing \S+ )?at <\.Values\.db\.s3Host>: nil pointer evaluating interface \{\}\.s3Host/,
  ),
  message: chart(
    '{{ required "Set db.host, e.g. to pg-0.example.com:5432!" .Values.host }}',
    /Set db\.host, e\.g\. to pg-0\.example\.com:5432!/,
  ),
  "message-in-helper": chart(
    '{{ fail (include "demo.check" .) }}',
    /demo: TLS needs an existing Secret, see --set tls\.name/,
    "",
    {
      "templates/_check.tpl":
        '{{ define "demo.check" }}demo: TLS needs an existing Secret, see --set tls.name{{ end }}',
    },
  ),
  "no-key": chart('{{ index .Values "s3" "eu-1" }}', /at <index \.Values "s3" "eu-1">/),
  "no-function": chart("{{ b64encode .Values.word }}", /function "b64encode" not defined/),
  "no-helper": chart('{{ include "demo.k8sName" . }}', /no template "demo\.k8sName"/),
  indentation: chart("a\n    b: c", /line 7: mapping values are not allowed in this context/),
  "missing-file": kustomization("resources: [web-v2.yaml]", /web-v2\.yaml is not in the repository/),
  "unknown-field": kustomization("resources: [db.yaml]\nnamePrefx2: a", /unknown field "namePrefx2"/, {
    "db.yaml": SECRET,
  }),
  "patch-unmatched": patch(
    "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web-2}}",
    /Deployment\.v1\.apps\/web-2\.\[noNs\]/,
  ),
  twice: kustomization("resources: [db.yaml, db2.yaml]", /already registered id: Secret\.v1\.\[noGrp\]\/db\.\[noNs\]/, {
    "db.yaml": SECRET,
    "db2.yaml": SECRET,
  }),
};

/** Puts each case in a folder of its name. */
export function foldersOf(cases: Record<string, Broken>): Files {
  return Object.fromEntries(
    Object.entries(cases).flatMap(([name, { files }]) =>
      Object.entries(files).map(([path, content]) => [`${name}/${path}`, content]),
    ),
  );
}
