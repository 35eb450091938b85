import { isMapping, listAt, type Mapping, mappingAt, textAt, type Value } from "../manifest/value.js";
import type { FieldPath, Step } from "./field-path.js";

/** An Update and an Apply under one name are two managers, and so are writes through different subresources. */
export interface Manager {
  readonly name: string;
  readonly operation: string;
  readonly subresource?: string;
}

export interface Ownership {
  readonly manager: Manager;
  readonly fields: readonly FieldPath[];
}

export function ownershipOf(object: Value): Ownership[] {
  return listAt(object, "metadata", "managedFields").map((entry) => ({
    manager: {
      name: textAt(entry, "manager") ?? "",
      operation: textAt(entry, "operation") ?? "Update",
      subresource: textAt(entry, "subresource"),
    },
    fields: fieldsIn(mappingAt(entry, "fieldsV1"), []),
  }));
}

/** FieldsV1 is a trie. A node is a member of the set if it has no children, or has the child ".". */
function fieldsIn(node: Mapping, prefix: FieldPath): FieldPath[] {
  return Object.entries(node).flatMap(([label, child]) => {
    if (label === ".") return [prefix];
    const step = stepOf(label);
    if (step === undefined) return [];
    return isMapping(child) && Object.keys(child).length > 0 ? fieldsIn(child, [...prefix, step]) : [[...prefix, step]];
  });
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
