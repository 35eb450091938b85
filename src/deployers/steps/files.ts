// The files that a path on a command line names.
import { posix } from "node:path";
import { hasManifestExtension } from "../../render/files.js";
import { KUSTOMIZATION_NAMES } from "../../render/kustomize/graph.js";
import { matcherOfTemplated } from "../../source/templated-path.js";
import type { Revision } from "../../source/revision.js";
import type { FilesTarget } from "./step.js";

/** The files and folders that a path with stars in it stands for, or the path itself if that exists. */
export function pathsMatching(pattern: string, revision: Revision): string[] {
  if (exists(pattern, revision)) return [pattern];
  if (!pattern.includes("*")) return [];
  const start = posix.dirname(`${pattern.slice(0, pattern.indexOf("*"))}x`);
  const depth = pattern.includes("**") ? undefined : pattern.split("/").length;
  // Cutting each file's path to the pattern's length gives the folders too.
  const paths = [...revision.filesIn(start).keys()].map((name) =>
    (start === "." ? name : `${start}/${name}`).split("/", depth).join("/"),
  );
  return [...new Set(paths)].filter(matcherOfTemplated(pattern));
}

export function exists(path: string, revision: Revision): boolean {
  return revision.files.has(path) || revision.hasFolder(path);
}

/** A file that is named counts whatever its extension. Of a folder, kubectl and kapp take only YAML and JSON. */
export function filesOf(
  { path, isRecursive }: FilesTarget,
  revision: Revision,
): { named: string[]; inFolders: string[] } {
  const matches = pathsMatching(path, revision);
  const isManifest = (name: string): boolean =>
    hasManifestExtension(name) && !KUSTOMIZATION_NAMES.includes(posix.basename(name));
  return {
    named: matches.filter((match) => revision.files.has(match) && (match === path || isManifest(match))),
    inFolders: matches.flatMap((folder) =>
      [...revision.filesIn(folder).keys()]
        .filter((name) => isManifest(name) && (isRecursive === true || !name.includes("/")))
        .map((name) => posix.join(folder, name)),
    ),
  };
}
