// Flux's variables: https://fluxcd.io/flux/components/kustomize/kustomizations/#post-build-variable-substitution
import { memoize, memoizeWeakly } from "../../collections.js";
import { asStored } from "../../kubernetes/normalize.js";
import { holdsCiphertext } from "../../kubernetes/sops.js";
import { Document } from "../../manifest/document.js";
import { childrenOf, listAt, mappingAt, type Path, textAt, type Value } from "../../manifest/value.js";
import { scalarAt } from "../../render/helm/release.js";
import type { RenderedDocument, RenderOutput } from "../../render/rendered-document.js";
import { SourceFile } from "../../source/file.js";
import type { NotChecked } from "../../units/not-checked.js";
import type { Manifest, UnsetVariables } from "../../units/unit.js";
import { code, listOf } from "../../words.js";
import type { RepositoryIndex } from "../repository-index.js";

const VARIABLE = /\$\$|\$\{(\w+)(?:(:?[-=])((?:[^{}]|\{[^{}]*\})*)|([^}]*))\}/g;
const SUBSTITUTION_DISABLED = /^ {4}kustomize\.toolkit\.fluxcd\.io\/substitute: disabled$/m;

type Variables = ReadonlyMap<string, string>;

export interface Substitution {
  readonly values: Variables;
  /** The name of every variable that Flux has. Absent unless all of its sources are in the repository. */
  readonly allNames?: readonly string[];
}

/**
 * `substitution` is undefined if Flux substitutes nothing. Only the keys of a Secret are read, because findings could show
 * its values.
 */
export function variablesOf(
  kustomization: Manifest,
  repository: RepositoryIndex,
): { substitution?: Substitution; inputs: string[] } {
  const postBuild = mappingAt(kustomization.body, "spec", "postBuild");
  const references = listAt(postBuild, "substituteFrom");
  const configMaps = references.flatMap((entry) =>
    textAt(entry, "kind") === "ConfigMap"
      ? (repository.resolve(kustomization, "ConfigMap", textAt(entry, "name") ?? "") ?? [])
      : [],
  );
  const entries = [...configMaps.map(({ body }) => body.data), postBuild.substitute].flatMap(childrenOf);
  const substitutes =
    entries.length > 0 || references.length > configMaps.length || postBuild.substituteStrategy === "Always";
  const values = new Map(entries.map(([name, value]) => [String(name), scalarAt(value)?.replaceAll("\n", "") ?? ""]));
  // Only Flux has the plain value of an encrypted variable, so it stays a placeholder.
  for (const [name, value] of values) if (holdsCiphertext(value)) values.set(name, `\${${name}}`);
  // An overlay's patch can add keys, so every object of the name counts.
  const copies = references.map((entry) =>
    repository.unit.named(textAt(entry, "kind") ?? "", textAt(entry, "name") ?? ""),
  );
  const keys = copies.map((objects) => objects.flatMap(({ body }) => Object.keys(mappingAt(asStored(body), "data"))));
  const allNames = keys.every(({ length }) => length > 0)
    ? [...new Set([...values.keys(), ...keys.flat()])]
    : undefined;
  const inputs = [...new Set([...configMaps, ...copies.flat()].map(({ file }) => file))];
  return { substitution: substitutes ? { values, allNames } : undefined, inputs };
}

/** Clusters and revisions often fill in the same values, and then share the parsed result. */
const filledIn = memoizeWeakly<Document, (text: string) => Document>(() =>
  memoize((text: string) => new Document(SourceFile.fromText("", text), 0, text)),
);

/** Fills in the variables. An unknown one stays as written, and the checks then treat it as a placeholder. */
export function withVariables(
  { outputs, notChecked }: RenderOutput,
  { values, allNames }: Substitution,
  declaredBy: Manifest,
): RenderOutput {
  const unknown = new Set<string>();
  const isUnset = (name: string): boolean => allNames?.includes(name) === false;
  // The Kustomization above has emptied these in this one's patches, and is reported for that.
  const emptied = declaredBy.unsetVariables?.flatMap(({ path, names }) => (path[1] === "patches" ? names : [])) ?? [];
  const unsetIn = (value: Value, path: Path): UnsetVariables[] => {
    // A word that is lost from a CRD's documentation does no harm.
    if (typeof value === "string" && path.at(-1) === "description" && path.includes("openAPIV3Schema")) return [];
    if (typeof value !== "string") return childrenOf(value).flatMap(([key, child]) => unsetIn(child, [...path, key]));
    if (!value.includes("${")) return [];
    const missing = new Set<string>();
    substitute(value, values, missing);
    // A Kustomization that deploys itself is its own parent, so a patch keeps its finding.
    const names = [...missing].filter((name) => isUnset(name) && (path[1] === "patches" || !emptied.includes(name)));
    return names.length > 0 ? [{ path, names }] : [];
  };
  const filled = outputs.map(({ document, sourceOf }): RenderedDocument => {
    if (!document.text.includes("$") || SUBSTITUTION_DISABLED.test(document.text)) return { document, sourceOf };
    const missing = new Set<string>();
    const text = substitute(document.text, values, missing);
    for (const name of missing) if (!isUnset(name)) unknown.add(name);
    const written = [...missing].some(isUnset) ? document.objects() : [];
    return {
      document: text === document.text ? document : filledIn(document)(text),
      sourceOf: (body, index) => ({
        ...sourceOf(body, index),
        unsetVariables: unsetIn(written[index]?.body ?? null, []),
      }),
    };
  });
  const names = listOf([...unknown].sort().map(code));
  const broken = outputs.filter((_, index) => filled[index]?.document.error);
  const kinds = listOf([...new Set(broken.map(({ document }) => code(textAt(document.value, "kind") ?? "")))]);
  const reasons = [
    unknown.size > 0 && `${names} cannot be filled in from this repository`,
    broken.length > 0 && `a ${kinds} does not parse once its variables are filled in`,
  ].filter(Boolean);
  const notice = (): NotChecked => ({
    type: "unresolved",
    origin: declaredBy.trace(["spec", "postBuild"]),
    reason: reasons.join("; "),
  });
  return { outputs: filled, notChecked: reasons.length > 0 ? [...notChecked, notice()] : notChecked };
}

function substitute(text: string, variables: Variables, unknown: Set<string>): string {
  return text.replace(VARIABLE, (whole: string, name?: string, operator?: string, fallback = "", operation = "") => {
    if (name === undefined) return "$";
    const value = variables.get(name);
    if (operator && !value) return substitute(fallback as string, variables, unknown);
    const result =
      value === undefined || value === `\${${name}}` ? undefined : applyStringFunction(value, operation as string);
    if (result === undefined) unknown.add(name);
    return result ?? whole;
  });
}

/** Evaluates a Bash string function, such as `${name%suffix}`. Undefined if its operand has a wildcard or a variable. */
function applyStringFunction(value: string, operation: string): string | undefined {
  if (operation === "") return value;
  if (operation === "^^") return value.toUpperCase();
  if (operation === ",,") return value.toLowerCase();
  const [, start, length] = /^:(\d+)(?::(\d+))?$/.exec(operation) ?? [];
  if (start) return value.slice(Number(start)).slice(0, length ? Number(length) : undefined);
  const [, slashes, old, replacement = ""] = /^(\/\/?)([^/*?$#%]+)\/([^$]*)$/.exec(operation) ?? [];
  if (old) return slashes === "/" ? value.replace(old, replacement) : value.replaceAll(old, replacement);
  const [, end, affix] = /^([#%])\1?([^*?$]+)$/.exec(operation) ?? [];
  if (!affix) return undefined;
  if (end === "#") return value.startsWith(affix) ? value.slice(affix.length) : value;
  return value.endsWith(affix) ? value.slice(0, -affix.length) : value;
}
