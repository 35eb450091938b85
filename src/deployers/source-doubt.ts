// A path that is missing here breaks a deployer only if the deployer reads this repository, and will read this commit.
import { textOf } from "../render/files.js";
import { folderOf, isWithin } from "../source/folders.js";
import { code } from "../words.js";
import type { RepositoryIndex } from "./repository-index.js";

const DEFAULT_BRANCH = /^(?:HEAD|main|master)?$/;

/** Says why a deployer with this git source may find a path that is missing here. */
export function doubtAboutSource(
  { url, branch = "" }: { url?: string; branch?: string },
  path: string,
  repository: RepositoryIndex,
): string | undefined {
  if (!repository.isKnownRemote(url)) return "Its source is assumed to be this repository.";
  const name = branch.replace(/^refs\/heads\//, "");
  if (!DEFAULT_BRANCH.test(name)) return `It follows ${code(name)}, which may have other files.`;
  const modules = repository.tree.revision.files.get(".gitmodules");
  const folders = Array.from((modules ? textOf(modules) : "").matchAll(/^[ \t]*path *= *(.*)/gm), ([, folder = ""]) =>
    folderOf(folder.trim()),
  );
  return folders.some((folder) => isWithin(path, folder) || isWithin(folder, path))
    ? "The files may be in a submodule, which is not read."
    : undefined;
}
