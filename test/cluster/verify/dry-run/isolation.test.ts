import { describe, expect, test } from "@jest/globals";
import { createAuditLog, WRITES } from "../../../support/audit-log.js";
import { answers, useThrowaway } from "../../../support/dry-run.js";
import { object, widget, widgets } from "../../../support/objects.js";
import { useListener } from "../../../support/listener.js";
import { autoscaler, deployment, joinDocuments } from "../../../support/manifests.js";
import { createFolder } from "../../../support/repo.js";

const audit = createAuditLog({ verbs: WRITES });
const throwaway = useThrowaway({ apiServerArgs: audit.apiServerArgs });

const inBoth = (make) => ({ "prod/a.yaml": make("prod"), "staging/a.yaml": make("staging") });

describe("environments do not disturb each other", () => {
  test("with objects of one name whose immutable fields differ", async () => {
    const files = inBoth((name) => deployment().replaceAll("app: web", `app: ${name}`));
    expect(answers(await throwaway.rehearse(files))).toEqual([]);
  });

  test("with one node port", async () => {
    const spec = "spec: {type: NodePort, ports: [{port: 80, nodePort: 30080}]}";
    expect(answers(await throwaway.rehearse(inBoth((name) => object("v1 Service", `{name: ${name}}`, spec))))).toEqual(
      [],
    );
  });

  test("with an autoscaler in only one", async () => {
    const files = {
      "prod/hpa.yaml": autoscaler({ minReplicas: 4 }),
      "prod/web.yaml": deployment(),
      "dev/web.yaml": deployment({ replicas: 1 }),
    };
    expect(answers(await throwaway.rehearse(files))).toEqual([]);
  });

  test("as overlays of one base, whose faults land on the patch", async () => {
    const overlay = "resources: [../base]\npatches: [{path: count.yaml}]\n";
    const count = (replicas) => object("apps/v1 Deployment", "{name: web}", "spec:", `  replicas: ${replicas}`);
    const files = {
      "base/kustomization.yaml": "resources: [web.yaml]\n",
      "base/web.yaml": deployment(),
      "blue/kustomization.yaml": `${overlay}labels: [{pairs: {colour: blue}, includeSelectors: true}]\n`,
      "blue/count.yaml": count(2),
      "green/kustomization.yaml": overlay,
      "green/count.yaml": count(3),
      "red/kustomization.yaml": overlay,
      "red/count.yaml": count(-1),
    };
    expect(answers(await throwaway.rehearse(files))).toEqual(["red/count.yaml:5 error"]);
  });

  test("with CRDs that differ", async () => {
    const files = inBoth((name) =>
      joinDocuments(widgets({ properties: { [name]: { type: "integer" } } }), widget("prod: 1")),
    );
    expect(answers(await throwaway.rehearse(files))).toEqual(["staging/a.yaml:10 error"]);
  });

  test("with finalizers that nothing will remove", async () => {
    const metadata = "{name: first, finalizers: [example.com/keep]}";
    const files = inBoth((name) =>
      joinDocuments(
        object("v1 Namespace", `{name: first, finalizers: [example.com/keep], labels: {${name}: a}}`),
        object("v1 ConfigMap", metadata, "immutable: true", `data: {name: ${name}}`),
        widgets({}).replace("{name: widgets.example.com", "$&, finalizers: [example.com/keep]"),
        object("example.com/v1 Widget", metadata),
      ),
    );
    expect(answers(await throwaway.rehearse(files))).toEqual([]);
  });

  test("with policies that would refuse the other's objects", async () => {
    const files = {
      "a/policy.yaml": joinDocuments(
        object("v1 Namespace", "{name: default, labels: {pod-security.kubernetes.io/enforce: restricted}}"),
        object("v1 ResourceQuota", "{name: none}", "spec: {hard: {count/configmaps: 0, pods: 0}}"),
      ),
      "b/app.yaml": joinDocuments(
        object("v1 ConfigMap", "{name: a}"),
        object("v1 Pod", "{name: a}", "spec: {containers: [{name: a, image: a}]}"),
      ),
    };
    expect(answers(await throwaway.rehearse(files))).toEqual([]);
  });
});

describe("a manifest cannot make the cluster act", () => {
  const { calls, port, clientConfig } = useListener();

  test("no Pod is stored", async () => {
    const pod = (image, restart = "Always") => `{restartPolicy: ${restart}, containers: [{name: a, image: ${image}}]}`;
    const template = (restart) => `template: {metadata: {labels: {a: b}}, spec: ${pod("a", restart)}}`;
    const selector = "selector: {matchLabels: {a: b}}";
    const all = (image) =>
      joinDocuments(
        object("v1 Pod", "{name: a}", `spec: ${pod(image)}`),
        object("v1 Pod", "{generateName: a-}", `spec: ${pod("a")}`),
        ...["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet"].map((kind) =>
          object(`apps/v1 ${kind}`, "{name: a}", `spec: {${selector}, ${template("Always")}}`),
        ),
        object("v1 ReplicationController", "{name: a}", `spec: {${template("Always")}}`),
        object("batch/v1 Job", "{name: a}", `spec: {${template("Never")}}`),
      );
    for (const applier of ["kubectl-ssa", "kubectl-client", "create"] as const) {
      // An apply needs a name.
      const nameless = applier === "create" ? [] : ["a.yaml:8 error (old)"];
      const report = await throwaway.rehearseChange(all("a"), all("b"), { applier });
      expect(answers(report)).toEqual(["a.yaml:2 notice", ...nameless]);
    }

    const writes = audit.requests().filter(({ objectRef }) => objectRef?.resource === "pods");
    expect(writes).not.toHaveLength(0);
    expect(writes.filter(({ requestURI }) => !requestURI.includes("dryRun=All"))).toEqual([]);
  });

  test("no webhook, converter or APIService is called, or in the way", async () => {
    const webhook = {
      name: "listener.example.com",
      clientConfig: clientConfig(),
      rules: [{ apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*"] }],
      sideEffects: "None",
      admissionReviewVersions: ["v1"],
    };
    const conversion = {
      strategy: "Webhook",
      webhook: { clientConfig: clientConfig(), conversionReviewVersions: ["v1"] },
    };
    const apiService = (group) => {
      const service = { namespace: "default", name: "listener", port: port() };
      const spec = { group, version: "v1", groupPriorityMinimum: 1, versionPriority: 1, service };
      return object("apiregistration.k8s.io/v1 APIService", `{name: v1.${group}}`, `spec: ${JSON.stringify(spec)}`);
    };
    const traps = joinDocuments(
      ...["Mutating", "Validating"].map((type) =>
        object(
          `admissionregistration.k8s.io/v1 ${type}WebhookConfiguration`,
          "{name: listener}",
          `webhooks: [${JSON.stringify(webhook)}]`,
        ),
      ),
      widgets({ properties: { size: { type: "integer" } } }, { versions: ["v2", "v1"], conversion }),
      object("v1 Service", "{name: listener}", "spec: {type: ExternalName, externalName: localhost}"),
      apiService("listener.example.com"),
      apiService("apps"),
    );
    const files = { "traps.yaml": traps, "a.yaml": widget("size: 1"), "b.yaml": deployment({ replicas: -1 }) };
    expect(answers(await throwaway.rehearse(files))).toEqual(["b.yaml:5 error"]);
    expect(calls()).toBe(0);
  });

  test.each(["Delete", "Recycle"])("a released volume's folder is safe from the policy %s", async (policy) => {
    const folder = createFolder({ "volume/file": "kept" });
    const spec = {
      capacity: { storage: "1Gi" },
      accessModes: ["ReadWriteOnce"],
      hostPath: { path: folder.path("volume") },
      persistentVolumeReclaimPolicy: policy,
      claimRef: { namespace: "default", name: "gone", uid: "gone" },
    };
    // The wait for the autoscaler gives the volume's controller its turn.
    const text = joinDocuments(
      object("v1 PersistentVolume", "{name: a}", `spec: ${JSON.stringify(spec)}`),
      deployment(),
      autoscaler({ minReplicas: 2 }),
    );
    expect(answers(await throwaway.rehearse(text))).toEqual([]);
    expect(folder.read("volume/file")).toBe("kept");
    const podWrites = audit.requests().filter(({ requestURI }) => /\/pods$/.test(requestURI));
    expect(podWrites).toEqual([]);
  });
});
