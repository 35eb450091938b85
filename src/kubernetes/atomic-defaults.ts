// The defaults that the server fills in inside an atomic list or map. An apply replaces such a value whole, so a tool that
// predicts the result without asking the server expects the defaults to vanish.
import { memoize, memoizeWeakly } from "../collections.js";
import { expandPattern, type FieldPattern, parsePattern } from "../manifest/field-pattern.js";
import { isMapping, type Mapping, type Path, type Value, valueAt } from "../manifest/value.js";
import wellKnown from "./atomic-defaults.generated.json" with { type: "json" };
import { Schema } from "./schema.js";

/** Keyed by field, such as `.spec.rules[*].backendRefs[*].kind`. */
export type Defaults = Readonly<Mapping>;

const WELL_KNOWN: Partial<Record<string, Defaults>> = wellKnown;

/** Go always writes a quantity out, so a `resourceFieldRef` without a divisor is stored with "0". */
function divisorsIn(pod: string): Defaults {
  const lists = [
    "containers[*].env[*].valueFrom",
    "initContainers[*].env[*].valueFrom",
    "volumes[*].downwardAPI.items[*]",
    "volumes[*].projected.sources[*].downwardAPI.items[*]",
  ];
  return Object.fromEntries(lists.map((list) => [`${pod}.${list}.resourceFieldRef.divisor`, "0"]));
}

const OF_WORKLOAD = divisorsIn(".spec.template.spec");

/** Only what the server adds while it converts an object. A Go client can work out a built-in kind's other defaults. */
const BUILT_IN: Partial<Record<string, Defaults>> = {
  Pod: divisorsIn(".spec"),
  "CronJob.batch": divisorsIn(".spec.jobTemplate.spec.template.spec"),
  "DaemonSet.apps": OF_WORKLOAD,
  "Deployment.apps": OF_WORKLOAD,
  "Job.batch": OF_WORKLOAD,
  "ReplicaSet.apps": OF_WORKLOAD,
  "StatefulSet.apps": {
    ...OF_WORKLOAD,
    ".spec.volumeClaimTemplates[*].apiVersion": "v1",
    ".spec.volumeClaimTemplates[*].kind": "PersistentVolumeClaim",
  },
};

export function atomicDefaultsIn(schema: Schema | undefined, field = "", isInAtomic = false): Defaults {
  if (!schema || field === ".status" || field === ".metadata") return {};
  const isInside = isInAtomic || schema.isAtomic;
  const defaults = { ...atomicDefaultsIn(schema.child(0), `${field}[*]`, isInside) };
  for (const name of schema.fieldNames) {
    const [child, childField] = [
      schema.child(name),
      /^[\w-]+$/.test(name) ? `${field}.${name}` : `${field}["${name}"]`,
    ];
    if (isInside && child?.default != null) defaults[childField] = child.default;
    Object.assign(defaults, atomicDefaultsIn(child, childField, isInside));
  }
  return defaults;
}

const defaultsOfCrd = memoizeWeakly((crd: Mapping) =>
  memoize((apiVersion: string) => atomicDefaultsIn(Schema.ofCustom(crd, apiVersion))),
);

/** A CRD in the repository is the one that the cluster has, so it wins over the table of well-known kinds. */
export function atomicDefaultsOf(
  groupKind: string,
  apiVersion: string,
  crd: Mapping | undefined,
): Defaults | undefined {
  return crd ? defaultsOfCrd(crd)(apiVersion) : (BUILT_IN[groupKind] ?? WELL_KNOWN[groupKind]);
}

export interface MissingDefault {
  /** The map that lacks the key. */
  readonly parent: Path;
  readonly key: string;
  readonly value: Value;
}

const patternsOf = memoizeWeakly((defaults: Defaults) =>
  Object.entries(defaults).flatMap(([field, value]): { parents: FieldPattern; key: string; value: Value }[] => {
    const pattern = parsePattern(field) ?? [];
    const key = pattern.at(-1);
    return typeof key === "string" ? [{ parents: pattern.slice(0, -1), key, value }] : [];
  }),
);

export function missingDefaultsIn(body: Mapping, defaults: Defaults): MissingDefault[] {
  return patternsOf(defaults).flatMap(({ parents, key, value }) =>
    expandPattern(body, parents, true).flatMap(({ path }) => {
      const parent = valueAt(body, path);
      return isMapping(parent) && parent[key] == null ? { parent: path, key, value } : [];
    }),
  );
}
