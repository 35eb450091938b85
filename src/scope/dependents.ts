// Deleting a Namespace or a CRD deletes objects that the change does not touch. This finds where they may come from.
import { repositoryIndexOf } from "../deployers/repository-index.js";
import { CRD, definedKindOf, kindOf } from "../kubernetes/kinds.js";
import { textOf } from "../render/files.js";
import type { Tree } from "../run/context.js";
import type { Manifest } from "../units/unit.js";

/** The files that name the Namespace, or the kind that the CRD defines. Empty for any other object. */
export function filesThatMayDependOn({ groupKind, name, body }: Manifest, tree: Tree): string[] {
  const word = groupKind === CRD ? kindOf(definedKindOf(body) ?? "") : groupKind === "Namespace" ? name : "";
  if (word === "") return [];
  return repositoryIndexOf(tree).files.flatMap(([path, file]) => (textOf(file).includes(word) ? path : []));
}
