// Which files a run is about, from the paths that the user gave, the configuration and the change.
import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import type { Config } from "../config/schema.js";
import type { Origin } from "../manifest/origin.js";
import type { RunContext } from "../run/context.js";
import type { SourceFile } from "../source/file.js";
import { relativePath } from "../source/folders.js";
import type { PathMatcher } from "../source/globs.js";
import { isBareGlob, type Scope, scopeOf } from "../source/scope.js";
import type { Workspace } from "../source/workspace.js";

export interface PathRequest {
  readonly cwd: string;
  /** Globs, relative to `cwd`. They add to those of the configuration. */
  readonly exclude?: readonly string[];
  /** The file of a cluster's recorded ownership, which is itself never checked. */
  readonly snapshot?: string;
  /** Manifests that were rendered elsewhere. */
  readonly stream?: SourceFile;
  /** Files to check as if the change touched them. */
  readonly alsoCheck?: ReadonlySet<string>;
}

export function pathsInScope(
  request: PathRequest,
  { root, change, patterns, names }: Workspace,
  config: Config,
): Scope & Pick<RunContext, "isTouched" | "isInScope"> {
  const fromRoot = (path: string): string => relativePath(root, resolve(realpathSync(request.cwd), path));
  const exclude = [
    ...config.exclude,
    ...(request.exclude ?? []).map((pattern) => (isBareGlob(pattern) ? pattern : fromRoot(pattern))),
    // With a slash, a name that has brackets is not taken for a glob that matches in any folder.
    ...(request.snapshot === undefined ? [] : [`./${fromRoot(request.snapshot)}`]),
  ];
  const scope = scopeOf({ paths: patterns, names, include: config.include, exclude });
  const isTouched: PathMatcher = (path) => !change || change.paths.has(path) || request.alsoCheck?.has(path) === true;
  return { ...scope, isTouched, isInScope: (path) => isTouched(path) && scope.reports(path) };
}

/**
 * Whether a problem of an object is reported. One that the base had too is shown only in a file that the change touches.
 * Naming a values file is enough to see the faults of its values, although they are reported in a template.
 */
export function isReported(
  { origin, sourceRoot, mustBeSeen }: { origin: Origin; sourceRoot: string; mustBeSeen: boolean },
  run: RunContext,
): boolean {
  const file = origin.file.path;
  const isAskedFor = [file, sourceRoot].some((path) => path === run.stream?.path || run.reports(path));
  const isOfNamedValue = origin.via !== undefined && run.reports(origin.via.origin.file.path) && run.reads(file);
  return (isAskedFor || isOfNamedValue) && (mustBeSeen || run.isTouched(file));
}
