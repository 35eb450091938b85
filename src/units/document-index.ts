// Finds objects by kind and name, parsing only the documents that may hold them.
import { flatMap, groupBy, lazy, memoize } from "../collections.js";
import type { KubernetesObject } from "./object.js";

/** A document whose text can be searched before its objects are parsed. */
export interface IndexedDocument<Item> {
  readonly text: string;
  /** The kind of its objects, if that is known without parsing. */
  readonly kind: string | undefined;
  /** It is parsed already, or will be anyway, so searching its text first would save nothing. */
  readonly isOpen: boolean;
  manifests(): readonly Item[];
}

/** Past this many names of one kind, parsing all of that kind is cheaper than searching. */
const MAX_SEARCHES = 12;

/**
 * A name that appears literally in the text, unless that uses escapes. YAML has other spellings for `true` and `false`.
 */
const PLAIN_NAME = /^(?!true$|false$)[a-z][\w.:-]*$/;

const NONE: readonly never[] = [];

export class DocumentIndex<Item extends KubernetesObject> {
  /** The documents that may hold objects of a kind. */
  readonly mayHold: (kind: string) => readonly IndexedDocument<Item>[];

  private constructor(mayHold: DocumentIndex<Item>["mayHold"]) {
    this.mayHold = memoize(mayHold);
  }

  static of<Item extends KubernetesObject>(all: readonly IndexedDocument<Item>[]): DocumentIndex<Item> {
    const byKind = groupBy(all, ({ kind }) => kind);
    return new DocumentIndex((kind) => {
      const unsure = new Set(byKind.get(undefined)?.filter(({ text }) => mayContain(text, kind)));
      return unsure.size === 0
        ? (byKind.get(kind) ?? [])
        : all.filter((document) => document.kind === kind || unsure.has(document));
    });
  }

  static over<Item extends KubernetesObject>(
    units: readonly Pick<DocumentIndex<Item>, "mayHold">[],
  ): DocumentIndex<Item> {
    return new DocumentIndex((kind) => flatMap(units, (unit) => unit.mayHold(kind)));
  }

  readonly ofKind = memoize((kind: string) => this.select(kind, () => true));

  /** Returns the same array on each call, so that callers can use it as a key. */
  named(kind: string, name: string): readonly Item[] {
    return this.namesOf(kind)(name);
  }

  select(kind: string, isWorthParsing: (document: IndexedDocument<Item>) => boolean): Item[] {
    const manifests = flatMap(this.mayHold(kind), (document) => (isWorthParsing(document) ? document.manifests() : []));
    return manifests.filter((manifest) => manifest.kind === kind);
  }

  private readonly namesOf = memoize((kind: string) => {
    const byName = lazy(() => groupBy(this.ofKind(kind), ({ name }) => name));
    const indexed = (name: string): readonly Item[] => byName().get(name) ?? NONE;
    if (this.mayHold(kind).every(({ isOpen }) => isOpen)) return indexed;
    let searches = MAX_SEARCHES;
    return memoize((name: string) =>
      searches-- > 0 && PLAIN_NAME.test(name)
        ? this.select(kind, ({ text, isOpen }) => isOpen || mayContain(text, name)).filter(
            (manifest) => manifest.name === name,
          )
        : indexed(name),
    );
  });
}

/** Whether the text may hold the word. An escape or base64 can stand for any letter, so those count as a yes. */
function mayContain(text: string, word: string): boolean {
  return text.includes("\\") || text.includes(word) || text.includes("!!binary");
}
