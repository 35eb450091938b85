import { groupBy } from "../collections.js";
import type { Changes } from "../rules/claims.js";
import type { Deployer } from "../units/apply-settings.js";
import type { Batch } from "../units/lazy-documents.js";
import type { Unit } from "../units/unit.js";

/** Of the subjects, and of whatever else the unit has gained, lost or changed since it was `before`. */
export function changesIn(unit: Unit, before: Unit | undefined): Changes {
  const homeOf = ({ home }: Batch): string => home;
  const [now, then] = [groupBy(unit.batches(), homeOf), groupBy(before?.batches() ?? [], homeOf)];
  const changes = { kinds: new Set<string>(), names: new Set<string>() };
  for (const home of new Set([...now.keys(), ...then.keys()])) {
    const [own = [], earlier = []] = [now.get(home), then.get(home)];
    if (own.length === earlier.length && own.every((batch, index) => isUnchanged(batch, earlier[index]))) continue;
    for (const { kind, name } of [...own, ...earlier].flatMap((batch) => batch.manifests())) {
      changes.kinds.add(kind);
      changes.names.add(name);
    }
  }
  return changes;
}

function isUnchanged(batch: Batch, before: Batch | undefined): boolean {
  return !batch.isSubject && batch.text === before?.text && isSameDeployer(batch.deployer, before.deployer);
}

function isSameDeployer(a: Deployer, b: Deployer): boolean {
  return a === b || (Object.keys({ ...a, ...b }) as (keyof Deployer)[]).every((key) => a[key] === b[key]);
}
