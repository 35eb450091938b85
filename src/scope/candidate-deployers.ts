// Rendering hundreds of deployers takes far longer than checking the one overlay that a change touches. So those that,
// as written, point to other parts of the repository are left out of the search, and out of the builds that it takes.
import { posix } from "node:path";
import { groupBy } from "../collections.js";
import type { Declaration } from "../deployers/deployer.js";
import { declarationsIn, deployerFilesIn, hasGlobalSettings, mayDeclareDeployer } from "../deployers/deployers.js";
import { discoveryOf } from "../deployers/find-deployers.js";
import { repositoryIndexOf } from "../deployers/repository-index.js";
import { childrenOf, listAt } from "../manifest/value.js";
import { candidatesIn, textOf } from "../render/files.js";
import { graphOf, type Kustomization, pathFrom, isComponent } from "../render/kustomize/graph.js";
import { referencesIn } from "../render/kustomize/references.js";
import type { Tree } from "../run/context.js";
import type { SourceFile } from "../source/file.js";
import { folderOf, isWithin } from "../source/folders.js";
import { type PathSet, pathSetOf } from "../source/path-set.js";
import type { Revision } from "../source/revision.js";
import { filesWithSameNames } from "./affected-files.js";

/** With fewer files that declare deployers than this, searching all of them costs little. */
const MANY_DEPLOYERS = 20;

/** Matches a path that a merge patch or a JSON patch sets. The patch may itself be a quoted string. */
const PATH_VALUE = /\b(?:path|value)\\?"?: *\\?["']?([\w.][\w./-]*)/g;

/** Matches the `patches` of a Flux Kustomization or an Application, which can change the deployers that it deploys. */
const INLINE_PATCH = /^( *)patches\w*:.*(?:\n(?:\1[ -].*)?$)*/gm;

export interface CandidateDeployers {
  /** The files that declare a deployer that may reach the change. */
  readonly files: readonly string[];
  /** The revision without the other deployers' files. */
  readonly revision: Revision;
  /** Whether the deployers of these other files are among them too. */
  readonly covers: (paths: readonly string[]) => boolean;
}

/** The deployers that may deploy any of `paths` or `namesakes`. Returns nothing if they cannot be narrowed down. */
export function candidateDeployers(
  paths: readonly string[],
  namesakes: readonly string[],
  tree: Tree,
  base?: Revision,
): CandidateDeployers | undefined {
  const { revision } = tree;
  const deployerFiles = tree.once(deployerFilesIn);
  if (deployerFiles.length < MANY_DEPLOYERS) return undefined;
  const affectsAllDeployers = (path: string, file?: SourceFile): boolean =>
    file !== undefined && (mayDeclareDeployer(path, file) || hasGlobalSettings(file));
  if (
    paths.some(
      (path) => affectsAllDeployers(path, revision.files.get(path)) || affectsAllDeployers(path, base?.files.get(path)),
    )
  )
    return undefined;

  const graph = graphOf(revision);
  const deployers = pathSetOf(deployerFiles);
  const withDeployers = graph.kustomizations().filter((kustomization) => graph.dependsOn(kustomization, deployers));
  // A kustomization can patch any of the deployers that it builds.
  const own = pathSetOf(paths);
  if (withDeployers.length === 0 || withDeployers.some((each) => graph.dependsOn(each, own))) return undefined;

  // Keep the deployers of objects with the same kind and name, because two deployers that apply one object to one
  // cluster overwrite each other.
  const relevant = [...paths, ...namesakes, ...filesWithSameNames(paths, tree)];
  const pathSet = pathSetOf(relevant);
  const usersOf = (files: PathSet): Kustomization[] =>
    graph.kustomizations().filter((kustomization) => graph.dependsOn(kustomization, files));
  const affected = usersOf(pathSet);
  const places = [...relevant, ...affected.map(({ folder }) => folder)];
  // An area is a second-level folder, such as `apps/shop`.
  const areas = [...new Set(places.map(areaOf))];
  const members = [...new Set(withDeployers.flatMap((kustomization) => graph.closureOf(kustomization)))];
  const patches = new Set(members.flatMap((kustomization) => targetsOf(kustomization, false)));
  // A patch can change any deployer's path, so search all deployers if a patch names a path near the change.
  const texts = [
    ...[...patches].flatMap((path) => revision.files.get(path) ?? []).map(textOf),
    ...members.map((member) => textWithoutResources(member, graph.fileOf(member.folder))),
  ];
  // A changed file that no kustomization lists may be a values file or a component of a deployer whose own path is
  // elsewhere in the area.
  const built = new Set(
    affected.flatMap((kustomization) => [graph.fileOf(kustomization.folder)?.path, ...graph.pathsOf(kustomization)]),
  );
  const goals = affected.some(isComponent) || !paths.every((path) => built.has(path)) ? areas : places;
  const declared = declarationsIn([repositoryIndexOf(tree).unit]);
  const textIn = ({ file }: Declaration): string => {
    const source = revision.files.get(file);
    return source ? textOf(source) : "";
  };
  const inlinePatches = [...new Set(declared.map(textIn))].flatMap((text) => text.match(INLINE_PATCH) ?? []);
  if ([...texts, ...inlinePatches].some((text) => pointsAt(text, goals, areas))) return undefined;

  // If parameters make up a deployer's first two folders, a patch can send it to the change without naming a path.
  const names = new Set(areas.flatMap((area) => area.split("/")));
  const namesFolder = [...texts, ...inlinePatches].some((text) =>
    text.split(/[^\w.-]+/).some((word) => names.has(word)),
  );
  const mayBeRedirected = (deployer: Declaration): boolean =>
    namesFolder && (discoveryOf(deployer, tree).paths ?? []).some((path) => !textIn(deployer).includes(areaOf(path)));
  const written = declared.filter(({ file }) => !patches.has(file));
  const far = [...groupBy(written, ({ file }) => file)].filter(
    ([, group]) =>
      !group.some((deployer) => mayReach(deployer, areas, pathSet, deployers, tree) || mayBeRedirected(deployer)),
  );
  const holdsNothingElse = ([path, group]: (typeof far)[number]): boolean => {
    const file = revision.files.get(path);
    return file !== undefined && candidatesIn(file).flatMap((document) => document.objects()).length === group.length;
  };
  const dropped = new Set([...patches, ...far.map(([path]) => path)]);
  const gone = new Set(far.filter(holdsNothingElse).map(([path]) => path));
  return {
    files: deployerFiles.filter((path) => !dropped.has(path)),
    revision: withoutFiles(gone, withDeployers, revision),
    covers: (others) =>
      [...others, ...usersOf(pathSetOf(others)).map(({ folder }) => folder)].every((path) =>
        areas.includes(areaOf(path)),
      ),
  };
}

/** The first two folders of a path. Overlays only move a deployer between environments, which lie deeper than that. */
function areaOf(path: string): string {
  return path.split("/").slice(0, 2).join("/");
}

/**
 * Whether the text holds the start of a path to one of the places, or sets a path to a folder above one of the areas.
 */
function pointsAt(text: string, places: readonly string[], areas: readonly string[]): boolean {
  const folders = Array.from(text.matchAll(PATH_VALUE), ([, path = ""]) => folderOf(path));
  const startsIn = (area: string): string[] =>
    text
      .split(area)
      .slice(1)
      .map((rest) => folderOf(area + (/^[\w./-]*/.exec(rest)?.[0] ?? "")));
  return (
    areas.some((area) => text.includes(`../${posix.basename(area)}/`)) ||
    areas.some((area) => folders.some((folder) => isWithin(area, folder))) ||
    areas.flatMap(startsIn).some((start) => places.some((place) => place.startsWith(start) || isWithin(start, place)))
  );
}

/** Listing a file or a base changes no deployer's path. The lines of an inline patch are indented further than these. */
function textWithoutResources({ declaration }: Kustomization, file: SourceFile | undefined): string {
  const listed = new Set(listAt(declaration.value, "resources"));
  const text = file ? textOf(file) : "";
  return text.replace(/^ {0,2}- +(\S+)\r?$/gm, (line, item: string) => (listed.has(item) ? "" : line));
}

function targetsOf({ folder, declaration }: Kustomization, areResources: boolean): string[] {
  return referencesIn(declaration.value).flatMap(({ role, target }) =>
    (role === "resource") === areResources ? pathFrom(folder, target) : [],
  );
}

function mayReach(
  deployer: Declaration,
  areas: readonly string[],
  pathSet: PathSet,
  deployers: PathSet,
  tree: Tree,
): boolean {
  // A git generator can read any file, and a deployer in a chart's template can get any path.
  if (deployer.readsAnyFile || deployer.file.includes("/templates/")) return true;
  const { jobs, paths = [] } = discoveryOf(deployer, tree);
  const isNear = (area: string): boolean =>
    area.includes("$") || areas.some((other) => isWithin(area, other) || isWithin(other, area));
  // A parent matters only if it changes the deployers that it deploys. Otherwise building their kustomization finds
  // them too.
  const changesChildren = jobs
    .flatMap(({ sources }) => sources)
    .some(({ dependsOn, isUnedited }) => dependsOn(deployers) && !isUnedited);
  return changesChildren || paths.map(areaOf).some(isNear) || jobs.some(({ dependsOn }) => dependsOn(pathSet));
}

/** Removes the files from the revision, along with each kustomization that then has nothing left to build. */
function withoutFiles(
  gone: ReadonlySet<string>,
  withDeployers: readonly Kustomization[],
  revision: Revision,
): Revision {
  const graph = graphOf(revision);
  const addsNothing = (kustomization: Kustomization): boolean =>
    !childrenOf(kustomization.declaration.value).some(([key]) => /generator|helm/i.test(String(key))) &&
    targetsOf(kustomization, true).every((path) => gone.has(path) || graph.kustomizationAt(path));
  const emptied = withDeployers
    .filter((kustomization) => !isComponent(kustomization) && graph.closureOf(kustomization).every(addsNothing))
    .flatMap(({ folder }) => graph.fileOf(folder)?.path ?? []);
  return revision.with(new Map([...gone, ...emptied].map((path) => [path, undefined])));
}
