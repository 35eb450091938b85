// The emulated client-side appliers leave the same object, with the same owners, as the real ones.
import { beforeAll, describe, expect, test } from "@jest/globals";
import { parse } from "yaml";
import { APPLIERS } from "../../../src/appliers/appliers.js";
import { MERGE_PATCH } from "../../../src/cluster/api.js";
import { manifestOf } from "../../../src/units/unit.js";
import { DynamicClient } from "../../../src/verify/dry-run/dynamic-client.js";
import { send } from "../../../src/verify/dry-run/write.js";
import { useControlPlane } from "../../support/cluster.js";
import { shell } from "../../support/dry-run.js";
import { CHART, object, widget, widgets, withContainer } from "../../support/objects.js";
import { crd, deployment } from "../../support/manifests.js";
import { createFolder } from "../../support/repo.js";

const server = useControlPlane({ controllers: false });
let objects: DynamicClient;

beforeAll(async () => {
  const folder = createFolder({ "crd.yaml": widgets({ "x-kubernetes-preserve-unknown-fields": true }) });
  await shell(server, folder, "kubectl apply -f crd.yaml\nkubectl wait --for=condition=Established -f crd.yaml");
  objects = new DynamicClient(server.api);
  await objects.discover();
});

const withSpec = (field) => deployment().replace("spec:\n", `spec:\n  ${field}\n`);
const withVolume = (source) =>
  withContainer().replace("      containers:", `      volumes: [{name: v, ${source}}]\n$&`);
const containers = (...list) => ({ spec: { template: { spec: { containers: list } } } });
const settings = (data) => object("v1 ConfigMap", "{name: settings}", `data: ${data}`);
const gadgets = crd().replaceAll("idget", "atch").replace("wd", "wt");
const apiService = object(
  "apiregistration.k8s.io/v1 APIService",
  "{name: v1.other.example.com}",
  "spec: {group: other.example.com, version: v1, groupPriorityMinimum: 1, versionPriority: 1}",
);

/** A manifest, what another manager then writes, and the next manifest. */
const HISTORIES = {
  "a dropped count that was scaled": [deployment({ replicas: 5 }), { spec: { replicas: 7 } }, deployment()],
  "an unchanged count that was scaled": [
    deployment({ replicas: 5 }),
    { spec: { replicas: 7 } },
    deployment({ replicas: 5 }),
  ],
  "a count that was never set": [deployment(), { spec: { replicas: 7 } }, deployment({ image: "web:2" })],
  "a null count": [deployment(), { spec: { replicas: 7 } }, deployment({ replicas: null })],
  "a switch of strategy": [deployment(), {}, withSpec("strategy: {type: Recreate}")],
  "another's part of a union": [
    withSpec("strategy: {type: RollingUpdate}"),
    { spec: { strategy: { rollingUpdate: { maxSurge: 3 } } } },
    withSpec("strategy: {type: RollingUpdate}"),
  ],
  "a switch of a volume's source": [withVolume(""), {}, withVolume("configMap: {name: a}")],
  "another's item in a keyed list": [
    withContainer("env: [{name: A, value: a}, {name: B, value: b}]", "args: [a]"),
    containers(
      { name: "side", image: "side" },
      { name: "main", image: "web", args: ["x"], env: [{ name: "A", value: "a" }, { name: "B" }, { name: "X" }] },
    ),
    withContainer("env: [{name: B, value: c}]", "args: [a]"),
  ],
  "a dropped list with another's item": [
    withContainer("env: [{name: A, value: a}]"),
    containers({ name: "side", image: "side" }, { name: "main", image: "web", env: [{ name: "A" }, { name: "X" }] }),
    withContainer(),
  ],
  "an emptied map with another's key": [settings("{a: b}"), { data: { x: "z" } }, settings("{}")],
  "a custom resource": [
    widget("size: 1", "colour: red", "tags: [a]", "parts: {a: 1}"),
    { spec: { size: 2, tags: ["a", "x"], parts: { x: 1 } } },
    widget("size: 1", "tags: [a]", "parts: {b: 1}"),
  ],
  "a CRD": [gadgets, { spec: { names: { shortNames: ["other"] } } }, gadgets],
  "an APIService": [apiService, { spec: { versionPriority: 2 } }, apiService],
};

describe.each([
  ["kubectl-client", "kubectl apply -f chart/templates/a.yaml"],
  ["helm3", "helm upgrade --install $RELEASE chart"],
] as const)("%s", (applier, command) => {
  const applySettings = { applier, fieldManager: APPLIERS[applier].fieldManager, isAssumed: false };
  const toManifest = (text) => manifestOf(parse(text), { applySettings, unit: { namespace: "default" } });
  let releases = 0;

  async function play([first, drift, second], deploy) {
    const manifest = toManifest(first);
    await deploy(first, undefined);
    const options = { body: drift, contentType: MERGE_PATCH, query: { fieldManager: "other" } };
    expect(await objects.request("PATCH", manifest, options)).toMatchObject({ status: 200 });
    await deploy(second, first);
    const { spec, data, metadata } = await objects.get(manifest);
    await shell(server, createFolder({ first }), "kubectl delete -f first");
    const others = metadata.managedFields.find(({ manager }) => manager === "other")?.fieldsV1;
    return { spec, data, others };
  }

  test.each(Object.entries(HISTORIES))("%s", async (_, history) => {
    const script = `RELEASE=demo-${++releases}\n${command}`;
    const real = await play(history, (text) =>
      shell(server, createFolder({ "chart/Chart.yaml": CHART, "chart/templates/a.yaml": text }), script, "helm3"),
    );
    const emulated = await play(history, async (text, previous) => {
      const manifest = toManifest(text);
      const write = {
        manifest,
        applySettings,
        body: manifest.body,
        previous: previous && parse(previous),
        isDryRun: false,
      };
      expect((await send(objects, write)).response).toMatchObject({ ok: true });
    });
    expect(emulated).toEqual(real);
  });
});
