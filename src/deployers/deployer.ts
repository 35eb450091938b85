// What ssa-lint needs to know of a tool that deploys manifests. A tool implements only the parts that it has.
import type { ApplySettingsAt, Tree } from "../run/context.js";
import type { SourceFile } from "../source/file.js";
import type { PathSet } from "../source/path-set.js";
import type { DetectedSettings } from "../units/apply-settings.js";
import type { NotChecked } from "../units/not-checked.js";
import type { Manifest, Unit } from "../units/unit.js";
import type { DeployJob } from "./deploy-job.js";

/** Each is one entry in DEPLOYERS. */
export interface Deployer {
  /** A quick test of the path and the text. Only files that pass it are parsed or rendered to look for declarations. */
  mayBeDeclaredIn?(path: string, file: SourceFile): boolean;
  declarationsIn?(found: Found): Declaration[];
  /** Whether the file has settings that hold for all that the tool deploys, as Argo CD's `argocd-cm` does. */
  hasGlobalSettingsIn?(file: SourceFile): boolean;
  /** Adds to an object's settings what the repository as a whole says, such as kapp's rebase rules. */
  withRepositorySettings?(applySettingsAt: ApplySettingsAt, repository: Repository): ApplySettingsAt;
  /** The releases as they are written, for a tool whose objects join the unit that declares them. */
  releasesIn?(tree: Tree): DeclaredRelease[];
  /** Renders those releases of a unit that are wanted, and adds their objects to that unit. */
  addReleases?(unit: Unit, isWanted: (release: Manifest) => boolean, tree: Tree): Promise<AddedReleases>;
}

/** Where to look for declarations. */
export interface Found {
  /** The files that passed `mayBeDeclaredIn`, for a tool that is declared in something other than a Kubernetes object. */
  readonly files: readonly SourceFile[];
  /** Objects from those files, as they are once rendered. */
  readonly units: readonly Unit[];
}

/** One place that tells a tool to deploy something, such as a Flux Kustomization or an Argo CD Application. */
export interface Declaration {
  readonly file: string;
  /** The file itself, or the root whose render printed the declaration. */
  readonly sourceRoot: string;
  /** What it deploys can depend on any file, as with an ApplicationSet's git generator. */
  readonly readsAnyFile?: boolean;
  readonly discover: (tree: Tree) => DiscoveryResult;
}

export interface DiscoveryResult {
  readonly jobs: readonly DeployJob[];
  /** The folders that it names, whether or not they exist. A `$` stands for a part that is not known here. */
  readonly paths: readonly string[];
  readonly notChecked: () => readonly NotChecked[];
}

/** Both are functions, because they are seldom needed, and the jobs are known only after discovery. */
export interface Repository {
  readonly files: () => readonly SourceFile[];
  readonly jobs: () => readonly DeployJob[];
}

/** A release that is declared by an object, such as a HelmRelease. */
export interface DeclaredRelease {
  readonly file: string;
  /** Whether it reads any of these paths, apart from its own file. */
  readonly dependsOn: (paths: PathSet) => boolean;
  /** The folders of this repository that it deploys, each with how it is applied. */
  readonly covers: () => (readonly [folder: string, settings: DetectedSettings])[];
}

export interface AddedReleases {
  readonly notChecked: readonly NotChecked[];
  /** The id of each release that rendered. */
  readonly releases: readonly string[];
}
