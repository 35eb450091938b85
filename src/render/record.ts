import type { PathSet } from "../source/path-set.js";
import type { ApplySettings } from "../units/apply-settings.js";
import type { NotChecked } from "../units/not-checked.js";
import type { LazyDocument, Manifest } from "../units/unit.js";

/** What one attempt to render a root, a deployer's source or a release read, and how far it got. */
export interface RenderRecord {
  /** What was rendered. It is the same at the base and the head, even if the settings changed. */
  readonly root: string;
  /** The path that must be in scope for its findings to be reported, if that is not `root`. */
  readonly sourceRoot?: string;
  /** Equal at the base and the head unless the deployer's settings for it changed. */
  readonly settings?: string;
  /** The files that hold those settings, with the declaration's own file first. */
  readonly settingsFiles?: readonly string[];
  /** The declaration's name. A patch that mentions it may change the settings too. */
  readonly name?: string;
  /** Whether it reads any of these paths, apart from its `settingsFiles`. */
  readonly dependsOn: (paths: PathSet) => boolean;
  /** The files that the settings name, such as values files. */
  readonly namedFiles?: () => readonly string[];
  readonly isRendered: boolean;
  readonly notChecked: readonly NotChecked[];
  /** Present for a release whose objects join the unit of its declaration, as those of a HelmRelease do. */
  readonly release?: {
    readonly declaration: Manifest;
    /** The cluster that it deploys to, if that is not the declaration's. */
    readonly destination?: string;
    readonly applySettings: ApplySettings;
    readonly documents: readonly LazyDocument[];
  };
}
