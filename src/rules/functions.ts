// The functions that ssa-lint adds to CEL for reading Kubernetes objects.
import { memoizeWeakly } from "../collections.js";
import { builtInTraits, groupKindOf } from "../kubernetes/kinds.js";
import { annotationBytesOf } from "../kubernetes/last-applied.js";
import { quantityOf } from "../kubernetes/normalize.js";
import { missesLabels } from "../kubernetes/selectors.js";
import { commandLineOf, containersOf, flagsOf } from "../kubernetes/workloads.js";
import { holdsPlaceholder } from "../manifest/placeholders.js";
import { listAt, type Mapping, mappingAt, textAt, type Value, valueAt } from "../manifest/value.js";
import { code } from "../words.js";

/** Identical objects share one parsed value, so their size is computed once. */
const bytesOf = memoizeWeakly<Mapping, number>(annotationBytesOf);

/** Keyed by CEL signature. A function that has no answer returns null. */
export const FUNCTIONS: Record<string, (value: Value, name: string) => unknown> = {
  "containers(dyn): list": containersOf,
  "commandLine(dyn): list": commandLineOf,
  "flags(dyn, string): list": flagsOf,
  "flag(dyn, string): string": (container, name) => flagsOf(container, name).at(-1) ?? "",
  "env(dyn, string): dyn": (container, name) => {
    const entry = listAt(container, "env").findLast((candidate) => textAt(candidate, "name") === name);
    if (entry === undefined) return null;
    return valueAt(entry, ["valueFrom"]) ? `$(${name})` : (textAt(entry, "value") ?? "");
  },
  "merged(dyn, dyn): dyn": (map, more) => ({ ...mappingAt(map), ...mappingAt(more) }),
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
  "annotationBytes(dyn): double": (value) => bytesOf(mappingAt(value)),
  "dataBytes(dyn): double": (map) =>
    Object.values(mappingAt(map)).reduce<number>((sum, value) => sum + Buffer.byteLength(textAt(value) ?? ""), 0),
  "keyBytes(dyn): double": (map) => Buffer.byteLength(Object.keys(mappingAt(map)).join("")),
  "missesLabels(dyn, dyn): bool": missesLabels,
  "isNamespaced(dyn): bool": (object) =>
    builtInTraits(groupKindOf(textAt(object, "apiVersion") ?? "", textAt(object, "kind") ?? ""))?.namespaced === true,
  "code(dyn): string": (value) => code(textAt(value) ?? JSON.stringify(value)),
};
