// What rules need to know about Kubernetes objects and CEL cannot work out by itself.
import { quantityOf } from "../kubernetes/meaning.js";
import { containersOf, flagOf } from "../kubernetes/workloads.js";
import { holdsPlaceholder } from "../manifest/placeholders.js";
import { listAt, textAt, type Value } from "../manifest/value.js";
import { code } from "../words.js";

/** By signature. A function that cannot answer gives null. */
export const FUNCTIONS: Record<string, (value: Value, name: string) => unknown> = {
  "containers(dyn): list": containersOf,
  "flag(dyn, string): string": flagOf,
  "env(dyn, string): dyn": (container, name) => {
    const entry = listAt(container, "env").findLast((candidate) => textAt(candidate, "name") === name);
    return entry === undefined || textAt(entry, "valueFrom", "fieldRef", "fieldPath")
      ? null
      : (textAt(entry, "value") ?? "");
  },
  "quantity(dyn): dyn": (value) => quantityOf(value) ?? null,
  "isPlaceholder(dyn): bool": holdsPlaceholder,
  "decode(dyn): string": (value) => Buffer.from(textAt(value) ?? "", "base64").toString(),
  "parseJson(dyn): dyn": (value) => {
    try {
      return JSON.parse(textAt(value) ?? "") as Value;
    } catch {
      return null;
    }
  },
  // Go writes each of these three characters as a six-byte escape.
  "jsonSize(dyn): double": (value) => Buffer.byteLength(JSON.stringify(value).replace(/[<>&]/g, "\\u0000")),
  "code(dyn): string": (value) => code(textAt(value) ?? JSON.stringify(value)),
};
