import { describe, expect, test } from "@jest/globals";
import { answers, marks, useThrowaway } from "../../../support/dry-run.js";
import { object, widget, widgets, withContainer } from "../../../support/objects.js";
import { deployment, joinDocuments } from "../../../support/manifests.js";
import { createFolder } from "../../../support/repo.js";

const throwaway = useThrowaway();

const service = (...spec) => object("v1 Service", "{name: web}", "spec:", ...spec.map((line) => `  ${line}`));
const size = (schema, more = {}) => widgets({ properties: { size: schema, colour: { type: "string" } }, ...more });

describe.each(["kubectl-ssa", "kubectl-client"] as const)(
  "under %s, a rejection is reported on its line",
  (applier) => {
    test.each(
      Object.entries({
        "a value out of range": withContainer("ports:", "  - containerPort: 80", "  - containerPort: 70000 # error"),
        "a word in capitals": withContainer("ports:", "  - containerPort: 80", "    protocol: HTTP # error"),
        "a missing volume": withContainer("volumeMounts:", "  - mountPath: /data", "    name: data # error"),
        "a wrong type": withContainer("env:", "  - {name: A, value: a}", "  - name: B", "    value: true # error"),
        "an unknown field": withContainer("imagePullSecrets: [] # error"),
        "a quantity": withContainer("resources:", "  limits:", "    cpu: 500m", "    memory: 1GB # error"),
        "a fraction": deployment({ replicas: 1.5 }).replace("1.5", "1.5 # error"),
        "a label": object("v1 ConfigMap", "", "  name: a", "  labels:", "    a: b", "    c: not valid # error"),
        "a label's type": object("v1 ConfigMap", "", "  name: a", "  labels:", "    a: b", "    c: 1 # error"),
        "a key with dots": object("v1 ConfigMap", "{name: a}", "data:", "  a.b: c", "  a.b/c: d # error"),
        base64: object("v1 Secret", "{name: a}", "data:", "  a: YQ==", "  b: no! # error"),
        "a stale version": object("v1 ConfigMap", "", "  name: a", '  resourceVersion: "1" # error'),
        "a retired version": deployment({ apiVersion: "extensions/v1beta1 # error" }),
        "a CRD's schema": joinDocuments(
          size({ type: "integer", maximum: 3 }),
          widget("colour: red", "size: 4 # error"),
        ),
        "a CRD's types": joinDocuments(size({ type: "integer" }), widget("colour: red", "size: big # error")),
        "a CRD's rule": joinDocuments(
          size({ type: "integer", "x-kubernetes-validations": [{ rule: "self % 2 == 0" }] }),
          widget("colour: red", "size: 3 # error"),
        ),
        "a version that the CRD lacks": joinDocuments(size({ type: "integer" }), widget("size: 1")).replace(
          "example.com/v1",
          "example.com/v2 # error",
        ),
        "a node port that most clusters refuse": service(
          "type: NodePort",
          "ports:",
          "- port: 80",
          "  nodePort: 80 # warning",
        ),
      }),
    )("%s", async (_, text) => {
      expect(answers(await throwaway.rehearse(text, { applier }))).toEqual(marks(text));
    });

    test("an immutable field", async () => {
      const binding = (role, mark = "") =>
        object(
          "rbac.authorization.k8s.io/v1 RoleBinding",
          "{name: a}",
          `roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: ${role}} ${mark}`,
        );
      const head = binding("writer", "# error");
      expect(answers(await throwaway.rehearseChange(binding("reader"), head, { applier }))).toEqual(marks(head));
    });
  },
);

test("a repeated key is refused at the later entry, and only by server-side apply", async () => {
  const text = withContainer("env:", "  - {name: A, value: a}", "  - {name: B}", "  - {name: A, value: b} # error");
  expect(answers(await throwaway.rehearse(text))).toEqual(marks(text));
  expect(answers(await throwaway.rehearse(text, { applier: "kubectl-client" }))).toEqual([]);
});

test("a refused update can be accepted, whether or not a rule knows it, and a refused object cannot", async () => {
  const objects = (role, driver, name) =>
    [
      object(
        "rbac.authorization.k8s.io/v1 RoleBinding",
        "{name: a}",
        `roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: ${role}}`,
      ),
      object("storage.k8s.io/v1 CSINode", "{name: a}", `spec: {drivers: [{name: a.example.com, nodeID: ${driver}}]}`),
      object("v1 ConfigMap", "{name: a}", `data: {"${name}": a}`),
    ].join("---\n");
  const acceptLabel = { name: "intended", isSet: async () => true };
  const { findings } = await throwaway.rehearseChange(objects("a", "a", "a"), objects("b", "b", "a b"), {
    acceptLabel,
  });
  expect(findings.map(({ object, rule, evidence, accepted }) => [object.kind, rule, evidence, accepted])).toEqual([
    ["RoleBinding", "immutable-field", "server", true],
    ["CSINode", "apply-rejected", "server", true],
    ["ConfigMap", expect.any(String), "server", undefined],
  ]);
});

describe("what failed at the base", () => {
  const old = "- {name: old, port: 80, nodePort: 30080}";

  test("is not new", async () => {
    const head = service("ports:", "- {name: fine, port: 81}", `${old} # error (old)`);
    const report = await throwaway.rehearseChange(service("ports:", old), head);
    expect(answers(report)).toEqual(marks(head));
    expect(report.summary.passed).toBe(true);
  });

  test("does not hide a like fault above it", async () => {
    const head = service("ports:", "- {name: new, port: 81, nodePort: 30081} # error", `${old} # error (old)`);
    expect(answers(await throwaway.rehearseChange(service("ports:", old), head))).toEqual(marks(head));
  });

  test("is gone once the change mends it", async () => {
    expect(answers(await throwaway.rehearseChange(service("ports:", old), service("ports: [{port: 80}]")))).toEqual([]);
  });
});

describe("a changed CRD", () => {
  const base = { "crd.yaml": widgets({ properties: { size: { type: "integer" } } }), "a.yaml": widget("size: 1") };

  test("is in force for the objects of the same change", async () => {
    const change = { "crd.yaml": size({ type: "integer" }), "a.yaml": widget("size: 1", "colour: red") };
    expect(answers(await throwaway.rehearseChange(base, change))).toEqual([]);
  });

  test("is tried with the objects that the change leaves alone", async () => {
    const change = { "crd.yaml": widgets({ properties: { length: { type: "integer" } } }) };
    expect(answers(await throwaway.rehearseChange(base, change))).toEqual(["a.yaml:5 error"]);
  });
});

test("a CRD's rule about changes is checked against the base", async () => {
  const crd = size({ type: "integer", "x-kubernetes-validations": [{ rule: "self >= oldSelf", message: "only up" }] });
  const base = { "crd.yaml": crd, "a.yaml": widget("size: 2") };
  const { findings } = await throwaway.rehearseChange(base, widget("size: 1"));
  expect(findings).toMatchObject([{ line: 5, isNew: true, message: expect.stringContaining("only up") }]);
});

describe("a kind whose CRD is elsewhere", () => {
  test("is a notice", async () => {
    const { findings, summary } = await throwaway.rehearse(widget("size: big"));
    expect(findings).toMatchObject([{ rule: "not-checked", help: expect.stringContaining("--crds") }]);
    expect(summary).toMatchObject({ passed: true, notChecked: 1 });
  });

  test.each(["kubectl-ssa", "kubectl-client"] as const)("is tried with --crds, under %s", async (applier) => {
    // Too long for a client-side apply's annotation.
    const crds = [createFolder({ "crd.yaml": size({ type: "integer", description: "x".repeat(300_000) }) }).root];
    const report = await throwaway.rehearseChange(widget("size: 1"), widget("size: big"), {
      applier,
      dryRun: { target: "local", crds },
    });
    expect(answers(report)).toEqual(["a.yaml:5 error"]);
  });
});

test("a missing namespace is made", async () => {
  const text = deployment({ namespace: "undeclared", replicas: -1 });
  expect(answers(await throwaway.rehearse(text))).toEqual(["a.yaml:5 error"]);
});

describe("no value of a Secret is told", () => {
  const secret = (...body) => object("v1 Secret", "{name: login}", ...body);

  test.each(
    Object.entries({
      "a number": secret("stringData: {pin: 73317331}"),
      "a list": secret("stringData: [hunter2]"),
      "a text for a map": secret("stringData: expected hunter2"),
      "bad base64": secret("data: {password: hunter2!}"),
      "bad JSON": secret("type: kubernetes.io/dockerconfigjson", "stringData: {.dockerconfigjson: hunter2}"),
      "an unknown field": secret("stringData: {a: 'unknown field \"hunter2\"'}", "strinData: {a: hunter2}"),
      "an immutable one": secret("immutable: true", "stringData: {password: hunter2}"),
    }),
  )("%s", async (_, text) => {
    const base = secret("immutable: true", "stringData: {password: hunter1}");
    for (const applier of ["kubectl-ssa", "kubectl-client"] as const) {
      const { findings } = await throwaway.rehearseChange(base, text, { applier });
      expect(findings).toContainEqual(expect.objectContaining({ evidence: "server", severity: "error" }));
      expect(JSON.stringify(findings.map((finding) => ({ ...finding, fix: null })))).not.toMatch(
        /hunter|aHVudGVy|7331/,
      );
    }
  });
});
