// What the server refuses here, and would not refuse in a real deploy.
import { describe, expect, test } from "@jest/globals";
import { answers, marks, useThrowaway } from "../../../support/dry-run.js";
import { object, withContainer } from "../../../support/objects.js";
import { autoscaler, deployment, joinDocuments } from "../../../support/manifests.js";

const claim = (size, mark = "") =>
  object(
    "v1 PersistentVolumeClaim",
    "{name: data}",
    "spec:",
    "  accessModes: [ReadWriteOnce]",
    "  storageClassName: fast",
    `  resources: {requests: {storage: ${size}}} ${mark}`,
  );

const job = (image, { annotations = "{}", spec = "backoffLimit: 1" } = {}) =>
  object(
    "batch/v1 Job",
    `{name: migrate, annotations: ${annotations}}`,
    "spec:",
    `  template: {spec: {restartPolicy: Never, containers: [{name: main, image: "${image}"}]}}`,
    `  ${spec}`,
  );

describe("with controllers", () => {
  const throwaway = useThrowaway();

  test.each(
    Object.entries({
      "a variable": deployment().replace("spec:\n", "spec:\n  replicas: ${COUNT} # notice\n"),
      "a word for a number": withContainer("ports:", "  - containerPort: PORT # notice"),
      "a quantity": withContainer("resources:", "  limits:", "    memory: <memory> # notice"),
      base64: object("v1 Secret", "{name: a}", "data:", "  password: $PASSWORD_B64 # notice"),
      "a label's key": object("v1 ConfigMap", "", "  name: a", "  labels:", "    $TEAM: b # notice"),
      "a name": object("v1 ConfigMap", "{name: APP_NAME}").replace("ConfigMap", "ConfigMap # notice"),
    }),
  )("a placeholder is a notice: %s", async (_, text) => {
    const report = await throwaway.rehearse(text);
    expect(answers(report)).toEqual(marks(text));
    expect(report.summary.passed).toBe(true);
  });

  test("a role may have a name in capitals, and is tried", async () => {
    const text = object(
      "rbac.authorization.k8s.io/v1 ClusterRole",
      "{name: READ_ONLY}",
      "rules: [{nonResourceURLs: [/a]}]",
    );
    expect(answers(await throwaway.rehearse(text))).toEqual(["a.yaml:4 error"]);
  });

  describe("an incomplete object", () => {
    const partial = (metadata) => object("apps/v1 Deployment", metadata, "spec: {replicas: 3}");

    test.each([
      ["whose file says so", { "scale-patch.yaml": partial("{name: web}") }],
      [
        "that has a complete object of the same name",
        { "base/web.yaml": deployment(), "big/web.yaml": partial("{name: web}") },
      ],
      ["among the cluster's own", { "dns.yaml": partial("{name: coredns, namespace: kube-system}") }],
    ])("%s is taken for a patch", async (_, files) => {
      expect(answers(await throwaway.rehearse(files))).toEqual([expect.stringMatching(/:2 notice$/)]);
    });

    test("is otherwise an error", async () => {
      expect(answers(await throwaway.rehearse(partial("{name: web}")))).toEqual(["a.yaml:4 error"]);
    });

    test("is an error if the base was complete", async () => {
      const base = { "web.yaml": deployment(), "patch-server.yaml": deployment() };
      const report = await throwaway.rehearseChange(base, { "patch-server.yaml": partial("{name: web}") });
      expect(report.summary.passed).toBe(false);
    });
  });

  test.each(["kubectl-ssa", "flux", "kubectl-client"] as const)(
    "what the cluster came with is neither fought over nor removed, under %s",
    async (applier) => {
      const text = joinDocuments(
        object("rbac.authorization.k8s.io/v1 ClusterRole", "{name: system:discovery}", "rules: []"),
        object("v1 Namespace", "{name: kube-system, labels: {team: platform}}"),
        object("v1 ServiceAccount", "{name: default, namespace: fresh}", "imagePullSecrets: [{name: registry}]"),
      );
      expect(answers(await throwaway.rehearse(text, { applier }))).toEqual([]);
      const role = await throwaway.server.kubectl(["get", "clusterrole/system:discovery", "-o", "jsonpath={.rules}"]);
      expect(role.stdout).toContain("/version");
    },
  );

  test("a claim may grow, but not shrink", async () => {
    expect(answers(await throwaway.rehearseChange(claim("2Gi"), claim("3Gi")))).toEqual([]);
    const shrunk = claim("1Gi", "# error");
    expect(answers(await throwaway.rehearseChange(claim("2Gi"), shrunk))).toEqual(marks(shrunk));
  });

  test.each([
    ["is an error under a known applier", "kubectl-ssa", {}, ["a.yaml:5 error"]],
    ["is a warning under an assumed one", undefined, {}, ["a.yaml:5 warning"]],
    ["is a warning if it deletes itself", "kubectl-ssa", { spec: "ttlSecondsAfterFinished: 60" }, ["a.yaml:5 warning"]],
    ["is fine in a Helm hook", "helm4", { annotations: "{helm.sh/hook: pre-upgrade}" }, []],
    ["is fine in an Argo CD hook", undefined, { annotations: "{argocd.argoproj.io/hook: PreSync}" }, []],
    ["is fine if Flux forces it", "flux", { annotations: "{kustomize.toolkit.fluxcd.io/force: enabled}" }, []],
    ["is an error if hooks mean nothing", "kubectl-ssa", { annotations: "{helm.sh/hook: test}" }, ["a.yaml:5 error"]],
  ] as const)("a Job's changed template %s", async (_, applier, options, expected) => {
    expect(answers(await throwaway.rehearseChange(job("a", options), job("b", options), { applier }))).toEqual(
      expected,
    );
  });

  test("a hook is still validated", async () => {
    const text = job("a", { annotations: "{helm.sh/hook: pre-upgrade}", spec: "backoffLimit: -1 # error" });
    expect(answers(await throwaway.rehearse(text, { applier: "helm4" }))).toEqual(marks(text));
  });

  test("kapp does not send an unchanged Job again", async () => {
    expect(answers(await throwaway.rehearse(job("a"), { applier: "kapp" }))).toEqual([]);
  });

  test("a token Secret meets its controller although its account is declared elsewhere", async () => {
    const text = object(
      "v1 Secret",
      "{name: token, annotations: {kubernetes.io/service-account.name: robot}}",
      "type: kubernetes.io/service-account-token",
      'data: {token: ""}',
    );
    expect((await throwaway.rehearse(text)).findings).toMatchObject([
      { line: 5, evidence: "server", outcome: "conflict", manager: "kube-controller-manager" },
    ]);
  });

  test("a real controller's write is not called a stand-in", async () => {
    const { findings } = await throwaway.rehearse(joinDocuments(deployment({ replicas: 20 }), autoscaler()));
    expect(findings).toMatchObject([{ evidence: "server", message: expect.not.stringContaining("stand-in") }]);
  });
});

describe("without a controller manager", () => {
  const throwaway = useThrowaway({ controllers: false });

  test("stand-ins make its writes, and the findings say so", async () => {
    const role = object(
      "rbac.authorization.k8s.io/v1 ClusterRole",
      "{name: viewer}",
      'aggregationRule: {clusterRoleSelectors: [{matchLabels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}}]}',
      "rules: []",
    );
    const { findings } = await throwaway.rehearse(joinDocuments(role, deployment({ replicas: 20 }), autoscaler()));
    const confirmed = { evidence: "server", outcome: "conflict", message: expect.stringContaining("stand-in") };
    expect(findings).toMatchObject([
      { ...confirmed, manager: "clusterrole-aggregation-controller" },
      { ...confirmed, manager: "kube-controller-manager" },
    ]);
  });

  test("a claim may grow", async () => {
    expect(answers(await throwaway.rehearseChange(claim("2Gi"), claim("3Gi")))).toEqual([]);
  });
});
