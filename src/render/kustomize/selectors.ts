// Decides which objects a patch or a replacement selects.
import { listAt, type Mapping, textAt, type Value, valueAt } from "../../manifest/value.js";
import { mayMatch } from "../../patterns.js";

export interface Candidate {
  readonly body: Mapping;
  /** Every name and namespace that the object has had during the build. */
  readonly names: ReadonlySet<string>;
  readonly namespaces: ReadonlySet<string>;
}

export function patchSelects(entry: Value, patch: Value, candidate: Candidate): boolean {
  return selects(valueAt(entry, ["target"]) ?? selectorOf(patch), candidate);
}

export function selectorOf(patch: Value): Mapping {
  const [name = "-", namespace] = ["name", "namespace"].map((key) => textAt(patch, "metadata", key));
  return { kind: textAt(patch, "kind") ?? "-", name: name.replaceAll(".", "\\."), ...(namespace && { namespace }) };
}

export function selects(selector: Value | undefined, { body, names, namespaces }: Candidate): boolean {
  return [...namespaces].some((namespace) => targetSelects(selector, body, names, namespace));
}

/** Whether a Kustomize `target`, which Flux uses too, selects an object. `names` are all the names that it has had. */
export function targetSelects(
  target: Value | undefined,
  body: Mapping,
  names: Iterable<string>,
  namespace?: string,
): boolean {
  const fits = (key: string, candidates: Iterable<string | undefined>): boolean => {
    const pattern = textAt(target, key);
    return (
      !pattern ||
      [...candidates].some((candidate) => candidate === undefined || mayMatch(`^(?:${pattern})$`, candidate))
    );
  };
  const [version, group = ""] = (textAt(body, "apiVersion") ?? "").split("/").reverse();
  return (
    fits("group", [group]) &&
    fits("version", [version]) &&
    fits("kind", [textAt(body, "kind")]) &&
    fits("name", names) &&
    fits("namespace", [namespace]) &&
    labelsFit(textAt(target, "labelSelector"), body, "labels") &&
    labelsFit(textAt(target, "annotationSelector"), body, "annotations")
  );
}

function labelsFit(selector: string | undefined, body: Mapping, map: string): boolean {
  return (selector?.split(/,(?![^(]*\))/) ?? []).every((term) => {
    const [, negation, name = "", operator, operand = ""] =
      /^\s*(!?)([\w./-]+)\s*(!=|==?|notin\b|in\b)?\s*\(?([^)]*)/.exec(term) ?? [];
    const value = textAt(body, "metadata", map, name);
    if (!operator) return name === "" || (value === undefined) === (negation === "!");
    return (
      listAt(operand.split(",").map((choice) => choice.trim())).includes(value ?? null) !==
      ["!=", "notin"].includes(operator)
    );
  });
}
