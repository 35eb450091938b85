// The interfaces between the renderers and the rest of a run.
import type { Config } from "../config/schema.js";
import type { Origin, UnitRef } from "../manifest/origin.js";
import type { Tree } from "../run/context.js";
import type { RemoteSource } from "../run/remote-source.js";
import type { PathSet } from "../source/path-set.js";
import type { Revision } from "../source/revision.js";
import type { FileCoverage } from "../units/coverage.js";
import type { DeployerPath } from "../units/deployer-path.js";
import type { NotChecked } from "../units/not-checked.js";
import type { RefusedFlags } from "../units/refused-flags.js";
import type { Unit } from "../units/unit.js";
import type { RenderRecord } from "./record.js";
import type { Search } from "./trial.js";

export interface RenderResult {
  readonly units: readonly Unit[];
  readonly notChecked: readonly NotChecked[];
  /** Every object in the revision as it is written. */
  readonly writtenObjects?: Unit;
  /** Units that are not being checked, but may declare the same objects for the same cluster. */
  readonly sameClusterUnits?: readonly Unit[];
  /** The ids of the HelmReleases that were rendered into the units. */
  readonly releases?: readonly string[];
  /** The paths that the deployers name, whether or not they exist. */
  readonly deployerPaths?: () => readonly DeployerPath[];
  readonly refusedFlags?: readonly RefusedFlags[];
  /** What each render read. A job that gives none counts as one render, which worked if it gave a unit. */
  readonly records?: readonly RenderRecord[];
}

export function combine(parts: readonly RenderResult[]): RenderResult {
  return {
    units: parts.flatMap(({ units }) => units),
    notChecked: parts.flatMap(({ notChecked }) => notChecked),
    sameClusterUnits: parts.flatMap(({ sameClusterUnits }) => sameClusterUnits ?? []),
    writtenObjects: parts.find(({ writtenObjects }) => writtenObjects)?.writtenObjects,
    deployerPaths: parts.find(({ deployerPaths }) => deployerPaths)?.deployerPaths,
    refusedFlags: parts.flatMap(({ refusedFlags }) => refusedFlags ?? []),
  };
}

export type KindTest = (kind: string) => boolean;

/** Renders one or more units. Listing jobs runs no program, and only the jobs that the change affects are rendered. */
export interface RenderJob extends UnitRef {
  /** Whether it reads any of these paths. This must be cheap, because every job is asked. */
  readonly dependsOn: (paths: PathSet) => boolean;
  /** With `kinds`, it may save time by leaving out the objects of other kinds, and what is wrong with them. */
  readonly render: (kinds?: KindTest) => Promise<RenderResult>;
  /** Looks for values that print what `render` did not, and renders the base with them too. Only the head's jobs are asked. */
  readonly search?: (base: Tree | undefined, renders: number) => Promise<Search | undefined>;
  /** The line that names the chart, if the change leaves the chart itself alone and alters only what it uses. */
  readonly unchangedAt?: () => Origin | undefined;
  /**
   * Says how much of each of these files the job checked, and leaves out those that it does not read. A job needs this
   * only if it knows more than its `NotChecked` entries say, as a chart does of the lines that it never printed.
   */
  readonly coverageOf?: (paths: readonly string[]) => Promise<FileCoverage[]>;
}

/** What a file is to a renderer. Only `plain` and `chart-crd` files are deployed as they are written. */
export type FileRole =
  | { readonly type: "plain"; readonly isInChart: boolean }
  | { readonly type: "chart-crd"; readonly chart: string }
  /** A renderer reads it. */
  | { readonly type: "input" }
  /** It is in or below a kustomization's folder, but no kustomization lists it. */
  | { readonly type: "unlisted" };

export interface TakenFolders {
  /** A deployer renders it with settings of its own. */
  readonly isDeployed: (folder: string) => boolean;
  /** Another renderer renders it as a part of one of its roots. */
  readonly isUsedByRenderer: (folder: string) => boolean;
}

/** A tool that turns files into objects. Each is one entry in RENDERERS. */
export interface Renderer {
  /** The jobs that render its roots with default settings, leaving out the folders that something else renders. */
  findRoots(tree: Tree, taken: TakenFolders): RenderJob[];
  /** The roots of other renderers that it renders itself, as a kustomization does with its `helmCharts`. */
  foreignRootsIn?(tree: Tree): string[];
  /** Returns a function that gives a file's role, or undefined for a file that this renderer has nothing to do with. */
  fileRolesIn(tree: Tree): (path: string) => FileRole | undefined;
  /**
   * The files that decide which objects a root renders, the most important first. Empty if the folder is not its root.
   */
  settingsFilesOf(folder: string, revision: Revision, config: Config): string[];
  /** What its roots fetch from, which `--allow-remote base` allows. It runs no program. */
  remoteSourcesIn?(tree: Tree): RemoteSource[];
  /** Whether the file lies in one of its roots but is read only if a setting names it, like a chart's README. */
  skips?(path: string, tree: Tree): boolean;
  /**
   * May start the renders that a change to these paths is likely to need, so that they run during deployer discovery.
   */
  startEarly?(paths: PathSet, tree: Tree): void;
}
