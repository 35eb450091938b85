// What an applier leaves alone must not be reported by the check, the dry run or either kind of snapshot.
import { expect, test } from "@jest/globals";
import { APPLIERS } from "../../../src/appliers/appliers.js";
import { APPLY_PATCH, MERGE_PATCH } from "../../../src/cluster/api.js";
import { groupKindOf } from "../../../src/kubernetes/kinds.js";
import { DynamicClient } from "../../../src/verify/dry-run/dynamic-client.js";
import { exportSnapshot } from "../../../src/verify/snapshot/export.js";
import { lintIn } from "../../support/cli.js";
import { useControlPlane } from "../../support/cluster.js";
import { application, RESPECT } from "../../support/deployers.js";
import { shell } from "../../support/dry-run.js";
import { createChange, createFolder } from "../../support/repo.js";

const server = useControlPlane({ controllers: false });

const service = (selector) => ({ apiVersion: "v1", kind: "Service", spec: { clusterIP: "None", selector } });
const policy = (peer) => ({
  apiVersion: "networking.k8s.io/v1",
  kind: "NetworkPolicy",
  spec: { podSelector: {}, ingress: [{ from: [peer] }] },
});
const ROLE = {
  apiVersion: "rbac.authorization.k8s.io/v1",
  kind: "ClusterRole",
  aggregationRule: { clusterRoleSelectors: [{ matchLabels: { a: "b" } }] },
  rules: [],
};
const ADDS_KEY = { before: service({ app: "web" }), write: { spec: { selector: { hash: "5d8f" } } } };
const CHANGES_KEY = { before: service({ app: "web" }), write: { spec: { selector: { app: "green" } } } };
const FILLS_RULES = { before: ROLE, write: { rules: [{ apiGroups: [""], resources: ["pods"], verbs: ["get"] }] } };

const argo = (ignore, ...options) => ({
  "app.yaml": application({
    source: { path: "web" },
    destination: { namespace: "default" },
    ignoreDifferences: [{ group: "*", kind: "*", ...ignore }],
    syncPolicy: { syncOptions: [...RESPECT.syncOptions, ...options] },
  }),
});
const rebase = (path, sources) => ({
  "kapp.yaml": JSON.stringify({
    apiVersion: "kapp.k14s.io/v1alpha1",
    kind: "Config",
    rebaseRules: [{ path, type: "copy", sources, resourceMatchers: [{ allMatcher: {} }] }],
  }),
});
const SERVER_SIDE = "ServerSideApply=true";

let objectsMade = 0;

/** Deploys `before`, lets `operator` write, and returns the outcomes that each way of checking reports for `after`. */
async function outcomesOf({ applier, before, after = before, write, files = {} }) {
  const objects = new DynamicClient(server.api);
  await objects.discover();
  const metadata = { name: `object-${objectsMade++}`, ...(before.kind !== "ClusterRole" && { namespace: "default" }) };
  const address = { ...before, namespace: "", ...metadata };
  const { mode, fieldManager } = APPLIERS[applier];
  const deploy = { body: { ...before, metadata }, query: { fieldManager } };
  const deployed = mode.endsWith("apply")
    ? await objects.request("PATCH", address, { ...deploy, contentType: APPLY_PATCH })
    : await objects.request("POST", address, deploy);
  const drift = { body: write, contentType: MERGE_PATCH, query: { fieldManager: "operator" } };
  const drifted = await objects.request("PATCH", address, drift);
  expect([deployed, drifted]).toMatchObject([{ status: 201 }, { status: 200 }]);

  const declared = [{ ...address, groupKind: groupKindOf(before.apiVersion, before.kind) }];
  const cluster = { api: server.api, isThrowaway: false, version: "v1.34.0", stop: () => Promise.resolve() };
  const exported = await exportSnapshot(cluster, { declared, namespaces: [], progress: () => {} });
  const snapshots = createFolder({ dump: JSON.stringify(drifted.body), export: exported.text });
  const head = { "web/a.yaml": JSON.stringify({ ...after, metadata: { ...metadata, labels: { edited: "yes" } } }) };
  const change = createChange({ ...files, "web/a.yaml": JSON.stringify(deploy.body) }, head);
  const outcomes = async (request) =>
    (await lintIn(change, { applier, base: "main", ...request })).findings.map(({ outcome, rule }) => outcome ?? rule);
  return {
    check: await outcomes({}),
    dryRun: await outcomes({ dryRun: { target: "live" }, cluster }),
    dump: await outcomes({ snapshot: snapshots.path("dump") }),
    export: await outcomes({ snapshot: snapshots.path("export") }),
  };
}

test.each(
  Object.entries({
    "kapp's default rule for an aggregated role": { applier: "kapp", ...FILLS_RULES },
    "a rebase rule": { applier: "kapp", ...CHANGES_KEY, files: rebase(["spec", "selector"], ["existing"]) },
    "a rebase rule for a key that the manifest omits": {
      applier: "kapp",
      ...ADDS_KEY,
      files: rebase(["spec", "selector", "hash"], ["new", "existing"]),
    },
    "a client-side patch of an atomic map": { applier: "kubectl-client", ...ADDS_KEY },
    "a client-side patch of another key": { applier: "helm3", ...ADDS_KEY, after: service({ app: "shop" }) },
    "Argo CD ignoring one key of an atomic map": {
      applier: "argocd-ssa",
      ...CHANGES_KEY,
      files: argo({ jsonPointers: ["/spec/selector/app"] }, SERVER_SIDE),
    },
    "Argo CD ignoring a key that the manifest omits": {
      applier: "argocd-ssa",
      ...ADDS_KEY,
      files: argo({ jsonPointers: ["/spec/selector/hash"] }, SERVER_SIDE),
    },
    "Argo CD ignoring an immutable field": {
      applier: "argocd",
      before: { apiVersion: "v1", kind: "Secret", type: "example.com/a" },
      after: { apiVersion: "v1", kind: "Secret", type: "example.com/b" },
      write: {},
      files: argo({ jsonPointers: ["/type"] }),
    },
    "another way to write an empty selector": {
      applier: "kubectl-ssa-force",
      before: policy({ podSelector: { matchLabels: { a: "b" } } }),
      after: policy({ podSelector: { matchLabels: {} } }),
      write: policy({ podSelector: {} }),
    },
  }),
)("nothing is reported with %s", async (_, history) => {
  expect(await outcomesOf(history)).toEqual({ check: [], dryRun: [], dump: [], export: [] });
});

test.each(
  Object.entries({
    "a key that a client-side patch sets back": { applier: "kubectl-client", ...CHANGES_KEY },
    "a key that a client-side patch adds again": {
      applier: "kubectl-client",
      before: service({ app: "web", tier: "a" }),
      write: { spec: { selector: { tier: null } } },
    },
    "a key that a forced apply drops": { applier: "kubectl-ssa-force", ...ADDS_KEY },
    "a key that kapp has no rule for": { applier: "kapp", ...ADDS_KEY },
    "a key other than the ignored one": {
      applier: "argocd-ssa",
      ...CHANGES_KEY,
      files: argo({ jsonPointers: ["/spec/selector/hash"] }, SERVER_SIDE),
    },
    "one empty selector in place of another": {
      applier: "kubectl-ssa-force",
      before: policy({ namespaceSelector: {} }),
      write: policy({ podSelector: {} }),
    },
    "an empty selector in place of none": {
      applier: "kubectl-client",
      before: policy({ podSelector: { matchLabels: { a: "b" } }, namespaceSelector: {} }),
      write: policy({ podSelector: { matchLabels: { a: "b" } } }),
    },
  }),
)("a reset is reported for %s", async (_, history) => {
  // No rule knows this operator, so the check alone cannot see its write.
  expect(await outcomesOf(history)).toEqual({ check: [], dryRun: ["reset"], dump: ["reset"], export: ["reset"] });
});

test("kubectl itself keeps an added key of an atomic map, and sets back a changed one", async () => {
  const folder = createFolder({ "a.yaml": JSON.stringify({ ...service({ app: "web" }), metadata: { name: "web" } }) });
  const write = `kubectl patch -f a.yaml -p '{"spec":{"selector":{"app":"green","hash":"5d8f"}}}'`;
  const script = `{ kubectl apply -f a.yaml; ${write}; kubectl apply -f a.yaml; } >&2; kubectl get -f a.yaml -o jsonpath={.spec.selector}`;
  expect(JSON.parse(await shell(server, folder, script))).toEqual({ app: "web", hash: "5d8f" });
});
