import fs from "node:fs";
import { describe, expect, test } from "@jest/globals";
import { serveCharts } from "../../../support/chart-server.js";
import { headlines, lintIn } from "../../../support/cli.js";
import { chartIn, deployedUnits, lintChange, lintFiles, scaledAt } from "../../../support/deployers.js";
import { lines } from "../../../support/manifests.js";
import { claim, planOfChange } from "../../../support/plan.js";
import { withOnly } from "../../../support/render.js";
import { CLEAN_ENV, createFolder } from "../../../support/repo.js";
import { toolPath } from "../../../support/tools.js";

const CHART = chartIn("web");
const SCALED = scaledAt("web/templates/web.yaml");

/** The release's name is on line 4, and its first further line is line 6. */
function helmfile(...rest: string[]): string {
  return lines(
    "environments: {staging: {}, production: {}}",
    "---",
    "releases:",
    "  - name: web",
    "    chart: ./web",
    ...rest,
  );
}

const BY_ENVIRONMENT = {
  ...CHART,
  "helmfile.yaml": helmfile("    values: ['values/{{ .Environment.Name }}.yaml.gotmpl']"),
  "values/staging.yaml.gotmpl": "replicaCount: 1\n",
  "values/production.yaml.gotmpl": "{{- if true }}\n\n{{- end }}\nautoscaling: true\nreplicaCount: {{ add 1 2 }}\n",
};

const flagged = (report) => headlines(report).filter((headline) => !headline.includes(" notice "));
const gapsOf = ({ coverage }) =>
  coverage.flatMap(({ file, status, lines }) =>
    /partial|unchecked/.test(status) ? `${file} ${status} ${lines ?? ""}` : [],
  );

test("a finding leads to the line of a values template, and names the helmfile and the environment", async () => {
  const report = await lintFiles(BY_ENVIRONMENT);
  expect(headlines(report)).toEqual([SCALED]);
  expect(report.findings[0].related).toContainEqual(
    expect.objectContaining({ file: "values/production.yaml.gotmpl", line: 5 }),
  );
  expect(report.findings[0].message).toContain("`web` in the environment `production` (`helmfile.yaml:4`)");
  expect(report.coverage).toEqual([]);
});

test.each([
  ["helmDefaults: {forceConflicts: true}", "kubectl-ssa-force"],
  ["helmDefaults: {force: yes}", "replace"],
  ["helmDefaults: {syncArgs: ['--timeout 5m --server-side=false']}", "helm3"],
  ["helmBinary: /usr/bin/helm3", "helm3"],
  ["helmDefaults: {wait: true}", "helm4"],
])("`%s` makes the applier %s", async (setting, applier) => {
  const report = await lintFiles({ ...CHART, "helmfile.yaml": `${setting}\nreleases: [{name: web, chart: ./web}]\n` });
  expect(report.units().map((unit) => unit.applier)).toEqual([applier]);
});

test("`force` is an error where the repository pins Helm 4, and makes no noise under Helm 3", async () => {
  const files = { ...CHART, "helmfile.yaml": helmfile("    force: true") };
  const pinned = (version: string) => lintFiles({ ...files, ".tool-versions": `helm ${version}\n` });
  expect(headlines(await pinned("4.2.0"))).toEqual(["helmfile.yaml:6 error refused-flags"]);
  expect(headlines(await pinned("3.19.0"))).toEqual([]);
});

test("a helmfile of before version 1 is a template, and sees the values that it declares itself", async () => {
  const text = lines(
    "environments: {default: {values: [{scales: true}]}}",
    "releases:",
    "  - {name: web, chart: ./web, values: [{autoscaling: {{ .Values.scales }}}]}",
  );
  expect(headlines(await lintFiles({ ...CHART, "helmfile.yaml": text.replaceAll("\n", "\r\n") }))).toEqual([SCALED]);
});

test.each(["examples/helmfile.yaml", "e2e/helmfile.yaml"])(
  "%s does not decide how the chart is judged",
  async (path) => {
    const report = await lintFiles({
      ...CHART,
      "web/values.yaml": "replicaCount: 2\nautoscaling: true\n",
      [path]: "releases: [{name: web, chart: ../web, values: [{autoscaling: false}]}]\n",
    });
    expect(headlines(report)).toEqual([SCALED]);
  },
);

test("a patch in a file is applied to the release, and is no manifest of its own", async () => {
  const report = await lintFiles({
    ...CHART,
    "helmfile.yaml": helmfile("    values: [{autoscaling: true}]", "    strategicMergePatches: [patch.yaml]"),
    "patch.yaml": "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: null}\n",
  });
  expect([headlines(report), report.units().length]).toEqual([[], 1]);
});

test("a release of one environment is no duplicate of another environment's", async () => {
  const twin = "  - {name: twin, chart: ./web, values: [{replicaCount: 9}]}";
  expect(flagged(await lintFiles({ ...BY_ENVIRONMENT, "values/production.yaml.gotmpl": "replicaCount: 5\n" }))).toEqual(
    [],
  );
  expect(flagged(await lintFiles({ ...CHART, "helmfile.yaml": helmfile(twin) })).join()).toContain(
    "object-declared-twice",
  );
});

describe("what only a run of helmfile knows", () => {
  const withValues = (text: string) => ({
    ...CHART,
    "helmfile.yaml": helmfile("    values: [values.yaml.gotmpl]"),
    "values.yaml.gotmpl": `# Values\n${text}\n`,
  });

  test.each([
    'autoscaling: {{ env "SCALES" }}',
    'autoscaling: {{ env "SCALES" | default "" | empty }}',
    'autoscaling: {{ requiredEnv "SCALES" | eq "yes" | not }}',
    'autoscaling: {{ exec "true" (list) }}',
    'autoscaling: {{ readFile "/etc/hostname" }}',
    'autoscaling: {{ readFile "../outside" }}',
    "autoscaling: {{ .Values.absent.key }}",
    "autoscaling: {{ empty .Namespace }}",
    "autoscaling: {{ empty .Release.Namespace }}",
    "{{ if eq (index .Values.absent 0) true }}autoscaling: true{{ end }}",
    "autoscaling: ref+vault://shop#/scales",
    '{{ if ne (env "SCALES") "no" }}autoscaling: true{{ end }}',
    '{{ range splitList "," (env "LIST") }}autoscaling: true{{ end }}',
    'replicaCount: {{ requiredEnv "COUNT" }}',
  ])("`%s` is a gap on its line, and gives no finding", async (text) => {
    const report = await lintFiles(withValues(text));
    expect(flagged(report)).toEqual([]);
    expect(gapsOf(report)).toContain("values.yaml.gotmpl partial 2,2");
  });

  test.each(['{{ exec "cat" (list "more.yaml") }}', "a: {{ noSuchFunction 1 }}", "a: {{ div 1 0 }}"])(
    "`%s` leaves the values unknown, so the chart is checked on its own",
    async (text) => {
      const report = await lintFiles(withValues(text));
      expect(deployedUnits(report)).toEqual([]);
      expect(gapsOf(report)).toEqual(["helmfile.yaml partial ", "values.yaml.gotmpl partial 2,2"]);
    },
  );

  test("the rest of the release is checked, and no variable of this process is read", async () => {
    const files = withValues('autoscaling: true\ntag: {{ env "HOME" }}\nreplicaCount: {{ requiredEnv "TOKEN" | int }}');
    const report = await lintFiles(files, { env: { ...CLEAN_ENV, TOKEN: "86753" } });
    expect(flagged(report)).toEqual([SCALED]);
    expect(gapsOf(report)).toEqual(["values.yaml.gotmpl partial 3,4"]);
    expect(JSON.stringify(report)).not.toContain("86753");
  });

  test("a file of secrets overrides the values whose keys it has", async () => {
    const report = await lintFiles({
      ...CHART,
      "helmfile.yaml": helmfile("    values: [{autoscaling: true}]", "    secrets: [secrets.yaml]"),
      "secrets.yaml": "autoscaling: ENC[AES256_GCM,data:abc,type:bool]\nsops: {version: 3.9.0}\n",
    });
    expect([flagged(report), gapsOf(report)]).toEqual([[], ["helmfile.yaml partial 7,7"]]);
  });

  test("a post-renderer lowers errors to warnings", async () => {
    const text = helmfile("    values: [{autoscaling: true}]", "    postRenderer: ./edit.sh");
    const report = await lintFiles({ ...CHART, "helmfile.yaml": text });
    expect(flagged(report)).toEqual([scaledAt("web/templates/web.yaml", "warning")]);
  });

  test("a change to a file that a broken helmfile names is not passed", async () => {
    const report = await lintChange(
      { "helmfile.yaml.gotmpl": "bases: [absent.yaml]\nreleases:\n- values: ['env/{{ .Environment.Name }}.yaml']\n" },
      { "env/production.yaml": "a: 1\n", "other.yaml": "a: 1\n" },
    );
    expect(gapsOf(report)).toEqual(["env/production.yaml partial "]);
  });

  const DOUBLING = Array.from(
    { length: 40 },
    (_, at) => `  t${at + 1}: {inherit: [{template: t${at}}, {template: t${at}}]}`,
  );

  test.each([
    ["inherits more than", helmfile("    inherit: [{template: t40}]", "templates:", "  t0: {wait: true}", ...DOUBLING)],
    ["calls inside each other", helmfile(`    version: {{ ${"(".repeat(20_000)}1${")".repeat(20_000)} }}`)],
  ])("a helmfile that would not end is refused with `%s`", async (reason, text) => {
    const report = await lintFiles({ ...CHART, "helmfile.yaml.gotmpl": text });
    expect(report.coverage[0].reason).toContain(reason);
  });

  test("a helmfile that nests itself is refused", async () => {
    const report = await lintFiles({ "helmfile.yaml": "helmfiles: [helmfile.yaml, helmfile.yaml]\n" });
    expect(report.coverage[0].reason).toContain("or itself");
  });
});

describe("a change", () => {
  const STORED = { ...CHART, "web/templates/data.yaml": claim("data"), "helmfile.yaml": helmfile() };
  const OTHER = "releases: [{name: other, chart: ./web, installed: false}]\n";

  test("to a file that a template reads selects the release", async () => {
    const base = {
      ...BY_ENVIRONMENT,
      "values/production.yaml.gotmpl": 'autoscaling: {{ readFile "scales.txt" }}',
      "values/scales.txt": "false",
    };
    const report = await lintChange(base, { "values/scales.txt": "true" });
    expect([headlines(report), report.coverage]).toEqual([
      [SCALED],
      [{ file: "values/scales.txt", status: "checked" }],
    ]);
  });

  test("of one environment's values updates that environment alone", async () => {
    const base = { ...BY_ENVIRONMENT, "values/production.yaml.gotmpl": "replicaCount: 1\n" };
    const { report } = await planOfChange(base, { "values/production.yaml.gotmpl": "replicaCount: 4\n" });
    expect(report.plan).toEqual([expect.objectContaining({ action: "update", clusters: ["production"] })]);
  });

  test("to `installed: false` uninstalls the release", async () => {
    const { steps, report } = await planOfChange(STORED, { "helmfile.yaml": helmfile("    installed: false") });
    expect(steps).toEqual(["delete Deployment/web", "delete PersistentVolumeClaim/data"]);
    expect(flagged(report).filter((headline) => headline.includes("data-loss"))).toEqual([
      "helmfile.yaml:6 error data-loss",
    ]);
  });

  test.each([
    ["takes a release off the list", `environments: {staging: {}, production: {}}\n---\n${OTHER}`],
    ["switches its condition off", helmfile("    condition: web.enabled", "values: [{web: {enabled: false}}]")],
    ["deletes the helmfile", null],
  ])("that %s leaves it live", async (_, text) => {
    const { steps } = await planOfChange(STORED, { "helmfile.yaml": text });
    expect(steps).toEqual(["orphan Deployment/web", "orphan PersistentVolumeClaim/data"]);
  });

  test("that renames a release warns that Helm will not take over its objects", async () => {
    const { findings } = await planOfChange(STORED, { "helmfile.yaml": helmfile().replace("name: web", "name: site") });
    expect(findings).toEqual(["warning helm-ownership PersistentVolumeClaim/data helmfile.yaml"]);
  });

  test("that uninstalls a chart which may not be fetched is not passed", async () => {
    const remote = (rest = "") => ({
      "helmfile.yaml": `releases:\n- name: db\n  chart: oci://example.com/db\n${rest}`,
    });
    expect(gapsOf(await lintChange(remote(), remote("  installed: false\n")))).toEqual(["helmfile.yaml partial "]);
  });

  test("that writes down a value which was not known changes no immutable field, and deletes nothing", async () => {
    const files = (name: string) => ({ "values.yaml.gotmpl": `name: ${name}\n` });
    const base = {
      ...CHART,
      "web/templates/data.yaml": claim("data", {}, { storageClassName: "NAME" }).replace(
        "storageClassName: NAME",
        "{{ with .Values.name }}storageClassName: {{ . }}{{ end }}",
      ),
      "web/templates/more.yaml": claim("NAME").replace("NAME", "{{ .Values.name }}"),
      "helmfile.yaml": helmfile("    values: [values.yaml.gotmpl]"),
    };
    const [known, unknown] = [files("fast"), files('{{ requiredEnv "NAME" }}')];
    expect(flagged(await lintChange({ ...base, ...unknown }, known))).toEqual([]);
    expect(flagged(await lintChange({ ...base, ...known }, unknown))).toEqual([]);
    expect(flagged(await lintChange({ ...base, ...unknown }, files('{{ env "OTHER" }}')))).toEqual([]);
    expect(flagged(await lintChange({ ...base, ...known }, files("slow")))).toHaveLength(2);
  });

  test.each([
    ["a values file", "    values: [more.yaml]", { "more.yaml": null }, ["helmfile.yaml:6 warning render-failed"]],
    ["a base", "bases: [more.yaml]", { "more.yaml": null }, ["helmfile.yaml:6 warning render-failed"]],
    ["an optional file", "    values: [more.yaml]\n    missingFileHandler: Warn", { "more.yaml": null }, []],
    [
      "the chart",
      "",
      Object.fromEntries(Object.keys(CHART).map((path) => [path, null])),
      ["helmfile.yaml:5 warning render-failed"],
    ],
  ])("that removes %s", async (_, line, change, expected) => {
    const report = await lintChange({ ...CHART, "helmfile.yaml": helmfile(line), "more.yaml": "{}\n" }, change);
    expect(headlines(report)).toEqual(expected);
  });

  test("that makes the helmfile unreadable removes nothing", async () => {
    const { steps, report } = await planOfChange(STORED, { "helmfile.yaml": helmfile("bases: [absent.yaml]") });
    expect([steps, gapsOf(report)]).toEqual([[], ["helmfile.yaml partial 6,6"]]);
  });
});

test("`--allow-remote base` fetches from the base's repositories, and from no new one", async () => {
  const server = await serveCharts({ "1.9.0": CHART, "1.10.0": { ...CHART, "web/values.yaml": "autoscaling: true" } });
  const files = (folder: string, version: string) => ({
    "helmfile.yaml": lines(
      `repositories: [{name: shop, url: "http://${server.host}/${folder}"}]`,
      "releases:",
      `  - {name: web, chart: shop/web, version: ${version}, values: [{replicaCount: 2}]}`,
    ),
  });
  try {
    const refused = await lintChange(files("older", "1.9"), files("charts", "1.10"), { allowRemote: ["base"] });
    expect([gapsOf(refused), server.requests.join()]).toEqual([
      ["helmfile.yaml unchecked "],
      expect.not.stringContaining("/charts"),
    ]);
    const bumped = await lintChange(files("charts", "1.9"), files("charts", "1.10"), { allowRemote: ["base"] });
    expect(headlines(bumped)).toEqual(["helmfile.yaml:3 error autoscaled-replicas"]);
  } finally {
    server.close();
  }
});

test("a large helmfile is evaluated by a few runs of Helm, whichever version", async () => {
  const releases = Array.from(
    { length: 60 },
    (_, index) => `  - {name: r${index}, chart: 'oci://example.com/{{ .Release.Name }}', values: [v.yaml.gotmpl]}`,
  );
  const folder = createFolder({
    "helmfile.yaml": lines("environments: {a: {}, b: {}, c: {}}", "---", "releases:", ...releases),
    "v.yaml.gotmpl": '{{ (readFile "shared.yaml" | fromYaml).name }}: {{ .Release.Name }}',
    "shared.yaml": "name: shared",
  });
  const env = withOnly({});
  const script = `#!/bin/sh\necho >> '${folder.path("runs")}'\nexec '${toolPath("helm3")}' "$@"\n`;
  fs.writeFileSync(`${env.PATH}/helm`, script, { mode: 0o755 });
  const report = await lintIn(folder, { env });
  expect(report.findings.map(({ message }) => message)).toEqual([expect.stringContaining("oci://example.com/r0")]);
  expect(folder.read("runs").length).toBeLessThanOrEqual(5);
});
