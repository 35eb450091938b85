import { LIMITS } from "../../../src/limits.js";
import { chartIn, helmRelease, lintChange, lintFiles, object } from "../../support/deployers.js";
import { deployment, lines } from "../../support/manifests.js";

function gapsIn({ coverage }): string[] {
  return coverage.flatMap(({ file, status, reason }) =>
    status === "partial" || status === "unchecked" ? `${file}: ${reason}` : [],
  );
}

const alphaDeployment = (replicas: number) => deployment({ replicas }).replace("apps/v1", "apps/v1alpha1");
const template = (size: string, metadata = {}) =>
  object("template.openshift.io/v1", "Template", "web", {
    metadata: { name: "web", ...metadata },
    objects: [{ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "web" }, data: { size } }],
  });
const ENCRYPTED = "ENC[AES256_GCM,data:AAAA,type:str]";

test.each([
  ["an unknown API version", alphaDeployment(2), "does not serve that kind in `apps/v1alpha1`"],
  ["a misspelt group", deployment().replace("apps/v1", "app/v1"), "does not serve that kind in `app/v1`"],
  ["a misspelt kind", object("v1", "Configmap", "web", {}), "does not serve that kind in `v1`"],
  ["a placeholder for the API version", object("${API}", "Ingress", "web", {}), "is a placeholder"],
  ["a wholly encrypted object", object(ENCRYPTED, ENCRYPTED, ENCRYPTED, { sops: {} }), "SOPS encrypts the `kind`"],
  ["objects within an object", template("small"), "the objects that it deploys were not rendered"],
  [
    "a chart for another controller",
    object("helm.cattle.io/v1", "HelmChart", "web", { spec: { chart: "web" } }),
    "not rendered",
  ],
  ["an object without a name", "apiVersion: v1\nkind: ConfigMap\n", "has no `metadata.name`"],
  [
    "a patch that does not fit its schema",
    object("v1", "Service", "web", { spec: { ports: [{ port: 80, $patch: "delete" }], clusterIP: 1 } }),
    "is a strategic merge patch",
  ],
])("%s makes a change incomplete", async (_, text, reason) => {
  const report = await lintChange({}, { "web.yaml": text });
  expect(gapsIn(report)).toEqual([expect.stringContaining(reason)]);
  expect(report.summary.verdict).toBe("incomplete");
});

test.each([
  ["a custom resource without its CRD", object("example.com/v1", "Widget", "web", { spec: { size: 1 } })],
  ["a custom resource in a group under k8s.io", object("gateway.networking.k8s.io/v1", "HTTPRoute", "web", {})],
  ["a kind that is newer than the schemas", object("scheduling.k8s.io/v1", "Workload", "web", {})],
  ["another tool's file", object("openslo/v1", "SLO", "web", {})],
  ["a Secret with encrypted values", object("v1", "Secret", "web", { data: { user: ENCRYPTED }, sops: {} })],
  [
    "a patch that fits its schema",
    object("v1", "Service", "web", { spec: { ports: [{ port: 80, $patch: "delete" }] } }),
  ],
])("%s passes", async (_, text) => {
  expect((await lintChange({}, { "web.yaml": text })).summary.verdict).toBe("passed");
});

test("a gap counts only if the change edits a field in it", async () => {
  const base = { "web.yaml": template("small") };
  const annotated = template("small", { annotations: { team: "shop" } });
  expect(gapsIn(await lintChange(base, { "web.yaml": annotated }))).toEqual([]);
  expect(gapsIn(await lintChange(base, { "web.yaml": template("large") }))).toHaveLength(1);
});

test("a gap belongs to the patch that edits it", async () => {
  const base = {
    "web/kustomization.yaml": "{resources: [web.yaml], patches: [{path: patch.yaml}]}",
    "web/web.yaml": alphaDeployment(1),
    "web/patch.yaml": alphaDeployment(2),
  };
  const report = await lintChange(base, { "web/patch.yaml": alphaDeployment(3) });
  expect(gapsIn(report)).toEqual([expect.stringMatching(/^web\/patch\.yaml: .* not checked against a schema/)]);
});

test("a HelmRelease that another one's chart prints is not rendered, and the coverage says so", async () => {
  const release = (chart: string) => helmRelease({ chart: { spec: { chart, sourceRef: { kind: "GitRepository" } } } });
  const base = { ...chartIn("outer"), "outer/templates/hpa.yaml": "", "release.yaml": release("outer") };
  const inner = release("inner").replace("name: web", "name: inner");
  expect(gapsIn(await lintChange(base, { "outer/templates/inner.yaml": inner }))).toEqual([
    expect.stringMatching(/^outer\/templates\/inner\.yaml: .* not rendered/),
  ]);
});

test("a file with more faults than the limit is checked only in part", async () => {
  const data = Array.from({ length: LIMITS.faults + 1 }, (_, index) => `  key${index}: 1`);
  const text = lines("apiVersion: v1", "kind: ConfigMap", "metadata: {name: web}", "data:", ...data);
  expect(gapsIn(await lintFiles({ "web.yaml": text }))).toEqual([expect.stringContaining("stopped after")]);
});
