// Which objects a patch or a replacement is aimed at.
import { targetSelects } from "../../deployment/object-selectors.js";
import { type Mapping, textAt, type Value, valueAt } from "../../manifest/value.js";

export interface Candidate {
  readonly body: Mapping;
  /** Every name and namespace that the object has had on its way up. */
  readonly names: ReadonlySet<string>;
  readonly namespaces: ReadonlySet<string>;
}

export function aimsAt(entry: Value, patch: Value, candidate: Candidate): boolean {
  return selects(valueAt(entry, ["target"]) ?? selectorOf(patch), candidate);
}

export function selectorOf(patch: Value): Mapping {
  const [name = "-", namespace] = ["name", "namespace"].map((key) => textAt(patch, "metadata", key));
  return { kind: textAt(patch, "kind") ?? "-", name: name.replaceAll(".", "\\."), ...(namespace && { namespace }) };
}

export function selects(selector: Value | undefined, { body, names, namespaces }: Candidate): boolean {
  return [...namespaces].some((namespace) => targetSelects(selector, body, names, namespace));
}
