// Every object as it is written, whoever deploys it. Deployers refer to sources and settings across units.
import { flatMap, memoize, memoizeWeakly } from "../collections.js";
import { groupOf, kindOf } from "../kubernetes/kinds.js";
import { hasManifestExtension, lazyDocumentsIn, textOf } from "../render/files.js";
import type { Tree } from "../run/context.js";
import type { SourceFile } from "../source/file.js";
import { FolderIndex } from "../source/folders.js";
import { type Manifest, Unit } from "../units/unit.js";

export function objectsOf(unit: Unit, groupKind: string): Manifest[] {
  return unit
    .mentioning(kindOf(groupKind), [groupOf(groupKind)])
    .filter((manifest) => manifest.groupKind === groupKind);
}

/** A quick test of whether a file may hold an object of one of these kinds. The base and the head share its answers. */
export function kindMatcher(group: string, kinds: readonly string[]): (file: SourceFile) => boolean {
  const apiVersion = new RegExp(`apiVersion"?: *["']?${group.replaceAll(".", "\\.")}/`);
  const kind = new RegExp(`\\bkind"?: *["']?(?:${kinds.join("|")})\\b`);
  return memoizeWeakly((file: SourceFile) => apiVersion.test(textOf(file)) && kind.test(textOf(file)));
}

const namersOf = memoize((group: string) => memoizeWeakly((file: SourceFile) => textOf(file).includes(group)));

export class RepositoryIndex {
  readonly unit: Unit;
  /** Those that may hold manifests, with their paths. */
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

  /** Where no file names the group, none is split into documents. */
  written(groupKind: string): Manifest[] {
    const isNamedIn = namersOf(groupOf(groupKind));
    return this.files.some(([, file]) => isNamedIn(file)) ? objectsOf(this.unit, groupKind) : [];
  }

  /** Namespaces are often set later, so they only break ties. */
  resolve(referrer: Manifest, kind: string, name: string, namespace = referrer.namespace): Manifest | undefined {
    return this.nearest(referrer, (unit) => {
      const all = unit.named(kind, name);
      const exact = all.filter((manifest) => manifest.namespace === namespace);
      return exact.length > 0 ? exact : all;
    });
  }

  /** From the referrer's own unit if it is there, else the nearest as written. */
  nearest(referrer: Manifest, search: (unit: Unit) => readonly Manifest[]): Manifest | undefined {
    const own = referrer.unit.type === "plain" ? [] : search(referrer.unit);
    const candidates = own.length > 0 ? own : search(this.unit);
    return candidates.length < 2
      ? candidates[0]
      : new FolderIndex(candidates, ({ file }) => file).nearest(referrer.file)[0];
  }

  /** True unless both it and a git remote are known, and they differ. */
  readonly isThisRepository = memoize((url: string | undefined): boolean => {
    const theirs = url === undefined ? undefined : repositoryName(url);
    const ours = theirs === undefined ? [] : this.tree.remotes().flatMap((remote) => repositoryName(remote) ?? []);
    return ours.length === 0 || ours.some((name) => name === theirs);
  });
}

const newIndex = (tree: Tree): RepositoryIndex => new RepositoryIndex(tree);

export function repositoryIndexOf(tree: Tree): RepositoryIndex {
  return tree.once(newIndex);
}

/** Host and path, alike for HTTPS and SSH. Nothing for a local path, or an address with a variable in it. */
function repositoryName(url: string): string | undefined {
  const [, host, path] =
    /^(?:https?|ssh|git):\/\/(?:[^/@]*@)?([\w.-]+)(?::\d+)?[/:]([\w./~-]+)$/.exec(url) ??
    /^[\w.-]+@([\w.-]+):([\w./~-]+)$/.exec(url) ??
    [];
  return host && path && `${host.replace(/^(?:ssh|www)\./, "")}/${path.replace(/(?:\.git)?\/*$/, "")}`.toLowerCase();
}
