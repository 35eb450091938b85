// What the flags and the configuration mean for one file or one problem.
import { minimatch } from "minimatch";
import { type ApplierName, APPLIERS } from "../kubernetes/appliers.js";
import type { Deployer, Manifest } from "../manifest/unit.js";
import { matcherOf } from "../source/globs.js";
import type { Config } from "./schema.js";

export interface ApplierFlags {
  readonly applier?: ApplierName;
  readonly fieldManager?: string;
}

export function deployersOf(flags: ApplierFlags, config: Config): (path: string, detected?: ApplierName) => Deployer {
  const entries = config.appliers.map((entry) => ({ ...entry, matches: matcherOf(entry.paths) }));
  return (path, detected) => {
    const entry = entries.findLast(({ matches }) => matches(path));
    const known = flags.applier ?? entry?.applier ?? config.applier ?? detected;
    const applier = known ?? "kubectl-ssa";
    const fieldManager = flags.fieldManager ?? (entry ?? config).fieldManager ?? APPLIERS[applier].fieldManager;
    return { applier, fieldManager, isAssumed: known === undefined };
  };
}

export function ignoresOf(config: Config): (rule: string, path: string, manifest?: Manifest) => boolean {
  const entries = config.ignore.map((entry) => ({ ...entry, matches: entry.paths && matcherOf(entry.paths) }));
  return (rule, path, manifest) =>
    entries.some(
      (entry) =>
        (entry.rule ?? rule) === rule &&
        (entry.matches?.(path) ?? true) &&
        (["kind", "name", "namespace"] as const).every((key) => {
          const pattern = entry[key];
          return (
            pattern === undefined ||
            (manifest !== undefined && minimatch(manifest[key], pattern, { dot: true, nocase: true }))
          );
        }),
    );
}
