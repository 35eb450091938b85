// Flux's variables: https://fluxcd.io/flux/components/kustomize/kustomizations/#post-build-variable-substitution
import { Document } from "../../manifest/document.js";
import { childrenOf, listAt, mappingAt, textAt } from "../../manifest/value.js";
import { scalarAt } from "../../render/helm/release.js";
import type { RenderOutput } from "../../render/rendered-document.js";
import { SourceFile } from "../../source/file.js";
import type { NotChecked } from "../../units/not-checked.js";
import type { Manifest } from "../../units/unit.js";
import { code, listOf } from "../../words.js";
import type { RepositoryIndex } from "../repository-index.js";

const VARIABLE = /\$\$|\$\{(\w+)(?:(:?[-=])((?:[^{}]|\{[^{}]*\})*)|([^}]*))\}/g;
const SUBSTITUTION_DISABLED = /^ {4}kustomize\.toolkit\.fluxcd\.io\/substitute: disabled$/m;

type Variables = ReadonlyMap<string, string>;

/** `variables` is undefined if Flux substitutes nothing. A Secret is never read, because findings could show its values. */
export function variablesOf(
  kustomization: Manifest,
  repository: RepositoryIndex,
): { variables?: Variables; inputs: string[] } {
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
  const variables = new Map(
    entries.map(([name, value]) => [String(name), scalarAt(value)?.replaceAll("\n", "") ?? ""]),
  );
  return { variables: substitutes ? variables : undefined, inputs: configMaps.map(({ file }) => file) };
}

/** Fills in the variables. An unknown one stays as written, and the checks then treat it as a placeholder. */
export function withVariables(
  { outputs, notChecked }: RenderOutput,
  variables: Variables,
  declaredBy: Manifest,
): RenderOutput {
  const unknown = new Set<string>();
  const filled = outputs.map(({ document, sourceOf }) => {
    const text = SUBSTITUTION_DISABLED.test(document.text)
      ? document.text
      : substitute(document.text, variables, unknown);
    return {
      document: text === document.text ? document : new Document(SourceFile.fromText("", text), 0, text),
      sourceOf,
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
    const result = value === undefined ? undefined : applyStringFunction(value, operation as string);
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
