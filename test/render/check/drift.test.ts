// Who is told about what never converges. test/cluster/rules/drift.test.ts holds the tables against a server.
import { expect, test } from "@jest/globals";
import { stringify } from "yaml";
import {
  annotated,
  application,
  configMap,
  fluxKustomization,
  job,
  lintChange,
  lintFiles,
} from "../../support/deployers.js";
import { CHART, object } from "../../support/objects.js";

const SERVICE = object(
  "apiregistration.k8s.io/v1 APIService",
  "{name: v1.example.org}",
  "spec: {group: example.org, version: v1, groupPriorityMinimum: 1, versionPriority: 1, service: {name: api, namespace: shop}, insecureSkipTLSVerify: false}",
);
const ROUTE = object(
  "gateway.networking.k8s.io/v1 HTTPRoute",
  "{name: web}",
  "spec: {rules: [{matches: [], backendRefs: [{name: a, port: 80, weight: 1}, {name: b, port: 80}]}]}",
);
const JOB = job("example.com/migrate:1").replace("spec: {", "spec: {ttlSecondsAfterFinished: 0, ");
const OBJECTS = { "app/a.yaml": SERVICE, "app/b.yaml": ROUTE, "app/c.yaml": JOB };
const [DROPPED, DEFAULT, RERUN] = ["dropped-value", "default-in-atomic-list", "job-deletes-itself"];

const argo = (spec = {}) => application({ source: { path: "app" }, ...spec });
const SERVER_SIDE = { syncPolicy: { syncOptions: ["ServerSideApply=true"] } };
const withCompareOption = (option) =>
  argo(SERVER_SIDE).replace(
    "metadata:\n",
    `metadata:\n  annotations: {argocd.argoproj.io/compare-options: ${option}}\n`,
  );
const PARAMETERS = configMap("argocd-cmd-params-cm", { "controller.diff.server.side": "true" });
const chart = (...texts) => ({ "app/Chart.yaml": CHART, "app/templates/all.yaml": texts.join("---\n") });
const rulesIn = ({ findings }) => findings.filter(({ severity }) => severity !== "notice").map(({ rule }) => rule);

test.each([
  ["kubectl", {}, []],
  ["Flux", { "sync.yaml": fluxKustomization({ path: "app", targetNamespace: "shop" }) }, [RERUN]],
  ["a client-side sync", { "sync.yaml": argo() }, [DROPPED, RERUN]],
  ["a server-side sync", { "sync.yaml": argo(SERVER_SIDE) }, [DROPPED, DEFAULT, RERUN]],
  ["the Application's server-side diff", { "sync.yaml": withCompareOption("ServerSideDiff=true") }, [RERUN]],
  ["the controller's server-side diff", { "sync.yaml": argo(SERVER_SIDE), "cm.yaml": PARAMETERS }, [RERUN]],
  [
    "an Application that opts out of it",
    { "sync.yaml": withCompareOption("ServerSideDiff=false"), "cm.yaml": PARAMETERS },
    [DROPPED, DEFAULT, RERUN],
  ],
  [
    "ignoreDifferences",
    {
      "sync.yaml": argo({
        ...SERVER_SIDE,
        ignoreDifferences: [
          { group: "*", kind: "*", jqPathExpressions: [".spec.insecureSkipTLSVerify", ".spec.rules[].backendRefs[]"] },
        ],
      }),
    },
    [RERUN],
  ],
])("under %s", async (_, files, rules) => {
  expect(rulesIn(await lintFiles({ ...OBJECTS, ...files }))).toEqual(rules);
});

test("turning server-side diff off is a change to every object", async () => {
  const report = await lintChange({ ...OBJECTS, "sync.yaml": argo(), "cm.yaml": PARAMETERS }, { "cm.yaml": null });
  expect(report.findings.filter(({ isNew }) => isNew).map(({ rule }) => rule)).toEqual([DROPPED]);
});

test("a chart is told unless its applier is named, and a list's items share one finding", async () => {
  const report = await lintFiles(chart(SERVICE, ROUTE, JOB));

  expect(rulesIn(report)).toEqual([DROPPED, DEFAULT, RERUN]);
  expect(report.findings[1].message).toMatch(/^If Argo CD.* `group: ""` and `kind: "Service"` to .*1 more place/);
  expect(rulesIn(await lintFiles(chart(SERVICE, ROUTE, JOB), { applier: "helm4" }))).toEqual([]);
});

test("a chart is told of the items in its own values, and not of those that its user supplies", async () => {
  const route = object("gateway.networking.k8s.io/v1 HTTPRoute", "{name: web}", "spec:");
  const files = chart(`${route}\n  parentRefs:\n    {{- toYaml .Values.parents | nindent 4 }}\n  rules: [{}]\n`);
  const parents = "parents: [{name: edge}]";

  expect(rulesIn(await lintFiles({ ...files, "app/values.yaml": parents }))).toEqual([DEFAULT]);
  expect(rulesIn(await lintFiles({ ...files, "app/ci/a-values.yaml": parents }))).toEqual([]);
});

test.each([
  ["is Helm's hook", annotated(JOB, { "helm.sh/hook": "post-install" })],
  ["is Argo CD's hook", annotated(JOB, { "argocd.argoproj.io/hook": "Sync" })],
  ["changes with the version", JOB.replace("migrate:1", "migrate:{{ .Chart.Version }}")],
])("a chart's Job may delete itself if it %s", async (_, text) => {
  expect(rulesIn(await lintFiles(chart(text)))).toEqual([]);
});

test("Flux's variables are judged only while all of them are in sight", async () => {
  const substituteFrom = [{ kind: "Secret", name: "vars" }];
  const secret = (name, stringData) => object("v1 Secret", `{name: ${name}}`, stringify({ stringData }));
  const files = {
    "sync.yaml": fluxKustomization({ path: "app", targetNamespace: "shop", postBuild: { substituteFrom } }),
    "app/a.yaml": configMap("settings", { token: "${TOKEN}", script: "echo ${own}" }),
    "app/b.yaml": secret("login", { password: "a${hunter2}b" }),
  };
  expect(rulesIn(await lintFiles(files))).toEqual([]);

  const { findings } = await lintChange(files, { "vars.yaml": secret("vars", { TOKEN: "t0ps3cret" }) });
  const unset = findings.filter(({ rule, isNew }) => rule === "flux-unset-variable" && isNew);
  expect(unset.map(({ field }) => field)).toEqual([".data.script", expect.stringContaining("password")]);
  expect(JSON.stringify(findings.map(({ message, help }) => [message, help]))).not.toMatch(/hunter2|t0ps3cret/);
});
