// Gives a status to a file that no render read and that gave no object.
import { candidatesIn, hasManifestExtension } from "../render/files.js";
import { roleOf } from "../render/renderers.js";
import type { Tree } from "../run/context.js";
import type { SourceFile } from "../source/file.js";
import type { FileCoverage, Gap } from "../units/coverage.js";
import { otherLanguagesIn } from "./other-languages.js";

function holdsObjects(file: SourceFile | undefined): boolean {
  return file !== undefined && candidatesIn(file).some((document) => document.objects().length > 0);
}

/** `tree` is the base if the change deletes the file. */
export function coverageOfUnread(file: string, tree: Tree): FileCoverage {
  const unrelated = (reason: string, help: string): FileCoverage => ({ file, status: "unrelated", reason, help });
  if (tree.isExcluded(file)) return unrelated("It is excluded.", "Take it out of `exclude`.");
  if (!tree.reads(file))
    return unrelated(
      "It lies in a `vendor`, `testdata` or `node_modules` folder, and nothing that is checked reads it.",
      "Name the folder as a path, or in `include`.",
    );
  if (!tree.reports(file))
    return unrelated("It is outside the paths that are checked.", "Add it to the paths, or to `include`.");

  const role = roleOf(file, tree);
  const gap = role.type === "input" ? unusedInput(file, tree) : tree.once(otherLanguagesIn)(file);
  if (gap) return { file, status: "unchecked", ...gap };
  if (hasManifestExtension(file) && holdsObjects(tree.revision.files.get(file))) {
    if (role.type === "unlisted")
      return unrelated("No kustomization lists it.", "If it is meant to be deployed, add it to `resources`.");
    // Objects that leave the repository have no fields left to check.
    if (!tree.isHead) return { file, status: "checked" };
  }
  return unrelated(
    "It holds no Kubernetes object, and no chart, kustomization or deployer reads it.",
    "If a program makes manifests from it, pipe those to `ssa-lint -`.",
  );
}

/** A library chart that nothing here uses, or values that no deployer names, may well be used from somewhere else. */
function unusedInput(path: string, { hasBase, isHead }: Tree): Gap | undefined {
  if (!hasBase || !isHead || !/\.(?:ya?ml|tpl)$/.test(path)) return undefined;
  return {
    cause: "Nothing in this repository is rendered with the file.",
    reason: "It belongs to a chart, but no chart or deployer in this repository is rendered with it.",
    help: "List a values file under `charts` in `.ssa-lint.yaml`. For a library, add a chart that depends on it.",
  };
}
