// Reads `metadata.managedFields`, where the API server records which manager owns each field.
import { childrenOf, isMapping, listAt, type Mapping, mappingAt, textAt, type Value } from "../manifest/value.js";
import { type FieldPath, formatPath, type Step, stepTo } from "./field-path.js";
import type { Schema } from "./schema.js";

/** The server treats the same name as a different manager for each operation (Apply or Update) and subresource. */
export interface Manager {
  readonly name: string;
  readonly operation: string;
  readonly subresource?: string;
}

export interface Ownership {
  readonly manager: Manager;
  readonly fields: readonly FieldPath[];
}

/** Whether the manager writes only when a person runs it. Unlike a controller, it will not write its value back. */
export function isDeployTool(manager: string): boolean {
  return /^(?:kubectl|oc$|k9s$|helm$|kapp$|before-first-apply$|terraform|hashicorp|pulumi|replicas-handover$)/i.test(
    manager,
  );
}

export function ownershipOf(object: Value): Ownership[] {
  // A write to `/scale` can leave one manager with two entries, of which the server reads only the last.
  const keyOf = (entry: Value): string =>
    ["manager", "operation", "subresource", ...(textAt(entry, "operation") === "Apply" ? [] : ["apiVersion"])]
      .map((key) => textAt(entry, key))
      .join("\n");
  const entries = new Map(listAt(object, "metadata", "managedFields").map((entry) => [keyOf(entry), entry]));
  return [...entries.values()].map((entry) => ({
    manager: {
      name: textAt(entry, "manager") ?? "",
      operation: textAt(entry, "operation") ?? "Update",
      subresource: textAt(entry, "subresource"),
    },
    fields: leavesOf(mappingAt(entry, "fieldsV1")).map(({ field }) => field),
  }));
}

/** FieldsV1 is a trie. A node is a member of the set if it has no children, or has the child ".". */
export function leavesOf(node: Mapping, prefix: FieldPath = []): { field: FieldPath; leaf: Value }[] {
  return Object.entries(node).flatMap(([label, child]) => {
    if (label === ".") return [{ field: prefix, leaf: child }];
    const step = stepOf(label);
    if (step === undefined) return [];
    return isMapping(child) && Object.keys(child).length > 0
      ? leavesOf(child, [...prefix, step])
      : [{ field: [...prefix, step], leaf: child }];
  });
}

/** The API server never records an owner for these fields. */
const UNOWNED =
  /^\.(?:apiVersion|kind|metadata\.(?:name|namespace|uid|resourceVersion|generation|creationTimestamp|selfLink|managedFields))$/;

/** Returns the fields that a manager would own after creating an object with this value. */
export function fieldsOfValue(value: Value, schema: Schema | undefined, prefix: FieldPath = []): FieldPath[] {
  if (value === null || UNOWNED.test(formatPath(prefix))) return [];
  const isWhole = schema ? schema.isAtomic : Array.isArray(value);
  const below = (isWhole ? [] : childrenOf(value)).flatMap(([key, child]) =>
    fieldsOfValue(child, schema?.child(key), [...prefix, typeof key === "string" ? key : stepTo(child, key, schema)]),
  );
  return prefix.length > 0 ? [prefix, ...below] : below;
}

export function labelOf(step: Step): string {
  if (typeof step !== "object") return typeof step === "string" ? `f:${step}` : `i:${step}`;
  return "key" in step ? `k:${JSON.stringify(step.key)}` : `v:${JSON.stringify(step.member)}`;
}

function stepOf(label: string): Step | undefined {
  const [type, text] = [label.slice(0, 2), label.slice(2)];
  if (type === "f:") return text;
  let value: Value;
  try {
    value = JSON.parse(text) as Value;
  } catch {
    return undefined;
  }
  if (type === "k:" && isMapping(value)) return { key: value };
  if (type === "i:" && typeof value === "number") return value;
  return type === "v:" ? { member: value } : undefined;
}
