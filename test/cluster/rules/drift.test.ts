// The server judges the tables of what it drops and what it adds.
import { expect, test } from "@jest/globals";
import { parse } from "yaml";
import { atomicDefaultsOf, missingDefaultsIn } from "../../../src/kubernetes/atomic-defaults.js";
import { DROPPED_FROM_SCHEMA, DROPPED_VALUES, droppedValuesIn } from "../../../src/kubernetes/dropped-values.js";
import { API_SERVICE, CRD, groupKindOf } from "../../../src/kubernetes/kinds.js";
import { firstDifference, valueAt, without, withValue } from "../../../src/manifest/value.js";
import { eventually, useControlPlane } from "../../support/cluster.js";
import { widget, widgets } from "../../support/objects.js";

const server = useControlPlane({ controllers: false });

async function stored(body, flags = ["--dry-run=server"]) {
  const args = ["apply", "--server-side", "-o", "json", "-f", "-", ...flags];
  const { stdout, stderr } = await server.kubectl(args, JSON.stringify(body));
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

/** The paths of the values that have no children. */
function leavesOf(value, path = []) {
  const children = value && typeof value === "object" ? Object.entries(value) : [];
  if (children.length === 0) return [path];
  return children.flatMap(([key, child]) => leavesOf(child, [...path, Array.isArray(value) ? Number(key) : key]));
}

const lackedBy = (body, other) => leavesOf(body).filter((path) => valueAt(other, path) === undefined);

test("the server drops exactly the values of the table", async () => {
  const places = DROPPED_VALUES[CRD];
  const property = { type: "string", ...DROPPED_FROM_SCHEMA, minLength: 0, default: "" };
  const schema = { openAPIV3Schema: { type: "object", properties: { nullable: { type: "array", items: property } } } };
  const column = {
    name: "A",
    type: "string",
    jsonPath: ".a",
    ...places[".spec.versions[*].additionalPrinterColumns[*]"],
  };
  const crd = {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "gadgets.example.com", ...places[".metadata"] },
    spec: {
      ...places[".spec"],
      group: "example.com",
      scope: "Cluster",
      names: { kind: "Gadget", plural: "gadgets", ...places[".spec.names"] },
      versions: [
        { name: "v1", served: true, storage: true, schema, ...places[".spec.versions[*]"] },
        { name: "v2", served: false, storage: false, schema, additionalPrinterColumns: [column] },
      ],
    },
  };
  const service = {
    apiVersion: "apiregistration.k8s.io/v1",
    kind: "APIService",
    metadata: { name: "v1.example.org" },
    spec: {
      group: "example.org",
      version: "v1",
      groupPriorityMinimum: 1,
      versionPriority: 1,
      ...DROPPED_VALUES[API_SERVICE][".spec"],
    },
  };

  for (const body of [crd, service]) {
    const predicted = droppedValuesIn(body, groupKindOf(body.apiVersion, body.kind));
    const live = await stored(body);
    expect(predicted.map(String).sort()).toEqual(lackedBy(body, live).map(String).sort());
    const fixed = predicted.reduce(without, body);
    expect((await stored(fixed)).spec).toEqual(live.spec);
  }
});

async function expectDefaults(body, crd, count) {
  const groupKind = groupKindOf(body.apiVersion, body.kind);
  const missing = missingDefaultsIn(body, atomicDefaultsOf(groupKind, body.apiVersion, crd));
  const live = await eventually(() => stored(body));
  expect(missing).toHaveLength(count);
  for (const { parent, key, value } of missing) expect(valueAt(live, [...parent, key])).toEqual(value);
  return { missing, live };
}

test("the server adds a divisor, and a claim template's type, and keeps what the advice writes", async () => {
  const resourceFieldRef = { containerName: "main", resource: "limits.cpu" };
  const env = [{ name: "CPUS", valueFrom: { resourceFieldRef } }];
  const downwardAPI = { items: [{ path: "cpus", resourceFieldRef }] };
  const spec = {
    initContainers: [{ name: "first", image: "web", env }],
    containers: [{ name: "main", image: "web", env }],
    volumes: [
      { name: "a", downwardAPI },
      { name: "b", projected: { sources: [{ downwardAPI }] } },
    ],
  };
  const claim = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
  const body = {
    apiVersion: "apps/v1",
    kind: "StatefulSet",
    metadata: { name: "store" },
    spec: {
      selector: { matchLabels: { app: "store" } },
      template: { metadata: { labels: { app: "store" } }, spec },
      volumeClaimTemplates: [{ metadata: { name: "data" }, spec: claim }],
    },
  };
  const { missing } = await expectDefaults(body, undefined, 6);

  // Claim templates are immutable, so the advice is applied to an object that exists.
  await stored(body, []);
  const advised = missing.map(({ parent, key, value }) => [[...parent, key], key === "divisor" ? "1" : value]);
  const live = await stored(advised.reduce((object, [path, value]) => withValue(object, path, value), body));
  expect(advised.map(([path]) => [path, valueAt(live, path)])).toEqual(advised);
});

test("the server adds a CRD's defaults, of which those in atomic values count", async () => {
  const items = {
    type: "object",
    required: ["name"],
    properties: { name: { type: "string" }, weight: { type: "integer", default: 1 } },
  };
  const properties = {
    atomic: { type: "array", items },
    keyed: { type: "array", items, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"] },
    whole: { ...items, "x-kubernetes-map-type": "atomic" },
    plain: items,
  };
  const crd = parse(widgets({ properties }));
  await stored(crd, []);
  const body = parse(
    widget("atomic: [{name: a}, {name: b, weight: 0}]", "keyed: [{name: a}]", "whole: {name: a}", "plain: {name: a}"),
  );
  const { missing, live } = await expectDefaults(body, crd, 2);

  expect(missing.map(({ parent }) => parent.join("."))).toEqual(["spec.atomic.0", "spec.whole"]);
  const written = missing.reduce((object, { parent, key, value }) => withValue(object, [...parent, key], value), body);
  expect(firstDifference(live.spec, (await stored(written)).spec)).toBeUndefined();
});
