// Renders a repository with some fields deleted, to see whether anything else changes.
import { groupBy, lazy } from "../collections.js";
import { render } from "../deployers/render-jobs.js";
import { formatPath } from "../kubernetes/field-path.js";
import { childrenOf, isMapping, isSameValue, type Path, type Value, valueAt } from "../manifest/value.js";
import { hasManifestExtension, textOf } from "../render/files.js";
import type { RenderResult } from "../render/job.js";
import { FLUX_OR_ARGO } from "../render/kustomize/field-readers.js";
import { graphOf, type Kustomization } from "../render/kustomize/graph.js";
import { unbuiltIdOf } from "../render/kustomize/job.js";
import type { RunContext } from "../run/context.js";
import { discover } from "../scope/discover.js";
import { selectJobs } from "../scope/select-jobs.js";
import { SourceFile } from "../source/file.js";
import type { Revision } from "../source/revision.js";
import type { NotChecked } from "../units/not-checked.js";
import { fieldOf, type Manifest, titleOf, type Unit } from "../units/unit.js";
import { code } from "../words.js";
import { type Deletion, editFor } from "./edit-file.js";
import { applyCut } from "./remove-field.js";

export interface FieldDeletion extends Deletion {
  /** The field's path in the rendered object, in the notation of the API server's conflict messages. */
  readonly field: string;
}

export interface SideEffect {
  /** A clause, such as "`overlays/prod` would no longer build". */
  readonly description: string;
  /** The kustomization whose output changes. Absent for other kinds of unit. */
  readonly kustomization?: Kustomization;
}

export interface SideEffectResult {
  readonly sideEffects: readonly SideEffect[];
  /** The kustomizations that do not build even without the deletions, so that nothing is known about them. */
  readonly unbuilt: readonly Kustomization[];
}

export class SideEffectFinder {
  constructor(
    private readonly head: Revision,
    private readonly settings: RunContext,
  ) {}

  /**
   * Deletes `deletions` and the already `accepted` fields in memory. Then renders everything that uses the files of
   * `deletions`, even outside the paths that the user asked to check.
   */
  async run(deletions: readonly FieldDeletion[], accepted: readonly FieldDeletion[]): Promise<SideEffectResult> {
    const { revision, reads } = this.original();
    const all = groupBy([...accepted, ...deletions], ({ document }) => document.file);
    const edits = [...all].map(([{ path, text }, group]) => {
      return [path, SourceFile.fromText(path, editFor(group).cuts.reduce(applyCut, text))] as const;
    });
    const files = new Set(deletions.map(({ document }) => document.file));
    const isInScope = (path: string): boolean => {
      const file = revision.files.get(path);
      return file !== undefined && files.has(file);
    };
    const run = { ...this.settings, reads, reports: reads, isInScope, stream: undefined, progress: undefined };
    const discovered = await discover(run, { head: revision.with(new Map(edits)), base: revision });
    const { head: after, base: before = after } = await render(selectJobs(discovered, run), run);
    const ids = new Set(before.units.map(({ id }) => id));
    const graph = graphOf(revision);
    return {
      sideEffects: [...newFailures(before, after), ...otherChanges(before, after, all)].map(
        ({ description, folder }) => ({
          description,
          kustomization: folder === undefined ? undefined : graph.kustomizationAt(folder),
        }),
      ),
      unbuilt: graph.kustomizations().filter(({ folder }) => ids.has(unbuiltIdOf(folder))),
    };
  }

  /**
   * The revision to compare with. It includes the overlays and deployers that the user excluded from the check, because
   * they are still deployed and a fix can break them.
   */
  private readonly original = lazy(() => {
    const { head, settings } = this;
    const graph = graphOf(head);
    const kustomizations = new Set(graph.kustomizations().map(({ folder }) => graph.fileOf(folder)));
    const deploys = (file: SourceFile): boolean =>
      kustomizations.has(file) || (hasManifestExtension(file.path) && FLUX_OR_ARGO.test(textOf(file)));
    const excluded = new Set(
      [...head.files].flatMap(([path, file]) => (!settings.reads(path) && deploys(file) ? path : [])),
    );
    if (excluded.size === 0) return { revision: head, reads: settings.reads };
    return {
      // A revision caches its indexes and builds, which lack the excluded files. A copy starts with empty caches.
      revision: head.with(new Map()),
      reads: (path: string) => settings.reads(path) || excluded.has(path),
    };
  });
}

interface Change {
  readonly description: string;
  readonly folder: string | undefined;
}

/**
 * The units that fail to render only after the deletions. The renderer's message is left out: it may quote a Secret.
 */
function newFailures(before: RenderResult, after: RenderResult): Change[] {
  const keyOf = ({ type, unit, origin }: NotChecked): string => `${type} ${unit?.id ?? origin.file.path}`;
  const known = new Set(before.notChecked.map(keyOf));
  return after.notChecked
    .filter((entry) => entry.type === "failed" && !known.has(keyOf(entry)))
    .map(({ unit, origin }) => ({
      description: `${unit?.label ?? code(origin.file.path)} would no longer build`,
      folder: unit?.id,
    }));
}

type DeletionsByFile = ReadonlyMap<SourceFile, readonly FieldDeletion[]>;

/** The first unexpected difference in each unit. */
function otherChanges(before: RenderResult, after: RenderResult, deletions: DeletionsByFile): Change[] {
  const objectsOf = (group: readonly Unit[] = []): Manifest[] => group.flatMap((unit) => unit.objectsInScope());
  const unitsAfter = groupBy(after.units, ({ id }) => id);
  return [...groupBy(before.units, ({ id }) => id)].flatMap(([id, units]) => {
    const [old, fresh] = [objectsOf(units), objectsOf(unitsAfter.get(id))];
    const [{ label = "a deployment" }] = units;
    if (old.length !== fresh.length)
      return { description: `${label} would no longer give the same objects`, folder: old[0]?.sourceRoot };
    // Objects are paired by position, because a chart may generate a random name on each render.
    for (const [index, manifest] of old.entries()) {
      const path = unexpectedDifference(manifest, fresh[index]?.body, deletions);
      if (!path) continue;
      const field = code(formatPath(fieldOf(manifest, path)));
      return {
        description: `${field} of ${titleOf(manifest)} in ${label} would change too`,
        folder: manifest.sourceRoot,
      };
    }
    return [];
  });
}

/** The first place where the object differs by more than the loss of the deleted fields. */
function unexpectedDifference(
  manifest: Manifest,
  after: Value | undefined,
  deletions: DeletionsByFile,
): Path | undefined {
  function isDeleted(path: Path): boolean {
    const { file, start } = manifest.trace(path);
    const own = withoutItems(formatPath(fieldOf(manifest, path)));
    // Compare the field too: an alias in a template can copy the deleted line into a field that was not reported.
    return (deletions.get(file) ?? []).some(
      ({ cut, field }) => cut.start <= start && start < cut.end && own.startsWith(withoutItems(field)),
    );
  }

  function compare(old: Value | undefined, fresh: Value | undefined, path: Path): Path | undefined {
    if (isSameValue(old, fresh) || (old !== undefined && fresh === undefined && isDeleted(path))) return undefined;
    // A map or a list that loses all its entries may become null or disappear.
    const isEmptied = fresh == null && childrenOf(old).length > 0;
    let pairs: [step: string | number, fresh: Value | undefined][];
    if (isMapping(old) && (isMapping(fresh) || isEmptied)) {
      pairs = Object.keys({ ...old, ...fresh }).map((key) => [key, valueAt(fresh, [key])]);
    } else if (Array.isArray(old) && (Array.isArray(fresh) || isEmptied)) {
      const items = fresh ?? [];
      const kept = [...old.keys()].filter((index) => old.length === items.length || !isDeleted([...path, index]));
      if (kept.length !== items.length) return path;
      pairs = kept.map((index, position) => [index, items[position]]);
    } else {
      return typeof fresh === "string" && manifest.trace(path).isRandom ? undefined : path;
    }
    for (const [step, child] of pairs) {
      const difference = compare(valueAt(old, [step]), child, [...path, step]);
      if (difference) return difference;
    }
    return undefined;
  }

  return compare(manifest.body, after, []);
}

/**
 * Drops the list keys from a path. One template line can print several list items, while its finding names only one.
 */
function withoutItems(field: string): string {
  return field.replace(/\[[^\]]*\]/g, "");
}
