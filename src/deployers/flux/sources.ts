// Maps a path in a Flux source, such as a GitRepository, to folders of this repository.
import { posix } from "node:path";
import { listAt, textAt, type Value } from "../../manifest/value.js";
import { folderOf, isWithin } from "../../source/folders.js";
import type { Manifest } from "../../units/unit.js";
import type { RepositoryIndex } from "../repository-index.js";

export function sourceObject(reference: Value, referrer: Manifest, repository: RepositoryIndex): Manifest | undefined {
  const [kind = "", name = "", namespace] = ["kind", "name", "namespace"].map((key) => textAt(reference, key));
  return repository.resolve(referrer, kind, name, namespace);
}

/** Returns no folder if the source is another repository. A returned folder may not exist. */
export function foldersIn(reference: Value, path: string, referrer: Manifest, repository: RepositoryIndex): string[] {
  const kind = textAt(reference, "kind");
  const copied =
    kind === "ExternalArtifact" ? copiedFolders(textAt(reference, "name"), path, referrer, repository) : undefined;
  if (copied) return copied;
  if (kind === "GitRepository" || kind === undefined)
    return gitFolders(sourceObject(reference, referrer, repository), path, repository);
  // An OCI artifact or a bucket may be built from this repository. Assume so if the path exists here, unless it is the
  // root, which exists in every repository.
  return path !== "." && repository.tree.revision.hasFolder(path) ? [path] : [];
}

/** One entry of a GitRepository's `include`, which copies a folder of another GitRepository into its artifact. */
export function includeOf(entry: Value): { name: string; fromPath: string; toPath: string } {
  const name = textAt(entry, "repository", "name") ?? "";
  return {
    name,
    fromPath: folderOf(textAt(entry, "fromPath") ?? "."),
    toPath: folderOf(textAt(entry, "toPath") ?? name),
  };
}

function gitFolders(source: Manifest | undefined, path: string, repository: RepositoryIndex): string[] {
  const isOurs = (object: Manifest | undefined): boolean =>
    repository.isThisRepository(textAt(object?.body, "spec", "url"));
  // An include is copied over the source's own files, so a folder that exists here still counts.
  if (isOurs(source) && repository.tree.revision.hasFolder(path)) return [path];
  const include = listAt(source?.body, "spec", "include")
    .map(includeOf)
    .findLast(({ toPath }) => isWithin(path, toPath));
  if (!source || !include) return isOurs(source) ? [path] : [];
  const included = repository.resolve(source, "GitRepository", include.name);
  const folder = folderOf(posix.join(include.fromPath, posix.relative(include.toPath, path)));
  return included && isOurs(included) ? [folder] : [];
}

/** Finds the folders that an ArtifactGenerator copies to `path`. Undefined if no generator here makes the artifact. */
function copiedFolders(
  name: string | undefined,
  path: string,
  referrer: Manifest,
  repository: RepositoryIndex,
): string[] | undefined {
  const artifactIn = ({ body }: Manifest): Value | undefined =>
    listAt(body, "spec", "artifacts").find((artifact) => textAt(artifact, "name") === name);
  const generator = repository.nearest(referrer, (unit) => unit.ofKind("ArtifactGenerator").filter(artifactIn));
  if (!generator) return undefined;
  const folders = listAt(artifactIn(generator), "copy").flatMap((copy) => {
    const [, alias, from = ""] = /^@([^/]*)\/?(.*)/.exec(textAt(copy, "from") ?? "") ?? [];
    const to = textAt(copy, "to")?.replace(/^@[^/]*\/?/, "") ?? "";
    const origin = listAt(generator.body, "spec", "sources").find((source) => textAt(source, "alias") === alias);
    const source = folderOf(from.replace(/[^/]*\*.*/, ""));
    // As with cp, a folder that is named without a wildcard is copied under its own name.
    const target = folderOf(from.includes("*") ? to : posix.join(to, posix.basename(source)));
    if (!isWithin(path, target) && !isWithin(target, path)) return [];
    const folder = isWithin(path, target) ? folderOf(posix.join(source, posix.relative(target, path))) : source;
    return origin && textAt(origin, "kind") !== "ExternalArtifact"
      ? foldersIn(origin, folder, generator, repository)
      : [];
  });
  const present = [...new Set(folders)].filter((folder) => repository.tree.revision.hasFolder(folder));
  return present.length > 0 ? present : folders.slice(0, 1);
}
