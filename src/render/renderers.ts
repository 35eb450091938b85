// The tools that turn files into objects. A file that none of them claims is a plain manifest.
import type { Config } from "../config/schema.js";
import type { Tree } from "../run/context.js";
import type { Revision } from "../source/revision.js";
import { HELM } from "./helm/renderer.js";
import type { FileRole, Renderer, RenderJob } from "./job.js";
import { KUSTOMIZE } from "./kustomize/renderer.js";

export const RENDERERS: readonly Renderer[] = [KUSTOMIZE, HELM];

/** Where renderers disagree about a file, the first of these roles wins. */
const PRECEDENCE: readonly FileRole["type"][] = ["chart-crd", "input", "unlisted", "plain"];

const PLAIN: FileRole = { type: "plain", isInChart: false };

export function rootJobsIn(tree: Tree, isDeployed: (folder: string) => boolean = () => false): RenderJob[] {
  const used = new Set(RENDERERS.flatMap((renderer) => renderer.foreignRootsIn?.(tree) ?? []));
  const taken = { isDeployed, isUsedByRenderer: (folder: string) => used.has(folder) };
  return RENDERERS.flatMap((renderer) => renderer.findRoots(tree, taken));
}

export function roleOf(path: string, tree: Tree): FileRole {
  let best: FileRole | undefined;
  for (const roleFor of tree.once(roleFinders)) {
    const role = roleFor(path);
    if (role && (!best || PRECEDENCE.indexOf(role.type) < PRECEDENCE.indexOf(best.type))) best = role;
  }
  return best ?? PLAIN;
}

function roleFinders(tree: Tree): ((path: string) => FileRole | undefined)[] {
  return RENDERERS.map((renderer) => renderer.fileRolesIn(tree));
}

export function settingsFilesOf(folder: string, revision: Revision, config: Config): string[] {
  return [...new Set(RENDERERS.flatMap((renderer) => renderer.settingsFilesOf(folder, revision, config)))];
}
