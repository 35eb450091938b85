// What the server would answer to a deploy, worked out from who owns what.
import type { Clash } from "../check/observation.js";
import { APPLIERS, isServerSide } from "../kubernetes/appliers.js";
import { type FieldPath, spell, valueOfField } from "../kubernetes/field-path.js";
import { asStored, asWritten } from "../kubernetes/meaning.js";
import type { Shape } from "../kubernetes/shape.js";
import type { Manifest } from "../manifest/unit.js";
import { childrenOf, isSameValue, textAt, type Value } from "../manifest/value.js";
import { ABSENT, digestOf, HAS_ENTRIES, type ObjectRecord, type OwnedField, type Owner, WITHHELD } from "./record.js";

export interface Situation {
  readonly manifest: Manifest;
  readonly before: Manifest | undefined;
  readonly record: ObjectRecord;
  readonly identity: string;
  readonly shape: Shape | undefined;
}

/** The applier's own entry, and those that it merges into its own before it applies. */
function isOurs({ name, operation, subresource }: Owner, { deployer, body }: Manifest): boolean {
  if (subresource) return false;
  if (!isServerSide(deployer.applier)) return name === deployer.fieldManager;
  if (name === deployer.fieldManager && operation === "Apply") return true;
  const cleansUp =
    deployer.applier === "flux" &&
    deployer.fieldManager !== "helm-controller" &&
    textAt(body, "metadata", "annotations", "kustomize.toolkit.fluxcd.io/ssa")?.toLowerCase() !== "merge";
  return cleansUp && (name.startsWith("kubectl") || name === "before-first-apply" || name === deployer.fieldManager);
}

/** `undefined` where the live value is withheld. */
function wouldChange({ field, mark }: OwnedField, value: Value, identity: string): boolean | undefined {
  if (mark === WITHHELD) return undefined;
  if (mark === HAS_ENTRIES || mark === ABSENT) return mark === ABSENT;
  if (typeof mark !== "string") return value !== mark;
  // Entries that are put into an empty map are fields of their own.
  if (mark.startsWith("~") && childrenOf(value).length > 0) return false;
  return mark.slice(1) !== digestOf(value, identity, field);
}

export function predictClashes({ manifest, before, record, identity, shape }: Situation): Clash[] {
  const { deployer, apiVersion } = manifest;
  const { mode } = APPLIERS[deployer.applier];
  if (mode === "create") return [];
  const [stored, earlier] = [manifest, before].map((version) => version && asStored(version.body));
  const takesOver =
    mode === "apply" && deployer.fieldManager === "kubectl" && record.takeover?.apiVersion === apiVersion;
  const free = new Set(takesOver ? record.takeover.fields.map(spell) : []);

  return record.owners.flatMap((owner) => {
    // Flux adopts a person's edit, but the edit is still undone.
    const isAdopted =
      mode === "forced-apply" &&
      owner.name !== deployer.fieldManager &&
      !owner.isClientSide &&
      owner.operation === "Update" &&
      owner.name !== "before-first-apply";
    if (isOurs(owner, manifest) && !isAdopted) return [];
    if (mode !== "apply" && (owner.name === deployer.fieldManager || owner.isClientSide) && !owner.subresource)
      return [];
    return owner.fields.flatMap((owned): Clash[] => {
      const { field, mark } = owned;
      const { value, path } = valueOfField(stored, field, shape);
      const isStringData = asWritten(manifest.body, path)[0] === "stringData" || field[0] === "stringData";
      // Only an apply records that it set something to nothing.
      const isHollow = mark === ABSENT && mode !== "apply";
      if (value === undefined || isHollow || field[0] === "stringData" || (free.has(spell(field)) && !isStringData))
        return [];
      if (mark === ABSENT && field.length === 1 && field[0] === "data" && manifest.body.data === undefined) return [];
      const changes = wouldChange(owned, value, identity);
      if (
        changes === false ||
        (changes === undefined && earlier && isSameValue(value, valueOfField(earlier, field, shape).value))
      )
        return [];
      return [
        {
          outcome: mode === "apply" && !isStringData ? "conflict" : "reset",
          manifest,
          path: asWritten(manifest.body, path),
          field: spell(field),
          manager: owner.name,
          values: typeof mark === "string" ? undefined : { live: mark, next: value },
          doubt: doubtAbout(changes, owner, manifest),
        },
      ];
    });
  });
}

function doubtAbout(changes: boolean | undefined, owner: Owner, { deployer }: Manifest): string | undefined {
  if (changes === undefined)
    return "The snapshot holds no value of a Secret, so this is harmless if the live value is the same.";
  const isOwnPast = deployer.applier === "helm4" && owner.name === deployer.fieldManager && !owner.subresource;
  return isOwnPast
    ? "That is an earlier, client-side release, whose fields Helm adopts when it moves the release to server-side apply."
    : undefined;
}

/** The managers that would keep a field alive if a server-side apply dropped it. */
export function keepersOf(field: FieldPath, { manifest, record }: Situation): Owner[] {
  // After an apply, kubectl makes a client-side manager's fields its own, and applies again.
  const isMigrated = (owner: Owner): boolean =>
    owner.isClientSide === true && manifest.deployer.applier.startsWith("kubectl");
  return record.owners.filter(
    (owner) =>
      !isOurs(owner, manifest) &&
      !isMigrated(owner) &&
      owner.fields.some((owned) => spell(owned.field) === spell(field)),
  );
}

/** Fields that are gone from the manifest, and stay in the cluster because another manager owns them. */
export function predictLeftovers(situation: Situation): Clash[] {
  const { manifest, before, record, shape } = situation;
  if (!isServerSide(manifest.deployer.applier)) return [];
  const applied = new Set(
    record.owners
      .filter((owner) => isOurs(owner, manifest) && owner.operation === "Apply")
      .flatMap(({ fields }) => fields.map(({ field }) => spell(field))),
  );
  const stored = asStored(manifest.body);
  const isInManifest = (field: FieldPath): boolean => valueOfField(stored, field, shape).value !== undefined;
  const wasInGit = (field: FieldPath): boolean =>
    applied.has(spell(field)) || valueOfField(before?.body, field, shape).value !== undefined;

  const leftovers = new Map<string, Clash>();
  for (const { field, mark } of record.owners.flatMap(({ fields }) => fields)) {
    if (
      mark === ABSENT ||
      (mark === HAS_ENTRIES && typeof field.at(-1) === "string") ||
      isInManifest(field) ||
      !wasInGit(field)
    )
      continue;
    const prefixes = field.map((_, depth) => field.slice(0, depth + 1)).filter((prefix) => !isInManifest(prefix));
    // A list item goes with all its fields, whoever owns those, unless the item itself has another owner.
    const items = prefixes.filter((prefix) => typeof prefix.at(-1) === "object");
    const [keeper] = keepersOf(field, situation);
    if (!keeper || items.some((item) => applied.has(spell(item)) && keepersOf(item, situation).length === 0)) continue;
    const whole = items[0] ?? field;
    const { path } = valueOfField(stored, whole, shape);
    if (!leftovers.has(spell(whole)))
      leftovers.set(spell(whole), {
        outcome: "left-behind",
        manifest,
        path,
        field: spell(whole),
        manager: keeper.name,
      });
  }
  return [...leftovers.values()];
}
