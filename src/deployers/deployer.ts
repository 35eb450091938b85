// What ssa-lint needs to know of a tool that deploys manifests. A tool implements only the parts that it has.
import { APPLIERS, type HelmMethod } from "../appliers/appliers.js";
import type { Mapping, Path, Value } from "../manifest/value.js";
import type { AppliedFile } from "../render/plain.js";
import type { RenderRecord } from "../render/record.js";
import type { Rule } from "../rules/schema.js";
import type { Severity } from "../rules/severity.js";
import type { ApplySettingsAt, Tree } from "../run/context.js";
import type { RemoteSource } from "../run/remote-source.js";
import type { SourceFile } from "../source/file.js";
import type { PathMatcher } from "../source/globs.js";
import type { PathSet } from "../source/path-set.js";
import type { Revision } from "../source/revision.js";
import type { ApplySettings, DetectedSettings } from "../units/apply-settings.js";
import type { DeployerPath } from "../units/deployer-path.js";
import type { NotChecked } from "../units/not-checked.js";
import type { RefusedFlags } from "../units/refused-flags.js";
import type { Manifest, Unit } from "../units/unit.js";
import type { DeployJob } from "./deploy-job.js";
import type { DeployOrder } from "./order.js";
import type { Pruning } from "./pruning.js";

/** Each is one entry in DEPLOYERS. */
export interface Deployer extends Discovery, Behaviour, Advice {
  /** What `deployer` says in an applier's row or in ApplySettings. */
  readonly name: string;
}

/** How to find what the tool deploys. */
interface Discovery {
  /** For a tool that is declared in files of its own, such as a Makefile, and not in Kubernetes objects. */
  discoverIn?(tree: Tree): DiscoveryResult | Promise<DiscoveryResult>;
  /** The paths that it applies although the revision lacks them, as when an earlier step generates them. */
  missingPathsIn?(revision: Revision, reads: PathMatcher): string[];
  /** A quick test of the path and the text. Only files that pass it are parsed or rendered to look for objects. */
  mayBeDeclaredIn?(path: string, file: SourceFile): boolean;
  declarationsIn?(found: Found): Declaration[];
  /**
   * The kinds of its declarations, and of the objects that these look up in their own unit. The search for deployers may
   * leave all others out of a build. If this is absent, it builds every kind.
   */
  readonly searchedKinds?: RegExp;
  /** Few objects of those kinds declare anything, so they are built only if a file passes `mayBeDeclaredIn`. */
  readonly seldomDeclares?: boolean;
  /** Infers that it deploys a plain file, a kustomization or a chart that nothing declares, as from annotations. */
  readonly settingsFromSignsIn?: (tree: Tree) => (path: string) => DetectedSettings | undefined;
  /** Whether the file has settings that hold for all that the tool deploys, as Argo CD's `argocd-cm` does. */
  hasGlobalSettingsIn?(file: SourceFile): boolean;
  /** What a file adds to the settings that `withRepositorySettings` reads. A change to them affects every object. */
  repositorySettingsIn?(file: SourceFile): Value[];
  /** Adds to an object's settings what the repository as a whole says, such as kapp's rebase rules. */
  withRepositorySettings?(applySettingsAt: ApplySettingsAt, repository: Repository): ApplySettingsAt;
  /** What it fetches from, which `--allow-remote base` allows. `objectsOf` gives the deployed objects of a kind. */
  remoteSourcesIn?(objectsOf: (groupKind: string) => Manifest[], tree: Tree): RemoteSource[];
  /** The releases as they are written, for a tool whose objects join the unit that declares them. */
  releasesIn?(tree: Tree): DeclaredRelease[];
  /** Renders those releases of a unit that are wanted, and adds their objects to that unit. */
  addReleases?(unit: Unit, isWanted: (release: Manifest) => boolean, tree: Tree): Promise<AddedReleases>;
}

/** How the tool treats an object, beyond what its applier does. */
interface Behaviour {
  /** Whether it runs the object as a hook, which it creates anew each time. */
  isHook?(object: AnnotatedObject, inherited: ApplySettings): boolean;
  /** The object's own settings, if its annotations or labels change the inherited ones. */
  settingsFor?(object: AnnotatedObject, inherited: ApplySettings): ApplySettings | undefined;
  /** What it deletes. `declaration` is absent where the user only names the tool. Without this, it deletes nothing. */
  pruningOf?(declaration: Manifest | undefined, context: { tree: Tree; isChart: boolean }): Pruning;
  /** Present if the tool runs hooks. */
  readonly order?: DeployOrder;
  /** Present if the tool changes an object before it applies it. */
  normalizationFor?(inherited: ApplySettings, isFromChart: boolean): Normalization | undefined;
  /** Present if the tool deploys the object by running Helm's upgrade itself. */
  managedReleaseOf?(manifest: Manifest): ManagedRelease | undefined;
  /** It applies a chart's `crds/` like any other folder, whichever applier it uses. */
  readonly upgradesChartCrds?: boolean;
  /** It copies an ignored value from the live object into the manifest, so ignoring a part of an atomic field is enough. */
  readonly copiesIgnoredValues?: boolean;
  /** An ignore rule protects a field only while the manifest sets it. */
  readonly ignoresOnlyWrittenFields?: boolean;
}

/** What findings say about the tool. */
interface Advice {
  /** What its users call one deploy, where that differs from the applier's word. */
  readonly deploy?: string;
  /** How to keep it from deploying while the user prepares the live object for a change. */
  pauseWordsFor?(manifest: Manifest): PauseWords;
  /** How to tell it to leave a field alone. */
  ignoreAdvice?(manifest: Manifest, path: Path): string | undefined;
  /** How to take a field out of a chart's output, for a tool that can patch it. */
  postRendererAdvice?(manifest: Manifest, path: Path): string;
  /**
   * What keeps the live value when a field leaves the manifest.
   * `forgetCommand` takes the field out of the last-applied annotation, and is given if the applier reads that.
   */
  stepBeforeDeleting?(manifest: Manifest, forgetCommand: string | undefined): string | undefined;
  /** For a field whose ignore mode is `hidden`. */
  readonly hiddenDrift?: {
    readonly says: string;
    readonly atMost?: Severity;
    /** The fix is to complete the ignore rule, and not to delete the field. */
    readonly needsIgnoreRule?: boolean;
  };
}

export type Normalization = Pick<ApplySettings, "normalize" | "sendsStringDataAsData">;

/** Phrases by name, which a rule's advice reads as `pausing.NAME`. */
export type PauseWords = Readonly<Record<string, string>>;

export interface AnnotatedObject {
  readonly body: Mapping;
  readonly annotations: Mapping;
  readonly labels: Mapping;
  readonly isFromChart: boolean;
}

/** A Helm release that a controller upgrades, so that its users cannot pass flags to Helm. */
export interface ManagedRelease {
  readonly fieldManager: string;
  /** Absent if the applier decides it. */
  readonly method?: HelmMethod;
  /** The key of a rule's `adviceFor` that comes before the applier's. */
  readonly adviceKey: keyof Rule["adviceFor"];
  readonly stepBeforeDeleting: string;
}

/** The settings for an object that its deployer creates and never updates. */
export function createdOnly(inherited: ApplySettings, reason: string): ApplySettings {
  const createdBy = inherited.deployer ?? APPLIERS[inherited.applier].deployer;
  return { ...inherited, applier: "create", createdBy, reason: `${inherited.reason}; ${reason}` };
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
  /** The kinds of which it patches every object that it deploys, as to give them defaults. */
  readonly patchedKinds?: readonly string[];
  readonly discover: (tree: Tree) => DiscoveryResult;
}

export interface DiscoveryResult {
  readonly jobs: readonly DeployJob[];
  /** The folders that it names, whether or not they exist. A `$` stands for a part that is not known here. */
  readonly paths?: readonly string[];
  /** Files that it applies one by one. They stay among the plain files, where a claim can reach any other file. */
  readonly appliedFiles?: readonly AppliedFile[];
  /** What its jobs fetch from, which `--allow-remote base` allows. */
  readonly remoteSources?: readonly RemoteSource[];
  readonly notChecked: () => readonly NotChecked[];
  readonly refusedFlags?: readonly RefusedFlags[];
  readonly deployerPaths?: () => readonly DeployerPath[];
  /** For the plan. Without this, each job counts as one inventory that no object declares. */
  readonly inventories?: () => readonly DeclaredInventory[];
}

/** An object that has a deployer apply other objects and keep track of them, as a Flux Kustomization does. */
export interface DeclaredInventory {
  readonly declaration: Manifest;
  /** The job that renders its objects. Absent if its path does not exist. */
  readonly jobId?: string;
  /** The files in its charts' `crds/` are among its objects, like any other. */
  readonly tracksChartCrds?: boolean;
  /** The cluster that it deploys to, if that is not its own. */
  readonly destination?: string;
  /** Its path has a part that only the cluster knows, and the job is that of one folder which fits. */
  readonly isGuess?: boolean;
  /** The ApplicationSet that made the declaration. */
  readonly generatedBy?: Manifest;
  /** For an ApplicationSet, in place of a job. `objects` is absent if they are not all known. */
  readonly generates?: { readonly objects?: readonly Manifest[]; readonly pruning: Pruning };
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
  readonly deployerPaths?: () => readonly DeployerPath[];
  readonly records: readonly RenderRecord[];
}
