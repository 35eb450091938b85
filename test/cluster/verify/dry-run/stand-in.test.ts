import { beforeAll, expect, test } from "@jest/globals";
import { parse } from "yaml";
import { valueAt } from "../../../../src/manifest/value.js";
import { manifestOf } from "../../../../src/units/unit.js";
import { DynamicClient } from "../../../../src/verify/dry-run/dynamic-client.js";
import { standIn } from "../../../../src/verify/dry-run/stand-in.js";
import { tryApply } from "../../../../src/verify/dry-run/try-apply.js";
import { useControlPlane } from "../../../support/cluster.js";
import { object } from "../../../support/objects.js";

const server = useControlPlane({ controllers: false });
const applySettings = { applier: "kubectl-ssa", fieldManager: "kubectl", isAssumed: false } as const;
let objects: DynamicClient;

beforeAll(() => (objects = new DynamicClient(server.api)).discover());

const toManifest = (text) => manifestOf(parse(text), { applySettings, unit: { namespace: "default" } });

async function deploy(manifest, previous?) {
  const request = { manifest, applySettings, body: manifest.body, previous: previous?.body, claims: [] };
  return (await tryApply(objects, { ...request, isDryRun: false, isThrowaway: true })).observations;
}

function writeFor(target, path, writes?) {
  const bindings = { value: valueAt(target.body, path) };
  return standIn(objects, { spec: { writes }, manager: "operator", target, path, bindings });
}

test.each([
  ["a label", "v1 ConfigMap", "{name: a, labels: {a: b}}", "", ["metadata", "labels", "a"]],
  ["bytes", "v1 Secret", "{name: b}", 'data: {a: ""}', ["data", "a"]],
  [
    "a boolean",
    "v1 ServiceAccount",
    "{name: c}",
    "automountServiceAccountToken: true",
    ["automountServiceAccountToken"],
  ],
  ["a list", "v1 ServiceAccount", "{name: d}", "imagePullSecrets: [{name: a}]", ["imagePullSecrets"]],
  ["an empty list", "v1 ServiceAccount", "{name: e}", "imagePullSecrets: []", ["imagePullSecrets"]],
  ["a map", "v1 Service", "{name: f}", "spec: {selector: {a: b}, ports: [{port: 80}]}", ["spec", "selector"]],
])("with no value from the rule, a stand-in still takes %s", async (_, type, metadata, body, path) => {
  const manifest = toManifest(object(type, metadata, body));
  expect(await deploy(manifest)).toEqual([]);
  expect(await writeFor(manifest, path)).toBe(true);
  expect(await deploy(manifest, manifest)).toMatchObject([{ outcome: "conflict", manager: "operator", path }]);
});

test("a rule's value is sanitized like a manifest's", async () => {
  const spec = "spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], csi: {driver: a, volumeHandle: a}}";
  const volume = toManifest(object("v1 PersistentVolume", "{name: a}", spec));
  const policy = ["spec", "persistentVolumeReclaimPolicy"];
  await deploy(volume);
  await writeFor(volume, policy, '"Delete"');
  expect(valueAt(await objects.get(volume), policy)).toBe("Retain");
});

test("stringData overwrites a stand-in's key without a conflict, and a key dropped from it stays", async () => {
  const [before, after] = ["{a: b, old: c}", "{a: b}"].map((keys) =>
    toManifest(object("v1 Secret", "{name: text}", `stringData: ${keys}`)),
  );
  await deploy(before);
  await writeFor(before, ["stringData", "a"]);
  expect(await deploy(after, before)).toMatchObject([
    { outcome: "reset", manager: "operator", path: ["stringData", "a"] },
    { outcome: "left-behind", field: ".data.old" },
  ]);
});
