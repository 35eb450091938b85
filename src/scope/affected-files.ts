// Finds the files that a change does not touch, but whose findings it can alter. Nothing is rendered for this.
import { releasesIn } from "../deployers/deployers.js";
import { repositoryIndexOf } from "../deployers/repository-index.js";
import { CRD, kindOf } from "../kubernetes/kinds.js";
import type { Document } from "../manifest/document.js";
import { textAt } from "../manifest/value.js";
import { candidatesIn, hasManifestExtension } from "../render/files.js";
import type { Tree } from "../run/context.js";
import { pathSetOf } from "../source/path-set.js";
import type { Revision } from "../source/revision.js";
import { filesThatMayUse, kindsDefinedBy } from "./custom-kinds.js";

/** Adds to these files those of the releases that read them, and those of objects whose CRD they change. */
export function affectedFilesOf(paths: readonly string[], head: Tree, base: Tree | undefined): string[] {
  const kinds = base ? changedKindsIn(paths, head.revision, base.revision) : [];
  return withReleases([...paths, ...filesThatMayUse(kinds, head)], base ? [head, base] : [head]);
}

/** Adds to these files those of the releases that read them. */
export function withReleases(paths: readonly string[], trees: readonly Tree[]): string[] {
  const pathSet = pathSetOf(paths);
  const releases = paths.length > 0 ? trees.flatMap((tree) => tree.once(releasesIn)) : [];
  return [...paths, ...releases.flatMap((release) => (release.dependsOn(pathSet) ? release.file : []))];
}

export interface ObjectName {
  readonly kind: string;
  readonly name: string;
}

/** The files that hold an object with the same kind and name as one in these files. */
export function filesWithSameNames(paths: readonly string[], tree: Tree): string[] {
  return filesWithNames(namesIn(paths, tree.revision), tree);
}

export function filesWithNames(names: readonly ObjectName[], tree: Tree): string[] {
  return names.flatMap(({ kind, name }) => repositoryIndexOf(tree).unit.named(kind, name)).map(({ file }) => file);
}

/** The objects that a file held at the base, and holds no longer. */
export function namesLostBy(path: string, head: Revision, base: Revision): ObjectName[] {
  const keyOf = ({ kind, name }: ObjectName): string => `${kind}/${name}`;
  const kept = new Set(namesIn([path], head).map(keyOf));
  return namesIn([path], base).filter((name) => !kept.has(keyOf(name)));
}

export function namesIn(paths: readonly string[], revision: Revision): ObjectName[] {
  return documentsAt(paths, revision)
    .flatMap((document) => document.objects())
    .map(({ body }) => ({ kind: textAt(body, "kind") ?? "", name: textAt(body, "metadata", "name") ?? "" }));
}

/** The kinds whose CRD these files add, change or remove. */
function changedKindsIn(paths: readonly string[], head: Revision, base: Revision): string[] {
  const definitionsIn = (path: string, revision: Revision): Document[] =>
    documentsAt([path], revision).filter(({ kind = kindOf(CRD) }) => kind === kindOf(CRD));
  const without = (own: readonly Document[], others: readonly Document[]): Document[] => {
    const texts = new Set(others.map(({ text }) => text.trim()));
    return own.filter(({ text }) => !texts.has(text.trim()));
  };
  const changed = paths
    .filter((path) => head.files.get(path) !== base.files.get(path))
    .flatMap((path) => {
      const [now, then] = [definitionsIn(path, head), definitionsIn(path, base)];
      return [...without(now, then), ...without(then, now)];
    });
  return kindsDefinedBy(changed.flatMap((document) => document.objects()));
}

function documentsAt(paths: readonly string[], { files }: Revision): Document[] {
  return paths.flatMap((path) => (hasManifestExtension(path) && files.get(path)) || []).flatMap(candidatesIn);
}
