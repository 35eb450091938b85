// The check, the dry run and the snapshot must say the same about a field that a controller writes too.
import { beforeAll, describe, expect, test } from "@jest/globals";
import { APPLIER_NAMES, APPLIERS } from "../../../src/appliers/appliers.js";
import { APPLY_PATCH, MERGE_PATCH } from "../../../src/cluster/api.js";
import { lintIn } from "../../support/cli.js";
import { useControlPlane } from "../../support/cluster.js";
import { shell } from "../../support/dry-run.js";
import { widgets } from "../../support/objects.js";
import { createChange, createFolder } from "../../support/repo.js";

const server = useControlPlane({ controllers: false });

const KINDS = {
  "a built-in kind": {
    collection: "/api/v1/namespaces/default/configmaps",
    field: ".data.size",
    objectOf: (name) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { name }, data: { size: "1" } }),
    controllersWrite: { data: { size: "2" } },
  },
  "a custom resource": {
    collection: "/apis/example.com/v1/namespaces/default/widgets",
    field: ".spec.size",
    objectOf: (name) => ({ apiVersion: "example.com/v1", kind: "Widget", metadata: { name }, spec: { size: 1 } }),
    controllersWrite: { spec: { size: 2 } },
  },
  "an APIService": {
    collection: "/apis/apiregistration.k8s.io/v1/apiservices",
    field: ".spec.versionPriority",
    objectOf: (name) => ({
      apiVersion: "apiregistration.k8s.io/v1",
      kind: "APIService",
      metadata: { name: `v1.${name}.example.org` },
      spec: { group: `${name}.example.org`, version: "v1", groupPriorityMinimum: 1, versionPriority: 1 },
    }),
    controllersWrite: { spec: { versionPriority: 2 } },
  },
};

/** The outcome for each of KINDS, in order. */
const EXPECTED = {
  "kubectl-ssa": ["conflict", "conflict", "conflict"],
  helm4: ["conflict", "conflict", "conflict"],
  "kubectl-ssa-force": ["reset", "reset", "reset"],
  flux: ["reset", "reset", "reset"],
  "argocd-ssa": ["reset", "reset", "reset"],
  "kubectl-client": ["reset", "reset", "reset"],
  argocd: ["reset", "reset", "reset"],
  helm3: ["reset", "none", "none"],
  kapp: ["reset", "reset", "reset"],
  replace: ["reset", "reset", "reset"],
  update: ["reset", "reset", "reset"],
  create: ["none", "none", "none"],
};

/** The check learns of the controller from a rule. The other two runs have no such rule, and must find it themselves. */
function ruleFiles({ apiVersion, kind }, field) {
  const target = apiVersion.includes("/") ? `${kind}.${apiVersion.split("/")[0]}` : kind;
  const rule = {
    id: "sized",
    summary: "A manifest sets a size that the sizer writes.",
    description: "The sizer writes the size.",
    severity: "error",
    claims: [{ target: [target], field, manager: "sizer" }],
    advice: "Delete the line.",
  };
  return { ".ssa-lint.yaml": "customRules: [rules]\n", "rules/sized.yaml": JSON.stringify(rule) };
}

beforeAll(async () => {
  const folder = createFolder({ "crd.yaml": widgets({ properties: { size: { type: "integer" } } }) });
  await shell(server, folder, "kubectl apply -f crd.yaml\nkubectl wait --for=condition=Established -f crd.yaml");
});

describe("a binding whose role changes", () => {
  const group = "rbac.authorization.k8s.io";
  const binding = (name, role) => ({
    apiVersion: `${group}/v1`,
    kind: "RoleBinding",
    metadata: { name, namespace: "default" },
    roleRef: { apiGroup: group, kind: "ClusterRole", name: role },
  });

  test.each([
    ["argocd", []],
    ["argocd-ssa", ["rejected"]],
    ["kubectl-client", ["rejected"]],
  ] as const)("under %s", async (applier, expected) => {
    const [base, head] = ["edit", "view"].map((role) => ({
      "a.yaml": JSON.stringify(binding(applier, role), null, 1),
    }));
    const live = await server.api.request("POST", `/apis/${group}/v1/namespaces/default/rolebindings`, {
      body: binding(applier, "edit"),
      query: { fieldManager: APPLIERS[applier].fieldManager },
    });
    const snapshot = createFolder({ "live.json": JSON.stringify(live.body) }).path("live.json");
    const cluster = { api: server.api, isThrowaway: false, version: "v1.34.0", stop: () => Promise.resolve() };
    const change = createChange(base, head);
    for (const evidence of [{}, { snapshot }, { cluster, dryRun: { target: "live" as const } }]) {
      const { findings } = await lintIn(change, { applier, base: "main", ...evidence });
      expect(findings.map(({ outcome }) => outcome)).toEqual(expected);
    }
  });

  test("is recreated by the commands that Argo CD runs", async () => {
    const folder = createFolder({
      "old.json": JSON.stringify(binding("reconciled", "edit")),
      "new.json": JSON.stringify(binding("reconciled", "view")),
    });
    await shell(
      server,
      folder,
      "kubectl apply -f old.json\nkubectl auth reconcile -f new.json\nkubectl apply -f new.json",
    );
    const { body } = await server.api.request("GET", `/apis/${group}/v1/namespaces/default/rolebindings/reconciled`);
    expect(body).toMatchObject({ roleRef: { name: "view" } });
  });
});

describe.each(Object.keys(KINDS))("on %s", (about) => {
  const { collection, field, objectOf, controllersWrite } = KINDS[about];

  /** Deploys the object, lets the controller write to it, and returns the live object. */
  async function deployAndDrift(applier, object) {
    const { mode, fieldManager } = APPLIERS[applier];
    const url = `${collection}/${object.metadata.name}`;
    const write = { body: object, query: { fieldManager } };
    const deployed = mode.endsWith("apply")
      ? await server.api.request("PATCH", url, { ...write, contentType: APPLY_PATCH })
      : await server.api.request("POST", collection, write);
    expect(deployed).toMatchObject({ status: 201 });
    const drift = { body: controllersWrite, contentType: MERGE_PATCH, query: { fieldManager: "sizer" } };
    const drifted = await server.api.request("PATCH", url, drift);
    expect(drifted).toMatchObject({ status: 200 });
    return drifted.body;
  }

  test.each(APPLIER_NAMES)("%s", async (applier) => {
    const before = objectOf(applier);
    const live = await deployAndDrift(applier, before);
    // The change adds a label and leaves the field alone. A plain update must name the live version.
    const version = APPLIERS[applier].writesWithoutReading && { resourceVersion: live.metadata.resourceVersion };
    const after = { ...before, metadata: { ...before.metadata, ...version, labels: { edited: "yes" } } };
    const [base, head] = [before, after].map((object) => ({ "a.yaml": JSON.stringify(object, null, 1) }));
    const change = createChange(base, head);
    const snapshot = createFolder({ "live.json": JSON.stringify(live) }).path("live.json");
    const cluster = { api: server.api, isThrowaway: false, version: "v1.34.0", stop: () => Promise.resolve() };
    const outcomeIn = ({ findings }) => {
      expect(findings.filter(({ rule }) => rule === "not-checked")).toEqual([]);
      return findings.find((finding) => finding.field === field)?.outcome ?? "none";
    };

    const expected = EXPECTED[applier][Object.keys(KINDS).indexOf(about)];
    expect({
      check: outcomeIn(await lintIn(createFolder({ ...head, ...ruleFiles(after, field) }), { applier })),
      dryRun: outcomeIn(await lintIn(change, { applier, base: "main", dryRun: { target: "live" }, cluster })),
      snapshot: outcomeIn(await lintIn(change, { applier, base: "main", snapshot })),
    }).toEqual({ check: expected, dryRun: expected, snapshot: expected });
  });
});
