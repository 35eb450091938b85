// Finds the files that a change does not touch, but whose findings it can alter.
import { releasesIn } from "../deployers/deployers.js";
import { repositoryIndexOf } from "../deployers/repository-index.js";
import { CRD, definedKindOf, kindOf } from "../kubernetes/kinds.js";
import type { Document } from "../manifest/document.js";
import { textAt } from "../manifest/value.js";
import { candidatesIn, hasManifestExtension } from "../render/files.js";
import type { Tree } from "../run/context.js";
import { pathSetOf } from "../source/path-set.js";
import type { Revision } from "../source/revision.js";

/** Adds to the files in scope those of the releases that read them, and those of objects whose CRD they change. */
export function affectedFilesOf(inScope: readonly string[], head: Tree, base: Tree | undefined): string[] {
  const paths = pathSetOf(inScope);
  const releases = (base ? [head, base] : [head]).flatMap((tree) => tree.once(releasesIn));
  return [
    ...inScope,
    ...releases.flatMap((release) => (release.dependsOn(paths) ? release.file : [])),
    ...(base ? filesOfInstances(inScope, head, base.revision) : []),
  ];
}

/** The files that hold an object with the same kind and name as one in these files. */
export function filesWithSameNames(paths: readonly string[], tree: Tree): string[] {
  return documentsAt(paths, tree.revision)
    .flatMap((document) => document.objects())
    .flatMap(({ body }) =>
      repositoryIndexOf(tree).unit.named(textAt(body, "kind") ?? "", textAt(body, "metadata", "name") ?? ""),
    )
    .map(({ file }) => file);
}

/** The files that hold custom resources of a CRD that these files add or change. */
function filesOfInstances(paths: readonly string[], tree: Tree, base: Revision): string[] {
  const definitionsIn = (revision: Revision): Document[] =>
    documentsAt(paths, revision).filter(({ kind = kindOf(CRD) }) => kind === kindOf(CRD));
  const earlier = new Set(definitionsIn(base).map(({ text }) => text.trim()));
  return definitionsIn(tree.revision)
    .flatMap((document) => (earlier.has(document.text.trim()) ? [] : document.objects()))
    .flatMap(({ body }) => (body.kind === kindOf(CRD) && definedKindOf(body)) || [])
    .flatMap((groupKind) => repositoryIndexOf(tree).written(groupKind))
    .map(({ file }) => file);
}

function documentsAt(paths: readonly string[], { files }: Revision): Document[] {
  return paths.flatMap((path) => (hasManifestExtension(path) && files.get(path)) || []).flatMap(candidatesIn);
}
