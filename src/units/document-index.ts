// Finds objects by kind and name, parsing only the documents that may hold them.
import { flatMap, groupBy, lazy, memoize } from "../collections.js";
import type { KubernetesObject } from "./object.js";

/** A document whose text can be searched before its objects are parsed. */
export interface IndexedDocument<Item> {
  readonly text: string;
  /** The kind of its objects, if that is known without parsing. */
  readonly kind: string | undefined;
  /** Its objects are at hand, so a search of its text would spare nothing. */
  readonly isOpen: boolean;
  manifests(): readonly Item[];
}

/** Past this many names of one kind, parsing all of that kind is cheaper than searching. */
const MOST_SEARCHES = 12;

/** A name that stands in the text as it is, unless the text has an escape. YAML spells a boolean in other ways too. */
const PLAIN_NAME = /^(?!true$|false$)[a-z][\w.:-]*$/;

const NONE: readonly never[] = [];

export class DocumentIndex<Item extends KubernetesObject> {
  /** The batches that may hold objects of a kind. */
  readonly mayHold: (kind: string) => readonly IndexedDocument<Item>[];

  private constructor(mayHold: DocumentIndex<Item>["mayHold"]) {
    this.mayHold = memoize(mayHold);
  }

  static of<Item extends KubernetesObject>(all: readonly IndexedDocument<Item>[]): DocumentIndex<Item> {
    const byKind = groupBy(all, ({ kind }) => kind);
    return new DocumentIndex((kind) => {
      const unsure = new Set(byKind.get(undefined)?.filter(({ text }) => spells(text, kind)));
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

  /** The same array each time. */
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
    let searches = MOST_SEARCHES;
    return memoize((name: string) =>
      searches-- > 0 && PLAIN_NAME.test(name)
        ? this.select(kind, ({ text, isOpen }) => isOpen || spells(text, name)).filter(
            (manifest) => manifest.name === name,
          )
        : indexed(name),
    );
  });
}

/** Errs towards yes, as an escape or base64 can stand for any letter. */
function spells(text: string, word: string): boolean {
  return text.includes("\\") || text.includes(word) || text.includes("!!binary");
}
