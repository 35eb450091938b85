// The user's cluster may be newer than the bundled schemas. So an unknown field is an error only if it is clearly a
// mistake.
import { distance } from "fastest-levenshtein";
import { APPLIERS } from "../appliers/appliers.js";
import { type Schema, SCHEMA_VERSION } from "../kubernetes/schema.js";
import { type Mapping, mappingAt, type Path } from "../manifest/value.js";
import type { Manifest } from "../units/unit.js";
import { code } from "../words.js";
import type { Details } from "./problem.js";

/**
 * Chooses the message and the severity for an unknown key. `ancestors` are the schemas from the root down to `parent`.
 */
export function explainUnknown(
  key: string,
  parent: Mapping,
  ancestors: readonly Schema[],
  { applySettings, kind }: Manifest,
): Details | undefined {
  const schema = ancestors.at(-1);
  if (!schema) return undefined;
  const hint = hintFor(key, parent, ancestors);
  const bindings = {
    hint: hint ?? "",
    schema: schema.isCustom ? "its CRD" : builtInSchemaOf(kind),
  };
  const { mode, refusesUnknownFields } = APPLIERS[applySettings.applier];
  // A client-side patch leaves nulls out, so the server never sees such a field.
  const isRefused =
    refusesUnknownFields && !applySettings.skipsValidation && (mode !== "patch" || parent[key] !== null);
  if (isRefused) return hint === undefined ? { bindings, severity: "warning", says: "newer" } : { bindings };
  return hint === undefined || parent[key] === null
    ? undefined
    : { bindings, severity: "notice", says: "dropped", outcome: undefined };
}

/** For an unknown field that the deployer removes, so that the deploy succeeds without it. */
export function explainDropped(path: Path, root: Schema, { body, kind }: Manifest): Details {
  const parentPath = path.slice(0, -1);
  const ancestors = [root];
  for (const step of parentPath) ancestors.push(ancestors.at(-1)?.child(step) ?? root);
  const hint = hintFor(String(path.at(-1)), mappingAt(body, ...parentPath), ancestors);
  return {
    bindings: { hint: hint ?? "", schema: builtInSchemaOf(kind) },
    severity: "warning",
    says: hint === undefined ? "removedUnlessNewer" : "removed",
    outcome: undefined,
  };
}

/** Says why the key is clearly a mistake. Undefined if it may be a field of a newer Kubernetes. */
function hintFor(key: string, parent: Mapping, ancestors: readonly Schema[]): string | undefined {
  const schema = ancestors.at(-1);
  const misspelt = schema && misspelling(key, parent, schema);
  return misspelt ?? misplacement(key, ancestors) ?? (isClosed(ancestors) ? "" : undefined);
}

/** Kubernetes adds no fields at the top of an object, or to its metadata. */
function isClosed(ancestors: readonly Schema[]): boolean {
  const schema = ancestors.at(-1);
  return schema?.isCustom === false && (ancestors.length === 1 || schema.fieldNames.includes("ownerReferences"));
}

function misspelling(key: string, parent: Mapping, schema: Schema): string | undefined {
  const plain = (name: string): string => name.toLowerCase().replace(/[-_]/g, "");
  const tolerance = key.length >= 8 ? 2 : Number(key.length >= 4);
  const isSwap = (name: string): boolean =>
    distance(name, key) === 2 && Array.from(name).sort().join("") === Array.from(key).sort().join("");
  const near = schema.fieldNames.filter(
    (name) =>
      plain(name) === plain(key) ||
      (!(name in parent) && (distance(plain(name), plain(key)) <= tolerance || isSwap(name))),
  );
  const [best] = near.toSorted((a, b) => distance(a, key) - distance(b, key));
  return best && `It looks like a misspelling of ${code(best)}.`;
}

function misplacement(key: string, ancestors: readonly Schema[]): string | undefined {
  const routeTo = (schema: Schema | undefined, depth: number): string[] | undefined => {
    const owner = schema?.type === "array" ? schema.child(0) : schema;
    if (!owner || owner.fieldNames.includes(key)) return owner && [];
    for (const name of depth > 0 ? owner.fieldNames.filter((other) => other !== "status") : []) {
      const route = routeTo(owner.child(name), depth - 1);
      if (route) return [name, ...route];
    }
    return undefined;
  };
  const maps = ancestors.filter(({ type }) => type !== "array").reverse();
  const levels = maps.findIndex((schema) => schema.fieldNames.includes(key));
  if (levels > 0) return `A field of this name belongs ${levels === 1 ? "one level" : `${levels} levels`} further out.`;
  const below = [1, 2, 3].map((depth) => routeTo(maps[0], depth)).find(Boolean);
  if (below) return `A field of this name belongs under ${code(below.join("."))}.`;
  const beside = routeTo(maps[1], 1);
  if (beside) return `A field of this name belongs under ${code(beside.join("."))}, one level further out.`;
  // A container and its Pod each have a `securityContext`, with different fields.
  const holder = maps[1]?.fieldNames.find((name) => maps[1]?.child(name) === maps[0]);
  const isInOuterField = holder && maps.slice(2).some((schema) => schema.child(holder)?.fieldNames.includes(key));
  return isInOuterField ? `A field of this name belongs in the ${code(holder)} further out.` : undefined;
}

function builtInSchemaOf(kind: string): string {
  return `${/^[AEIOU]/.test(kind) ? "an" : "a"} ${kind} in Kubernetes ${SCHEMA_VERSION}`;
}
