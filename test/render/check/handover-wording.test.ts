// Which advice a line gets, and that it covers every object that the line serves.
import { describe, expect, test } from "@jest/globals";
import { openBody } from "../../../src/github/comment-body.js";
import { lintIn, runCli } from "../../support/cli.js";
import {
  blocksIn,
  chart,
  commandsIn,
  findingsOfChange,
  helmRelease,
  template,
  TEMPLATE,
} from "../../support/handover.js";
import { autoscaler, deployment, joinDocuments } from "../../support/manifests.js";
import { object } from "../../support/objects.js";
import { createFolder } from "../../support/repo.js";

const FILES = chart("replicas: 5");
const DROP = { [TEMPLATE]: template() };

async function helpOfDrop(more, request = {}) {
  const findings = await findingsOfChange({ ...FILES, ...more }, DROP, request);
  expect(findings).toMatchObject([{ rule: "replicas-handover" }]);
  return findings[0].help;
}

describe("for a chart", () => {
  const application = (helm = "{}") =>
    object(
      "argoproj.io/v1alpha1 Application",
      "{name: demo, namespace: argocd}",
      "spec:",
      "  destination: {server: https://kubernetes.default.svc, namespace: default}",
      `  source: {repoURL: https://example.com/shop.git, path: chart, helm: ${helm}}`,
    );
  const beta = helmRelease("shop", { version: "v2beta2" });

  test.each([beta, helmRelease("shop", { more: "upgrade: {serverSideApply: disabled}" })])(
    "a client-side HelmRelease renders the live count: %#",
    async (release) => {
      const help = await helpOfDrop({ "release.yaml": release });
      expect(blocksIn(help, "yaml")).toEqual([expect.stringContaining("replicas: {{ lookup")]);
      expect(help).not.toContain("serverSideApply");
      const { findings } = await lintIn(createFolder({ ...FILES, "release.yaml": release }));
      expect(findings).toMatchObject([{ rule: "autoscaled-replicas", fix: undefined }]);
    },
  );

  test.each([
    ["$live", "helm4", []],
    ["$live", "argocd", ["autoscaled-replicas"]],
    [".Values.keepsCount", "helm4", ["autoscaled-replicas"]],
  ])("the count in the else branch of `if %s`, under %s", async (condition, applier, rules) => {
    const lines = [
      '{{- $live := lookup "apps/v1" "Deployment" .Release.Namespace (print .Release.Name "-web") }}',
      `{{- if ${condition} }}`,
      "replicas: {{ $live.spec.replicas }}",
      "{{- else }}",
      "replicas: 5",
      "{{- end }}",
    ];
    const { findings } = await lintIn(createFolder(chart(lines.join("\n  "))), { applier });
    expect(findings.map(({ rule }) => rule)).toEqual(rules);
  });

  test("naming Flux leaves a client-side HelmRelease client-side", async () => {
    const help = await helpOfDrop({ "release.yaml": beta }, { applier: "flux" });
    expect(blocksIn(help, "yaml")).toEqual([expect.stringContaining("replicas: {{ lookup")]);
  });

  test("a HelmRelease that is told to apply server-side needs only the second owner", async () => {
    const help = await helpOfDrop({
      "release.yaml": helmRelease("shop", { more: "upgrade: {serverSideApply: enabled}" }),
    });
    expect([commandsIn(help), blocksIn(help, "yaml")]).toEqual([expect.stringContaining("demo-web -n shop"), []]);
  });

  test("Flux, when only the flag names it, is taken to run a HelmRelease", async () => {
    expect(await helpOfDrop({}, { applier: "flux" })).toContain("serverSideApply: enabled");
  });

  test.each([
    ["alone", {}, {}],
    ["beside a client-side HelmRelease", { "release.yaml": beta }, {}],
    ["when the flag names Helm 3", {}, { applier: "helm3" }],
  ])("that Argo CD deploys %s, lookup is never advised", async (_, more, request) => {
    expect(await helpOfDrop({ "app.yaml": application(), ...more }, request)).not.toContain("lookup");
  });

  test("nor where Argo CD's own values leave the autoscaler out, or only the release changes", async () => {
    const files = {
      ...FILES,
      "chart/templates/hpa.yaml": `{{ if .Values.scaled }}\n${FILES["chart/templates/hpa.yaml"]}{{ end }}`,
      "app.yaml": application(),
      "flux/release.yaml": beta,
    };
    const change = { "flux/release.yaml": helmRelease("shop", { version: "v2beta2", more: "values: {scaled: true}" }) };
    const findings = await findingsOfChange(files, change);
    expect(findings).toMatchObject([{ rule: "autoscaled-replicas", help: expect.not.stringContaining("lookup") }]);
  });

  test("a guessed namespace is not printed, and one that a deployer names is", async () => {
    const inRelease = (text) => text.replace("-web\n", "-web\n  namespace: {{ .Release.Namespace }}\n");
    const [{ help }] = await findingsOfChange(
      { ...FILES, [TEMPLATE]: inRelease(FILES[TEMPLATE]) },
      { [TEMPLATE]: inRelease(template()) },
    );
    expect(commandsIn(help)).not.toContain(" -n ");
    expect(help).toContain("name and namespace are not known");
    expect(commandsIn(await helpOfDrop({ "app.yaml": application() }))).toContain("demo-web -n default");
  });

  test.each([
    ['{{ include "name" . }}', '(include "name" .)'],
    ['{{ template "name" . }}', '(include "name" .)'],
    ["{{ .Chart.Name | quote }}", "(.Chart.Name)"],
    ['"{{ .Release.Name }}-{{ .Chart.Name }}" # Both.', '(printf "%v-%v" (.Release.Name) (.Chart.Name))'],
    ["web", '"web"'],
  ])("lookup finds an object that is named %s", async (name, argument) => {
    const named = (line) => template(line).replace("{{ .Release.Name }}-web", name);
    const files = {
      ...FILES,
      "chart/templates/_name.tpl": '{{ define "name" }}web{{ end }}',
      [TEMPLATE]: named("replicas: 5"),
    };
    const [{ help }] = await findingsOfChange(files, { [TEMPLATE]: named("") }, { applier: "helm3" });
    expect(help).toContain(`$.Release.Namespace ${argument} | dig "spec" "replicas" 5`);
  });
});

describe("for a line of a base", () => {
  const repository = (namespaces) => ({
    "base/kustomization.yaml": "resources: [web.yaml]",
    "base/web.yaml": joinDocuments(deployment({ replicas: 5 }), autoscaler()),
    ...Object.fromEntries(
      namespaces.map((name, index) => [
        `overlay-${index}/kustomization.yaml`,
        `{namespace: ${name}, resources: [../base]}`,
      ]),
    ),
  });
  const shops = (length) => Array.from({ length }, (_, index) => `shop-${index}`);
  const patched = (text) =>
    Array.from(text.matchAll(/kubectl patch deployment.apps\/web -n ([\w-]+)/g), (match) => match[1]);

  test.each(["text", "json", "sarif", "markdown"])("the %s format has a command for each namespace", (format) => {
    expect(patched(runCli(createFolder(repository(shops(2))), ["--format", format]).stdout)).toEqual(shops(2));
  });

  test("so have --unsafe-fixes and a review comment", async () => {
    const folder = createFolder(repository(shops(2)));
    const [finding] = (await lintIn(folder)).findings;
    expect(patched(openBody(finding, undefined, { job: "lint", head: "0", filesUrl: "" }))).toEqual(shops(2));
    expect(patched(runCli(folder, ["--unsafe-fixes"]).stderr)).toEqual(shops(2));
  });

  test("past ten, the rest are named and a command lists them", async () => {
    const [{ help }] = (await lintIn(createFolder(repository(shops(12))))).findings;
    expect(patched(help)).toHaveLength(10);
    for (const name of shops(12)) expect(help).toMatch(new RegExp(`${name}\\b`));
    expect(help).toContain("kubectl get deployment.apps --all-namespaces --field-selector metadata.name=web");
  });

  const scaled = (namespace) =>
    JSON.stringify({
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: {
        name: "web",
        namespace,
        managedFields: [
          {
            manager: "kubectl",
            operation: "Apply",
            apiVersion: "apps/v1",
            fieldsType: "FieldsV1",
            fieldsV1: { "f:spec": { "f:selector": {} } },
          },
          {
            manager: "kube-controller-manager",
            operation: "Update",
            subresource: "scale",
            apiVersion: "apps/v1",
            fieldsType: "FieldsV1",
            fieldsV1: { "f:spec": { "f:replicas": {} } },
          },
        ],
      },
      spec: { replicas: 7 },
    });

  test.each([
    ["its only object", ["shop-0"], true, []],
    ["one of two namespaces", shops(2), false, ["shop-1"]],
    ["one of two clusters", ["shop-0", "shop-0"], false, ["shop-0"]],
  ])("a snapshot of %s makes the fix safe only for what it shows", async (_, namespaces, isSafe, steps) => {
    const folder = createFolder({ ...repository(namespaces), "live.json": scaled("shop-0") });
    const { findings } = await lintIn(folder, { snapshot: "live.json" });
    expect(findings.map(({ fix, help }) => [fix.isSafe, patched(help)])).toEqual([[isSafe, steps]]);
  });

  test("a snapshot is not taken to cover all the clusters of an ApplicationSet", async () => {
    const set = object(
      "argoproj.io/v1alpha1 ApplicationSet",
      "{name: web, namespace: argocd}",
      "spec:",
      "  generators: [{clusters: {}}]",
      "  template:",
      "    metadata: {name: '{{name}}-web'}",
      "    spec:",
      "      source: {repoURL: https://example.com/shop.git, path: overlay-0}",
      "      destination: {server: '{{server}}'}",
      "      syncPolicy: {syncOptions: [ServerSideApply=true]}",
    );
    const folder = createFolder({ ...repository(shops(1)), "set.yaml": set, "live.json": scaled("shop-0") });
    const { findings } = await lintIn(folder, { snapshot: "live.json" });
    expect(findings).toMatchObject([{ applier: "argocd-ssa", fix: { isSafe: false } }]);
  });

  test("Flagger's precondition survives a snapshot, and advice to patch one overlay", async () => {
    const canary = object(
      "flagger.app/v1beta1 Canary",
      "{name: web}",
      "spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}",
    );
    const files = {
      ...repository(shops(2)),
      "base/web.yaml": deployment({ replicas: 5 }),
      "overlay-0/kustomization.yaml": "{namespace: shop-0, resources: [../base, canary.yaml]}",
      "overlay-0/canary.yaml": canary,
      "live.json": scaled("shop-0"),
    };
    const { findings } = await lintIn(createFolder(files), { snapshot: "live.json" });
    expect(findings).toMatchObject([
      { rule: "flagger-replicas", help: expect.stringMatching(/patches:.*autoscalerRef/s) },
    ]);
  });
});

test.each([
  [
    "downscaler-replicas",
    template("replicas: 5").replace("-web\n", "-web\n  annotations: {downscaler/uptime: never}\n"),
  ],
  [
    "rollout-workload-replicas",
    joinDocuments(
      template("replicas: 5"),
      object(
        "argoproj.io/v1alpha1 Rollout",
        "{name: web}",
        "spec: {workloadRef: {apiVersion: apps/v1, kind: Deployment, name: demo-web, scaleDown: onsuccess}}",
      ),
    ),
  ],
])("%s does not have a HelmRelease drop the count", async (rule, text) => {
  const files = { ...FILES, "chart/templates/hpa.yaml": "", [TEMPLATE]: text, "release.yaml": helmRelease("shop") };
  const { findings } = await lintIn(createFolder(files));
  expect(findings).toMatchObject([{ rule, help: expect.not.stringContaining("postRenderers") }]);
});
