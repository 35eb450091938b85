import type { Clash, Observation } from "../check/observation.js";
import { type FieldPath, pathOf, spell } from "../kubernetes/field-path.js";
import { ownershipOf } from "../kubernetes/managed-fields.js";
import { fieldOf, type Manifest } from "../manifest/unit.js";
import { isMapping, isSameValue, type Mapping, textAt, type Value, valueAt } from "../manifest/value.js";
import type { Claim } from "../rules/claims.js";
import { observationsIn } from "./answers.js";
import type { Exchange } from "./write.js";

/** What one write shows: the server's refusals, or the values of others that it overwrites. */
export function observe(
  { response, live }: Exchange,
  manifest: Manifest,
  claims: readonly Claim[],
  isThrowaway: boolean,
): Observation[] {
  // A create is not repeated, so that the object exists is no fault.
  if (textAt(response.body as Value, "reason") === "AlreadyExists") return [];
  if (!response.ok) return observationsIn(response, manifest, isThrowaway);
  return live && isMapping(response.body) ? resetsBetween(live, response.body, manifest, claims) : [];
}

function resetsBetween(live: Mapping, next: Mapping, manifest: Manifest, claims: readonly Claim[]): Clash[] {
  const claimed = new Set(claims.map(({ path }) => spell(fieldOf(manifest, path))));
  const owned = fieldsOfOthers(live, manifest);
  const spellings = owned.map(({ field }) => spell(field));
  const parents = new Set(owned.flatMap(({ field }) => field.map((_, depth) => spell(field.slice(0, depth)))));
  return owned.flatMap(({ field, manager }, index): Clash[] => {
    const spelling = spellings[index] ?? "";
    const values = { live: valueAt(live, pathOf(live, field)), next: valueAt(next, pathOf(next, field)) };
    const path = pathOf(manifest.body, field);
    // A replace also erases bookkeeping that its controller simply writes again.
    const matters = valueAt(manifest.body, path) !== undefined || claimed.has(spelling);
    const isReset = matters && !parents.has(spelling) && !isSameValue(values.live, values.next);
    return isReset ? [{ outcome: "reset", manifest, path, field: spelling, manager, values }] : [];
  });
}

export function fieldsOfOthers(live: Mapping, { deployer }: Manifest): { field: FieldPath; manager: string }[] {
  return ownershipOf(live)
    .filter(({ manager }) => manager.name !== deployer.fieldManager || manager.subresource)
    .flatMap(({ manager, fields }) =>
      fields.filter(([root]) => root !== "status").map((field) => ({ field, manager: manager.name })),
    );
}
