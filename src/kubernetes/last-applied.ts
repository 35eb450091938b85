import { type Mapping, mappingAt, type Path, textAt, type Value, without, withValue } from "../manifest/value.js";
import { builtInTraits, groupKindOf } from "./kinds.js";

const KEY = "kubectl.kubernetes.io/last-applied-configuration";
export const LAST_APPLIED: Path = ["metadata", "annotations", KEY];

/** Returns the size of an object's annotations after a client-side apply has added `last-applied-configuration`. */
export function annotationBytesOf(object: Value): number {
  const own: Mapping = mappingAt(without(mappingAt(object, "metadata", "annotations"), [KEY]));
  const groupKind = groupKindOf(textAt(object, "apiVersion") ?? "", textAt(object, "kind") ?? "");
  const lacksNamespace = builtInTraits(groupKind)?.namespaced && !textAt(object, "metadata", "namespace");
  const placed = lacksNamespace ? withValue(object, ["metadata", "namespace"], "default") : object;
  // Go writes each of these characters as a six-byte escape.
  const record = JSON.stringify(withValue(placed, ["metadata", "annotations"], own)).replace(
    /[<>&\u2028\u2029]/g,
    "\\u0000",
  );
  const others = Object.entries(own).map(([key, value]) => key + (textAt(value) ?? ""));
  return Buffer.byteLength(`${others.join("")}${KEY}${record}\n`);
}
