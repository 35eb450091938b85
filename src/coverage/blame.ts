// Decides which changed files each thing that was not checked concerns. A gap that the change does not touch concerns none.
import { groupBy, lazy } from "../collections.js";
import type { BothRevisions } from "../deployers/render-jobs.js";
import { textOf } from "../render/files.js";
import type { RenderResult } from "../render/job.js";
import type { RenderRecord } from "../render/record.js";
import type { Tree } from "../run/context.js";
import { pathSetOf } from "../source/path-set.js";
import { keyOfNotChecked, type NotChecked } from "../units/not-checked.js";
import { filesReadAmong } from "./readers.js";

export interface Blamed {
  readonly file: string;
  readonly entry: NotChecked;
  /** `nothing`: the file declares what did not render. `unknown`: another render may have covered the file. */
  readonly rendered: "nothing" | "the rest" | "unknown";
}

/** These entries are about one file, whatever read it. */
const ABOUT_A_FILE: ReadonlySet<NotChecked["type"]> = new Set([
  "syntax",
  "template",
  "malformed",
  "unreadable",
  "tooManyFindings",
]);

/**
 * An unlisted file is not deployed, and a chart whose defaults fail on purpose was checked with other values. Another
 * version of a dependency is a gap only when the version changes, which `dependency-versions.ts` looks for.
 */
const NO_GAP: ReadonlySet<NotChecked["type"]> = new Set(["unlisted", "defaults", "otherVersion"]);

/** The entries that stand on their own line: those about a file, and those that came up before anything was rendered. */
export function entriesInPlace({ notChecked, records = [] }: RenderResult): NotChecked[] {
  const ofRenders = new Set(records.flatMap((record) => record.notChecked));
  return notChecked.filter(
    (entry) => ABOUT_A_FILE.has(entry.type) || !(NO_GAP.has(entry.type) || ofRenders.has(entry)),
  );
}

/** Without a base, `paths` has every file in scope. `printed` has the files that gave objects. */
export function blame(
  { head, base }: BothRevisions<RenderResult>,
  paths: readonly string[],
  printed: ReadonlySet<string>,
  tree: Tree,
): Blamed[] {
  const changed = new Set(paths);
  const filesReadBy = filesReadAmong(paths, tree);
  const earlierByRoot = groupBy(base?.records ?? [], ({ root }) => root);
  const isChanged = (path: string): boolean => changed.has(path);
  const changedSettingsOf = ({ settingsFiles = [] }: RenderRecord): string[] => settingsFiles.filter(isChanged);

  /** The changed files that may have given a render its new settings, from the likeliest group that has any. */
  function settingsChangesOf({ settingsFiles = [], name }: RenderRecord): readonly string[] {
    if (!base) return settingsFiles.slice(0, 1).filter(isChanged);
    const declaration = pathSetOf(settingsFiles.slice(0, 1));
    const declaring = (head.records ?? []).filter(
      (other) => filesReadBy(other).length + changedSettingsOf(other).length > 0 && other.dependsOn(declaration),
    );
    const beside = [...new Set(declaring.flatMap(filesReadBy))];
    // A file that gives no object is a patch, a kustomization or a generator's input.
    const shaping = beside.filter((path) => !printed.has(path));
    return firstWithAny([
      [...settingsFiles.filter(isChanged), ...shaping.filter((path) => mentions(path, name, tree))],
      [...shaping, ...declaring.flatMap(changedSettingsOf)],
      beside,
    ]);
  }

  function blameFor(record: RenderRecord): Blamed[] {
    const entries = record.notChecked.filter(({ type }) => !NO_GAP.has(type));
    const [cause] = entries;
    if (!cause) return [];
    const earlier = earlierByRoot.get(record.root) ?? [];
    const hasNewSettings =
      record.settings !== undefined && !earlier.some(({ settings }) => settings === record.settings);
    const deleted = earlier.flatMap(filesReadBy).filter((path) => !tree.revision.files.has(path));
    const inputs = [...filesReadBy(record), ...deleted];
    const settings = lazy(() => (hasNewSettings ? settingsChangesOf(record) : []));
    const on = (files: readonly string[], entry: NotChecked, rendered: Blamed["rendered"]): Blamed[] =>
      files.map((file) => ({ file, entry, rendered }));

    if (!record.isRendered) {
      // New settings must show somewhere, even if no changed file is seen to give them.
      const isUnexplained = base && hasNewSettings && settings().length + inputs.length === 0;
      const declaring = isUnexplained ? [cause.origin.file.path] : settings();
      return [...on(declaring, cause, "nothing"), ...on(inputs, cause, "unknown")];
    }
    const earlierEntries = groupBy(
      earlier.flatMap(({ notChecked }) => notChecked),
      keyOfNotChecked,
    );
    return entries.flatMap((entry) => {
      if (ABOUT_A_FILE.has(entry.type)) return [];
      const { path } = entry.origin.file;
      const before = earlierEntries.get(keyOfNotChecked(entry));
      if (!before) {
        if (isChanged(path) || !base) return on([path].filter(isChanged), entry, "the rest");
        const groups = [settings(), editedInputs(entry, []).filter(isChanged), inputs];
        return on(firstWithAny(groups), entry, "the rest");
      }
      // An input whose file is unchanged was edited through the deployer's settings.
      const edited = editedInputs(entry, before);
      return on([...edited.filter(isChanged), ...(edited.every(isChanged) ? [] : settings())], entry, "the rest");
    });
  }

  return (head.records ?? []).flatMap(blameFor);
}

function firstWithAny(groups: readonly (readonly string[])[]): readonly string[] {
  return groups.find((group) => group.length > 0) ?? [];
}

/** The inputs of a part that was left out that differ from the base's. */
function editedInputs(entry: NotChecked, before: readonly NotChecked[]): string[] {
  const now = entry.inputs?.() ?? new Map<string, string>();
  const earlier = before.map(({ inputs }) => inputs?.());
  return [...now].flatMap(([path, text]) => (!earlier.some((texts) => texts?.get(path) === text) ? path : []));
}

function mentions(path: string, name: string | undefined, { revision }: Tree): boolean {
  const file = revision.files.get(path);
  return file !== undefined && name !== undefined && textOf(file).includes(name);
}
