// Manifests that need no renderer.
import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { flatMap, groupBy, lazy } from "../collections.js";
import { SetupError } from "../errors.js";
import { CRD, kindOf } from "../kubernetes/kinds.js";
import { originIn } from "../manifest/origin.js";
import type { ApplySettingsAt, Tree } from "../run/context.js";
import { SourceFile } from "../source/file.js";
import { walk } from "../source/working-tree.js";
import { CHART, type DetectedSettings } from "../units/apply-settings.js";
import type { NotChecked } from "../units/not-checked.js";
import { Unit } from "../units/unit.js";
import { candidatesIn, hasManifestExtension, lazyDocumentsIn, notCheckedIn } from "./files.js";
import type { FileRole, RenderResult } from "./job.js";
import { roleOf } from "./renderers.js";

/** A file that a command applies as it is written. */
export interface AppliedFile {
  readonly path: string;
  readonly detected: DetectedSettings;
  /** Why its objects may be applied differently from how they are written. */
  readonly doubt?: string;
}

export interface PlainFiles extends RenderResult {
  /** The files that were looked at, with or without objects. */
  readonly paths: readonly string[];
  /** Parses the files in scope now, and not when `notChecked` is first read. */
  readonly parse: () => unknown;
}

interface PlainFile extends Partial<AppliedFile> {
  readonly path: string;
  readonly file: SourceFile;
  readonly role: FileRole;
}

/**
 * Makes one unit of all plain manifests, and one of each chart's `crds/`. `covered` has the files and charts that a
 * deployer renders itself.
 */
export function renderPlain(
  tree: Tree,
  covered: ReadonlyMap<string, DetectedSettings>,
  applied: readonly AppliedFile[],
): PlainFiles {
  const { revision, reads, isNamed } = tree;
  const appliedPaths = new Set(applied.map(({ path }) => path));
  const paths = [...revision.files.keys()].filter(
    (path) =>
      (hasManifestExtension(path) || isNamed(path)) && reads(path) && !covered.has(path) && !appliedPaths.has(path),
  );
  const files = [...plainFilesOf(paths, tree), ...appliedFilesOf(applied, tree)];
  // Finding the faults parses every file in scope, which listing the jobs must not wait for.
  const notChecked = lazy(() => {
    const inScope = files.filter(({ path }) => tree.isInScope(path));
    return inScope.flatMap((file, index) => {
      tree.status?.(`Reading manifests: ${index} of ${inScope.length}`);
      return notCheckedOf(file, tree);
    });
  });
  return {
    units: unitsOf(files, tree, covered),
    paths: files.flatMap(({ path, role }) => (role.type === "input" ? [] : path)),
    parse: notChecked,
    get notChecked() {
      return notChecked();
    },
  };
}

/** Like `renderPlain`, but only for these files. */
export function plainUnitsOf(paths: readonly string[], tree: Tree): Unit[] {
  return unitsOf(plainFilesOf(paths, tree), tree, new Map());
}

function plainFilesOf(paths: readonly string[], tree: Tree): PlainFile[] {
  return flatMap(paths, (path) => {
    const file = tree.revision.files.get(path);
    return file ? [{ path, file, role: roleOf(path, tree) }] : [];
  });
}

/** A file is judged once for each way in which it is applied, whatever else lists it. */
function appliedFilesOf(applied: readonly AppliedFile[], { revision, reads, applySettingsAt }: Tree): PlainFile[] {
  const keyOf = ({ path, detected, doubt }: AppliedFile): string => {
    const { applier, fieldManager } = applySettingsAt(path, detected);
    return [path, applier, fieldManager, detected.declaredBy?.namespace, doubt !== undefined].join("\n");
  };
  return [...groupBy(applied, keyOf).values()].flatMap(([{ path, detected, doubt }]) => {
    const file = reads(path) && revision.files.get(path);
    return file ? { path, file, detected, doubt, role: { type: "plain", isInChart: false } } : [];
  });
}

function unitsOf(
  files: readonly PlainFile[],
  { isInScope, applySettingsAt }: Tree,
  covered: ReadonlyMap<string, DetectedSettings>,
): Unit[] {
  const deployed = files.filter(({ role }) => role.type === "plain" || role.type === "chart-crd");
  return [...groupBy(deployed, ({ role }) => (role.type === "chart-crd" ? role.chart : undefined))].map(
    ([chart, members]) => {
      const info =
        chart === undefined ? ({ id: "", type: "plain" } as const) : ({ id: `${chart}/crds`, type: "helm" } as const);
      const ofChart = chart === undefined ? undefined : (covered.get(chart) ?? CHART);
      return new Unit({ ...info, namespace: "default" }, (unit) =>
        flatMap(members, ({ path, file, detected, doubt }) =>
          lazyDocumentsIn(file, {
            isInScope: isInScope(path),
            unit,
            sourceRoot: path,
            applySettings: applySettingsAt(path, detected ?? ofChart),
            namespace: detected?.declaredBy?.namespace,
            doubt,
            isChartCrd: chart !== undefined,
          }),
        ),
      );
    },
  );
}

function notCheckedOf({ path, file, role }: PlainFile, { isNamed, hasBase }: Tree): NotChecked[] {
  if (role.type === "input") return [];
  if (role.type === "unlisted") return hasBase || isNamed(path) ? unlisted(file) : [];
  // Template syntax or a part of an object is expected in any file of a chart, because a template may read the file.
  const isOnItsOwn = role.type === "plain" && !role.isInChart;
  return notCheckedIn(file).filter(({ type }) => isOnItsOwn || (type !== "template" && type !== "malformed"));
}

function unlisted(file: SourceFile): NotChecked[] {
  const document = candidatesIn(file).find((candidate) => candidate.objects().length > 0);
  return document ? [{ type: "unlisted", origin: originIn(document, ["kind"]), reason: "" }] : [];
}

/** What arrives on standard input was rendered elsewhere, and is one unit. */
export function renderStream(file: SourceFile, applySettingsAt: ApplySettingsAt): RenderResult {
  const applySettings = applySettingsAt(file.path);
  const stream = new Unit({ id: file.path, type: "stream", namespace: "default" }, (unit) =>
    lazyDocumentsIn(file, { unit, sourceRoot: file.path, applySettings, isInScope: true }),
  );
  return { units: [stream], notChecked: notCheckedIn(file) };
}

/**
 * Reads the CRDs in a path that the user names, which may be outside the repository. They are not checked themselves.
 */
export function renderDefinitions(cwd: string, path: string, applySettingsAt: ApplySettingsAt): Unit {
  const absolute = resolve(cwd, path);
  const entries = existsSync(absolute) ? [...walk(realpathSync(absolute), ".")] : [];
  const definitions = new Unit({ id: path, type: "stream", namespace: "default" }, (unit) =>
    entries.flatMap(([, file]) =>
      file instanceof SourceFile
        ? lazyDocumentsIn(file, { unit, sourceRoot: path, applySettings: applySettingsAt(path), isInScope: false })
        : [],
    ),
  );
  if (definitions.ofKind(kindOf(CRD)).length === 0)
    throw new SetupError(`there is no CustomResourceDefinition in "${path}".`);
  return definitions;
}
