// What a packaged or remote chart holds shows in no file of the repository. This finds the files that bring one in.
import { posix } from "node:path";
import { releasesIn } from "../deployers/deployers.js";
import { groupOf, isCustomKind } from "../kubernetes/kinds.js";
import { hasManifestExtension, textOf } from "../render/files.js";
import { filesInArchive } from "../render/helm/archive.js";
import type { RenderResult } from "../render/job.js";
import { KUSTOMIZATION_NAMES } from "../render/kustomize/graph.js";
import type { Tree } from "../run/context.js";
import { type SourceFile, UnreadableFile } from "../source/file.js";
import { definitionsIn } from "../units/definitions.js";
import { RenderError } from "../units/not-checked.js";
import type { Manifest } from "../units/unit.js";

/** Fetching and rendering more than this in search of one CRD would take minutes. */
export const MAX_SEARCHED = 100;

/** The charts that hold the CRDs of the deployers themselves, whose API groups nearly every file names. */
const DEPLOYER_CHARTS: readonly (readonly [group: RegExp, chart: RegExp])[] = [
  [/(?:^|\.)fluxcd\.io$/, /\bflux2\b/],
  [/^argoproj\.io$/, /\bargo-(?:cd|events|rollouts|workflows)\b/],
];

export function packagedChartsIn({ revision }: Tree): string[] {
  return [...revision.files.keys()].filter((path) => /(?:^|\/)charts\/[^/]+\.tgz$/.test(path));
}

/** The files that name a remote chart or base. There are none if nothing may be fetched. */
export function fetchingFilesIn(tree: Tree): string[] {
  if (!tree.mayFetch) return [];
  const fetches = ([path, file]: readonly [string, SourceFile]): boolean => {
    const name = posix.basename(path);
    if (KUSTOMIZATION_NAMES.includes(name)) return /^[^#\n]*(?::\/\/|github\.com[:/]|\bgit@)/m.test(textOf(file));
    if (/^(?:Chart|requirements)\.yaml$/.test(name)) return /\brepository: *["']?(?:http|oci)/.test(textOf(file));
    return hasManifestExtension(path) && /\brepoURL"?:/.test(textOf(file)) && /\bchart"?:/.test(textOf(file));
  };
  const releases = tree.once(releasesIn).flatMap(({ file, covers }) => (covers().length > 0 ? [] : file));
  return [...new Set([...releases, ...[...tree.revision.files].filter(fetches).map(([path]) => path)])];
}

/** The custom resources among `objects` whose CRD is neither rendered nor written in the repository. */
export function withoutCrd(
  objects: readonly Manifest[],
  { units, writtenObjects }: RenderResult,
  tree: Tree,
): Manifest[] {
  const definitionOf = definitionsIn([...units, ...tree.extraDefinitions], writtenObjects);
  return objects.filter((object) => isCustomKind(object.groupKind) && !definitionOf(object));
}

/** The packaged charts that name the kind's API group, and the remote ones that are named like it. */
export function likelySourcesOfCrd(groupKind: string, tree: Tree): string[] {
  const group = groupOf(groupKind);
  const fileAt = (path: string): SourceFile[] => [tree.revision.files.get(path) ?? []].flat();
  const words = group.split(".").filter((word) => word.length > 3 && word !== "x-k8s");
  const isLikely = (file: SourceFile): boolean =>
    deployerChartOf(groupKind)?.test(textOf(file)) ?? words.some((word) => textOf(file).includes(word));
  const likely = tree.once(fetchingFilesIn).filter((path) => fileAt(path).some(isLikely));
  return [
    ...tree.once(packagedChartsIn).filter((path) => fileAt(path).some((archive) => mayDefine(group, archive))),
    ...(likely.length <= MAX_SEARCHED ? likely : []),
  ];
}

/** Whether any remote chart may hold the kind's CRD, whatever it is named. */
export function mayComeFromAnyChart({ groupKind }: Manifest): boolean {
  return deployerChartOf(groupKind) === undefined;
}

function deployerChartOf(groupKind: string): RegExp | undefined {
  return DEPLOYER_CHARTS.find(([group]) => group.test(groupOf(groupKind)))?.[1];
}

function mayDefine(group: string, archive: SourceFile): boolean {
  try {
    return [...filesInArchive(archive.readBytes()).values()].some(
      (file) =>
        file.path.endsWith(".tgz") ||
        (textOf(file).includes("CustomResourceDefinition") && textOf(file).includes(group)),
    );
  } catch (error) {
    // Helm cannot render it either.
    if (error instanceof RenderError || error instanceof UnreadableFile) return false;
    throw error;
  }
}
