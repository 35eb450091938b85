// Indexes every object as it is written in the repository, because a deployer refers to sources and ConfigMaps in other
// units.
import { flatMap, memoize, memoizeWeakly } from "../collections.js";
import { groupOf, kindOf } from "../kubernetes/kinds.js";
import { hasManifestExtension, lazyDocumentsIn, manifestTextOf } from "../render/files.js";
import type { Tree } from "../run/context.js";
import type { SourceFile } from "../source/file.js";
import { FolderIndex } from "../source/folders.js";
import { type Manifest, Unit } from "../units/unit.js";

export function objectsOf(unit: Unit, groupKind: string): Manifest[] {
  return unit
    .mentioning(kindOf(groupKind), [groupOf(groupKind)])
    .filter((manifest) => manifest.groupKind === groupKind);
}

/** One search of a file's text serves all deployers. */
const groupsIn = memoizeWeakly((file: SourceFile) => [
  ...new Set(
    manifestTextOf(file)
      .match(/apiVersion"?: *["']?[\w.-]+(?=\/)/g)
      ?.map((line) => line.replace(/^.*[:"' ]/, "")),
  ),
]);

/** A quick test of whether a file may hold an object of one of these kinds. The base and the head share its answers. */
export function kindMatcher(group: string, kinds: readonly string[]): (file: SourceFile) => boolean {
  const kind = new RegExp(`\\bkind"?: *["']?(?:${kinds.join("|")})\\b`);
  return memoizeWeakly((file: SourceFile) => groupsIn(file).includes(group) && kind.test(manifestTextOf(file)));
}

const namersOf = memoize((group: string) => memoizeWeakly((file: SourceFile) => manifestTextOf(file).includes(group)));

export class RepositoryIndex {
  readonly unit: Unit;
  /** The files that may hold manifests, with their paths. */
  readonly files: readonly (readonly [string, SourceFile])[];

  constructor(readonly tree: Tree) {
    const { revision, reads, applySettingsAt } = tree;
    this.files = [...revision.files].filter(([path]) => hasManifestExtension(path) && reads(path));
    this.unit = new Unit({ id: "written objects", type: "plain", namespace: "default" }, (unit) =>
      flatMap(this.files, ([path, file]) =>
        lazyDocumentsIn(file, { unit, sourceRoot: path, applySettings: applySettingsAt(path), isInScope: false }),
      ),
    );
  }

  /** The objects of a kind. If no file mentions the API group, no file is parsed. */
  written(groupKind: string): Manifest[] {
    const isNamedIn = namersOf(groupOf(groupKind));
    return this.files.some(([, file]) => isNamedIn(file)) ? objectsOf(this.unit, groupKind) : [];
  }

  /**
   * Finds the object that a reference means. An overlay often sets the namespace later, so it only decides between
   * equal names.
   */
  resolve(referrer: Manifest, kind: string, name: string, namespace = referrer.namespace): Manifest | undefined {
    return this.nearest(referrer, (unit) => {
      const all = unit.named(kind, name);
      const exact = all.filter((manifest) => manifest.namespace === namespace);
      return exact.length > 0 ? exact : all;
    });
  }

  /**
   * Searches the referrer's own unit first. Failing that, it takes the match whose file is nearest to the referrer's.
   */
  nearest(referrer: Manifest, search: (unit: Unit) => readonly Manifest[]): Manifest | undefined {
    const made = referrer.siblings ? search(referrer.siblings) : [];
    const own = made.length > 0 || referrer.unit.type === "plain" ? made : search(referrer.unit);
    const candidates = own.length > 0 ? own : search(this.unit);
    return candidates.length < 2
      ? candidates[0]
      : new FolderIndex(candidates, ({ file }) => file).nearest(referrer.file)[0];
  }

  /** Whether the URL is one of this checkout's git remotes. If either is unknown, it is assumed to be. */
  readonly isThisRepository = memoize((url: string | undefined): boolean => {
    const theirs = url === undefined ? undefined : repositoryName(url);
    const ours = theirs === undefined ? [] : this.tree.remotes().flatMap((remote) => repositoryName(remote) ?? []);
    return ours.length === 0 || ours.some((name) => name === theirs);
  });

  /** Like `isThisRepository`, but assumes nothing. */
  isKnownRemote(url: string | undefined): boolean {
    const theirs = url === undefined ? undefined : repositoryName(url);
    return theirs !== undefined && this.tree.remotes().some((remote) => repositoryName(remote) === theirs);
  }
}

const newIndex = (tree: Tree): RepositoryIndex => new RepositoryIndex(tree);

export function repositoryIndexOf(tree: Tree): RepositoryIndex {
  return tree.once(newIndex);
}

/**
 * The host and path of a git URL, which are the same for HTTPS and SSH. Nothing for a local path or a URL with a
 * variable.
 */
function repositoryName(url: string): string | undefined {
  const [, host, path] =
    /^(?:https?|ssh|git):\/\/(?:[^/@]*@)?([\w.-]+)(?::\d+)?[/:]([\w./~-]+)$/.exec(url) ??
    /^[\w.-]+@([\w.-]+):([\w./~-]+)$/.exec(url) ??
    [];
  return host && path && `${host.replace(/^(?:ssh|www)\./, "")}/${path.replace(/(?:\.git)?\/*$/, "")}`.toLowerCase();
}
