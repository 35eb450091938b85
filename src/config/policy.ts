// What the flags and the configuration mean for one file or one problem.
import { minimatch } from "minimatch";
import { type ApplierName, APPLIERS } from "../appliers/appliers.js";
import { memoize, memoizeWeakly } from "../collections.js";
import { matcherOf } from "../source/globs.js";
import { agreesWith, type ApplySettings, type DetectedSettings } from "../units/apply-settings.js";
import type { Manifest } from "../units/unit.js";
import type { Config } from "./schema.js";

export interface ApplierFlags {
  readonly applier?: ApplierName;
  readonly fieldManager?: string;
}

export function applySettingsFrom(
  flags: ApplierFlags,
  config: Config,
  forObject?: ApplySettings["forObject"],
): (path: string, detected?: DetectedSettings) => ApplySettings {
  const entries = config.appliers.map((entry) => ({ ...entry, matches: matcherOf(entry.paths) }));
  type Entry = (typeof entries)[number] | undefined;
  const settingsOf = (entry: Entry, detected?: DetectedSettings): ApplySettings => {
    // The configuration's top-level `applier` is only a default, so an object of Flux or Argo CD wins over it. A command
    // or an annotation is weaker evidence than the user's own word, and does not.
    const isDeclaredByObject = detected?.declaredBy?.object !== undefined;
    const configured = entry?.applier ?? (isDeclaredByObject ? undefined : config.applier);
    const told = flags.applier ?? configured;
    // Flux is one name for both of its controllers, so naming it does not make a client-side HelmRelease server-side.
    const namesWholeTool = told && detected?.partOf !== undefined && agreesWith(detected, told);
    const applier = (namesWholeTool ? undefined : told) ?? detected?.applier ?? "kubectl-ssa";
    const known = detected && agreesWith(detected, applier) ? detected : undefined;
    return {
      ...known,
      applier,
      fieldManager:
        flags.fieldManager ??
        (entry ?? (known && isDeclaredByObject ? known : config)).fieldManager ??
        (isDeclaredByObject ? undefined : known?.fieldManager) ??
        APPLIERS[applier].fieldManager,
      reason: flags.applier
        ? "it was given"
        : configured
          ? "the configuration says so"
          : (known?.reason ?? "the default"),
      isAssumed: !told && !detected,
      isNamed: told !== undefined,
      forObject,
    };
  };
  const undetected = memoize<Entry, ApplySettings>(settingsOf);
  // Equal settings stay one object, which lets the base and the head be compared quickly.
  const withDetected = memoize((entry: Entry) =>
    memoizeWeakly((detected: DetectedSettings) => settingsOf(entry, detected)),
  );
  return (path, detected) => {
    const entry = entries.findLast(({ matches }) => matches(path));
    return detected ? withDetected(entry)(detected) : undetected(entry);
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
