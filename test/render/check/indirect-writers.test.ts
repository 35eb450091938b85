// Writers that only other objects of the repository point to.
import { expect, test } from "@jest/globals";
import { parse } from "yaml";
import { headlines } from "../../support/cli.js";
import { annotated, configMap, findingsIn, kustomization, lintChange, lintFiles } from "../../support/deployers.js";
import { deployment } from "../../support/manifests.js";
import { CHART, object } from "../../support/objects.js";

/** The field is on line 9. */
const webhook = (field) =>
  object(
    "admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration",
    "{name: checks}",
    "webhooks:",
    "  - name: checks.example.com",
    "    admissionReviewVersions: [v1]",
    "    sideEffects: None",
    ...(field.startsWith("caBundle")
      ? ["    clientConfig:", `      {url: "https://example.com", ${field}}`]
      : ['    clientConfig: {url: "https://example.com"}', `    ${field}`]),
  );
const role = (rule) =>
  object(
    "rbac.authorization.k8s.io/v1 ClusterRole",
    "{name: operator}",
    `rules: [{nonResourceURLs: [/metrics], verbs: [get]}, ${JSON.stringify({ apiGroups: ["*"], resources: ["validatingwebhookconfigurations"], verbs: ["patch"], ...rule })}]`,
  );
const BUNDLE = "hook.yaml:9 warning writable-ca-bundle";

test.each([
  ["by kind", {}, '""', [BUNDLE]],
  ["by name", { resourceNames: ["checks"] }, "Cg==", [BUNDLE]],
  ["another object", { resourceNames: ["other"] }, "Cg==", []],
  ["everything", { resources: ["*"], verbs: ["*"] }, "Cg==", []],
  ["a bundle that a later step fills in", {}, '"${CA}"', []],
  ["a real bundle", {}, "TUlJ".repeat(200), []],
])("a role that may write %s", async (_, rule, bundle, expected) => {
  expect(await findingsIn({ "hook.yaml": webhook(`caBundle: ${bundle}`), "role.yaml": role(rule) })).toEqual(expected);
});

test("a rule that knows the controller comes first, also where both are warnings", async () => {
  const hook = annotated(webhook("caBundle: Cg=="), { "cert-manager.io/inject-ca-from": "default/ca" });
  const { findings } = await lintFiles({ "hook.yaml": hook, "role.yaml": role({}) }, { applier: "flux" });
  expect(findings.map(({ rule }) => rule)).toEqual(["cert-manager-ca-bundle"]);
});

function job(container, annotations = {}) {
  const volumes = [{ name: "scripts", configMap: { name: "scripts" } }];
  const pod = {
    restartPolicy: "Never",
    volumes,
    containers: [{ name: "main", image: "example.com/kubectl:1", ...container }],
  };
  return annotated(
    object("batch/v1 Job", "{name: tune}", `spec: {template: {spec: ${JSON.stringify(pod)}}}`),
    annotations,
  );
}
const WEB = { "web.yaml": deployment({ replicas: 3 }) };
const SCALE = { args: ["scale", "deploy/$(NAME)", "--replicas=1"], env: [{ name: "NAME", value: "web" }] };
const SCALED = "web.yaml:5 warning job-writes-field";

test.each([
  ["post-upgrade", "kubectl-client", [SCALED]],
  ["pre-upgrade", "kubectl-ssa", [SCALED]],
  ["pre-upgrade", "kubectl-client", []],
  ["pre-delete", "kubectl-ssa", []],
  ["test", "kubectl-ssa", []],
])("a %s hook that scales, under %s", async (hook, applier, expected) => {
  expect(await findingsIn({ ...WEB, "job.yaml": job(SCALE, { "helm.sh/hook": hook }) }, { applier })).toEqual(expected);
});

test("a Job's target may be written as JSON", async () => {
  const web = JSON.stringify(parse(WEB["web.yaml"]));
  expect(await findingsIn({ "web.json": web, "job.yaml": job(SCALE) })).toEqual([
    "web.json:1 warning job-writes-field",
  ]);
});

test.each([
  "kubectl scale deploy web --replicas=0 -n other",
  "kubectl scale deploy $(cat /name) --replicas=0",
  "kubectl scale sts web --replicas=0",
  "n=$(cat /count); kubectl scale deploy web --replicas=0; backup; kubectl scale deploy web --replicas=$n",
  "kubectl patch deploy web -p '{broken'",
])("%s claims nothing", async (script) => {
  expect(await findingsIn({ ...WEB, "job.yaml": job({ command: ["sh", "-c", script] }) })).toEqual([]);
});

const SELECTING = webhook("namespaceSelector: {matchLabels: {checked: always}}");
const account = (key) => annotated(object("v1 ServiceAccount", "{name: shop}"), { [key]: "a" });
const [AZURE, AMAZON] = [account("azure.workload.identity/client-id"), account("eks.amazonaws.com/role-arn")];
const selectorIn = (file) => `${file}:9 warning aks-namespace-selector`;

test.each([
  ["any folder", { "base/a.yaml": AZURE }, [selectorIn("apps/hook.yaml")]],
  ["a folder for one platform", { "overlays/azure/a.yaml": AZURE }, []],
  ["a sample", { "examples/a.yaml": AZURE }, []],
  ["folders that disagree", { "one/a.yaml": AZURE, "two/a.yaml": AMAZON }, []],
  [
    "each platform's folder",
    { "aks/a.yaml": AZURE, "aks/hook.yaml": SELECTING, "eks/a.yaml": AMAZON },
    [selectorIn("aks/hook.yaml")],
  ],
])("signs of a platform in %s", async (_, files, expected) => {
  expect(await findingsIn({ "apps/hook.yaml": SELECTING, ...files })).toEqual(expected);
});

test("the finding cites the sign, and a platform that is named wins", async () => {
  const files = { "hook.yaml": SELECTING, "a.yaml": AZURE };
  const [finding] = (await lintFiles(files)).findings;

  expect(finding.message).toContain("because ServiceAccount `shop` uses `azure.workload.identity/client-id`");
  expect(finding.related).toMatchObject([{ file: "a.yaml", line: 3 }]);
  expect(await findingsIn(files, { platform: "eks" })).toEqual([]);
});

test("a chart shows a platform by a setting, and not by the files around it", async () => {
  const files = { "a.yaml": AZURE, "chart/Chart.yaml": CHART, "chart/templates/hook.yaml": SELECTING };
  const optional = `{{- if eq .Values.cloud "aks" }}\n${configMap("azure", {})}{{- end }}\n`;

  expect(await findingsIn(files)).toEqual([]);
  expect(
    await findingsIn({ ...files, "chart/values.yaml": "cloud: none", "chart/templates/azure.yaml": optional }),
  ).toEqual([selectorIn("chart/templates/hook.yaml")]);
});

test.each([
  ["a role", { "hook.yaml": webhook("caBundle: Cg==") }, { "role.yaml": role({}) }, BUNDLE],
  ["a Job", WEB, { "job.yaml": job(SCALE) }, SCALED],
  [
    "a mounted script",
    {
      ...WEB,
      "job.yaml": job({ command: ["sh", "/scripts/run.sh"] }),
      "cm.yaml": configMap("scripts", { "run.sh": "true" }),
    },
    { "cm.yaml": configMap("scripts", { "run.sh": "kubectl scale deploy web --replicas=0" }) },
    SCALED,
  ],
  [
    "a sign of the platform",
    { "apps/hook.yaml": SELECTING, "apps/kustomization.yaml": kustomization({ resources: ["hook.yaml"] }) },
    { "other/a.yaml": AZURE },
    selectorIn("apps/hook.yaml"),
  ],
])("a change that only adds %s is reported on the untouched line", async (_, base, change, expected) => {
  expect(headlines(await lintChange(base, change))).toEqual([expected]);
});
