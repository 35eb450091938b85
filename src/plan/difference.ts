// Compares what an inventory holds at the base and at the head.
import { groupBy } from "../collections.js";
import { fingerprintOfObject, isEncryptedObject } from "../kubernetes/sops.js";
import { isSameValue, type Value, without } from "../manifest/value.js";
import type { NotChecked } from "../units/not-checked.js";
import type { Manifest } from "../units/unit.js";
import { type Identify, mayBeSameObject } from "./identity.js";
import { type Contents, findIn, objectsIn } from "./inventory.js";

export interface Difference {
  readonly removed: readonly Manifest[];
  readonly added: readonly Manifest[];
  /** The objects that both sides have. It leaves out those whose text shows that they are equal. */
  readonly kept: readonly { readonly before: Manifest; readonly after: Manifest }[];
}

/** With `hasSameSettings`, only the documents whose text differs are parsed. */
export function differenceOf(
  base: Contents | undefined,
  head: Contents | undefined,
  hasSameSettings: boolean,
  identify: Identify,
): Difference {
  const onlyIn = (own?: Contents, other?: Contents): Manifest[] => {
    const texts = new Set(hasSameSettings ? other?.documents.map(({ text }) => text) : []);
    return objectsIn(own?.documents.filter(({ text }) => !texts.has(text)));
  };
  const [before, after] = [groupBy(onlyIn(base, head), identify), groupBy(onlyIn(head, base), identify)];
  // An object can be declared twice, and the copy that did not change was skipped above.
  const twinIn = (contents: Contents | undefined, object: Manifest): Manifest | undefined =>
    hasSameSettings ? findIn(contents, object, identify) : undefined;

  const [removed, added, kept]: [Manifest[], Manifest[], Difference["kept"][number][]] = [[], [], []];
  for (const [identity, [object]] of before) {
    const successor = after.get(identity)?.[0] ?? twinIn(head, object);
    if (successor) kept.push({ before: object, after: successor });
    else removed.push(object);
  }
  for (const [identity, [object]] of after) if (!before.has(identity) && !twinIn(base, object)) added.push(object);

  // An object whose name or namespace is only partly known here may be one of those that seem new.
  const addedByKind = groupBy(added, ({ groupKind }) => groupKind);
  const surelyRemoved = removed.filter((object) => {
    const candidates: Manifest[] = addedByKind.get(object.groupKind) ?? [];
    const index = candidates.findIndex((other) => mayBeSameObject(object, other));
    if (index >= 0)
      for (const successor of candidates.splice(index, 1)) kept.push({ before: object, after: successor });
    return index < 0;
  });
  return { removed: surelyRemoved, added: [...addedByKind.values()].flat(), kept };
}

export function areEqual(a: Manifest, b: Manifest): boolean {
  const contentOf = ({ body }: Manifest): Value =>
    without(isEncryptedObject(body) ? fingerprintOfObject(body, "surely") : body, ["metadata", "namespace"]);
  return a.body === b.body || isSameValue(contentOf(a), contentOf(b));
}

/** These leave all objects in the render. */
const HARMLESS_GAPS = new Set<NotChecked["type"]>([
  "defaults",
  "otherVersion",
  "upgrade",
  "unlisted",
  "tooManyFindings",
]);

/**
 * Whether `own` may lack objects only because something did not render. A gap that the other side has too, such as a
 * dependency that cannot be fetched, hides the same objects on both.
 */
export function hasNewGap(own: Contents, other: Contents | undefined): boolean {
  const gapsIn = (contents?: Contents): Map<string, NotChecked[]> =>
    groupBy(
      contents?.notChecked.filter(({ type }) => !HARMLESS_GAPS.has(type)) ?? [],
      ({ type, origin }) => `${type} ${origin.file.path}`,
    );
  const earlier = gapsIn(other);
  return [...gapsIn(own)].some(([key, gaps]) => gaps.length > (earlier.get(key)?.length ?? 0));
}
