// Lists the inventories of one revision. An inventory is what one deployer applied to one cluster and keeps track of: a
// Flux Kustomization's objects, a Helm release, an Application's resources. Pruning works within it.
import { flatMap, groupBy, lazy, memoize } from "../collections.js";
import type { DeployJob } from "../deployers/deploy-job.js";
import type { DeclaredInventory } from "../deployers/deployer.js";
import { deployerOf } from "../deployers/deployers.js";
import { NO_PRUNING, type Pruning } from "../deployers/pruning.js";
import { renderRevision, type SelectedJobs } from "../deployers/render-jobs.js";
import type { RenderJob, RenderResult } from "../render/job.js";
import type { RenderRecord } from "../render/record.js";
import type { Tree } from "../run/context.js";
import type { PathSet } from "../source/path-set.js";
import type { ApplySettings } from "../units/apply-settings.js";
import { DocumentIndex, type IndexedDocument } from "../units/document-index.js";
import type { NotChecked } from "../units/not-checked.js";
import { identityOf, type LazyDocument, type Manifest, type Unit } from "../units/unit.js";
import { type Cluster, clusterAt, homesAmong, withDestination } from "./clusters.js";

export interface Inventory {
  /** The declaration's identity or, where there is none, the id of the unit or the file's path. */
  readonly id: string;
  /** A `file` is a part of something larger, so deleting the file removes its objects from that. */
  readonly type: "declared" | "root" | "file";
  readonly declaration?: Manifest;
  /** The pruning of the ApplicationSet that made the declaration. */
  readonly generatedBy?: Pruning;
  /** Its folder only fits a path that the cluster fills in, so it may not be deployed at all. */
  readonly isGuess?: boolean;
  /** The values files of a chart that no deployer declares. */
  readonly valuesFiles?: readonly string[];
  /** The name of such a chart, which also names its release here. */
  readonly chartName?: string;
  /** The folder, chart or file that it is deployed from. */
  readonly folder: string;
  /** The cluster that holds the declaration. */
  readonly home: Cluster;
  readonly cluster: Cluster;
  readonly pruning: Pruning;
  /** Where these are equal at the base and the head, documents with equal text are equal objects. */
  readonly settings: string;
  /** The change affects it, so it has been rendered. Any other is rendered only if its contents are asked for. */
  readonly isSelected: boolean;
  readonly dependsOn: (paths: PathSet) => boolean;
  /** Gives nothing if it did not render. */
  readonly contents: () => Promise<Contents | undefined>;
}

export interface Contents {
  readonly documents: readonly IndexedDocument<Manifest>[];
  readonly index: DocumentIndex<Manifest>;
  readonly notChecked: readonly NotChecked[];
  /** The releases that its objects declare. Each is an inventory of its own. */
  readonly releases: readonly RenderRecord[];
}

function contentsOf(
  documents: Contents["documents"],
  notChecked: Contents["notChecked"] = [],
  releases: Contents["releases"] = [],
): Contents {
  return { documents, index: DocumentIndex.of(documents), notChecked, releases };
}

export async function inventoriesOf(selected: SelectedJobs, rendered: RenderResult): Promise<Inventory[]> {
  const { all } = selected;
  const { tree } = all;
  const isSelected = new Set(selected.jobs);
  const contentsIn = contentsFinder(rendered);
  const contentsOfJob = memoize(async (job: RenderJob): Promise<Contents | undefined> => {
    const plain = { units: [], notChecked: [] };
    const alone = { all: { ...all, plain }, jobs: [job], sameClusterJobs: [], includesRelease: () => true };
    const find = isSelected.has(job) ? contentsIn : contentsFinder(await renderRevision(alone));
    const { units, notChecked } = await job.render();
    const unit = units.find(({ id }) => id === job.id);
    return unit && find(unit, notChecked);
  });

  const declared = all.inventories();
  const jobs = new Map(all.deployed.map((job) => [job.id, job]));
  const homesOf = homesAmong(declared);
  const generators = new Map(declared.map(({ declaration, generates }) => [declaration, generates?.pruning]));
  const ofDeclarations = flatMap(declared, (inventory) => {
    const job = jobs.get(inventory.jobId ?? "");
    const common = {
      ...describe(inventory, job, tree),
      generatedBy: inventory.generatedBy && generators.get(inventory.generatedBy),
      ...(job && { isSelected: isSelected.has(job), contents: () => contentsOfJob(job) }),
    };
    return homesOf(inventory).map((home) => ({
      ...common,
      home,
      cluster: withDestination(home, inventory.destination),
    }));
  });

  const withDeclaration = new Set(declared.map(({ jobId }) => jobId));
  const roots = await Promise.all(
    selected.jobs
      .filter(({ id }) => !withDeclaration.has(id))
      .map(async (job) => {
        const { units, notChecked } = await job.render();
        const folder = units[0]?.renderedFrom?.folder;
        const searched = rendered.units.filter((unit) => unit.valuesOverride && unit.renderedFrom?.folder === folder);
        return flatMap([...units, ...searched], (unit) =>
          inventoryOfRoot(unit, job, contentsIn(unit, notChecked), tree),
        );
      }),
  );
  return [...ofDeclarations, ...roots.flat(), ...inventoriesOfFiles(all.plain, contentsIn, tree)];
}

function pruningOf(
  applySettings: ApplySettings,
  declaration: Manifest | undefined,
  isChart: boolean,
  tree: Tree,
): Pruning {
  // If the user names another applier, the declaration's own rules no longer count.
  const own = applySettings.declaredBy && declaration;
  return deployerOf({ applySettings })?.pruningOf?.(own, { tree, isChart }) ?? NO_PRUNING;
}

function describe(
  { declaration, generates, isGuess }: DeclaredInventory,
  job: DeployJob | undefined,
  tree: Tree,
): Omit<Inventory, "home" | "cluster"> {
  const folder = job?.deployedFrom ?? declaration.file;
  const documents = generates?.objects?.map((object) => ({ ...object, isOpen: true, manifests: () => [object] }));
  const applySettings = job && tree.applySettingsAt(folder, { declaredBy: job.specs[0].declaredBy, ...job.detected });
  return {
    id: identityOf(declaration),
    type: "declared",
    declaration,
    isGuess,
    folder,
    pruning: generates?.pruning ?? (applySettings ? pruningOf(applySettings, declaration, false, tree) : NO_PRUNING),
    settings: job?.id ?? "",
    // A generator can read any file, and comparing its Applications costs no render.
    isSelected: generates !== undefined,
    dependsOn: (paths) => paths.hasFile(declaration.file) || job?.dependsOn(paths) === true,
    contents: lazy(() => Promise.resolve(documents && contentsOf(documents))),
  };
}

type ContentsFinder = (unit: Unit, notChecked: readonly NotChecked[], documents?: readonly LazyDocument[]) => Contents;

/** A release's objects have joined the unit of its declaration, and are told apart again here. */
function contentsFinder({ records = [] }: RenderResult): ContentsFinder {
  const byUnit = groupBy(records, ({ release }) => release?.declaration.unit);
  const released = lazy(() => new Set(flatMap(records, ({ release }) => release?.documents ?? [])));
  return (unit, notChecked, documents = unit.documents()) =>
    contentsOf(
      documents.filter((document) => !released().has(document)),
      notChecked,
      byUnit.get(unit),
    );
}

/** A chart with one set of values, or a kustomization, that no object declares. */
function inventoryOfRoot(unit: Unit, job: RenderJob, contents: Contents, tree: Tree): Inventory[] {
  if (!unit.renderedFrom) return [];
  const { folder, applySettings } = unit.renderedFrom;
  const cluster = clusterAt({ unit, sourceRoot: folder });
  return [
    {
      id: unit.id,
      type: "root",
      valuesFiles: unit.valuesFiles,
      chartName: unit.chartName,
      folder,
      home: cluster,
      cluster,
      pruning: pruningOf(applySettings, undefined, unit.type === "helm", tree),
      settings: unit.id,
      isSelected: true,
      dependsOn: job.dependsOn,
      contents: () => Promise.resolve(contents),
    },
  ];
}

/** Each changed plain file counts by itself, since nothing says which of them are applied together. */
function inventoriesOfFiles({ units, notChecked }: RenderResult, contentsIn: ContentsFinder, tree: Tree): Inventory[] {
  const gaps = groupBy(notChecked, ({ origin }) => origin.file.path);
  return flatMap(units, (unit) => {
    const releases = groupBy(contentsIn(unit, [], []).releases, ({ release }) => release?.declaration.file);
    const affected = unit.documents().filter(({ sourceRoot, isInScope }) => isInScope || releases.has(sourceRoot));
    return [...groupBy(affected, ({ sourceRoot }) => sourceRoot)].map(([path, documents]): Inventory => {
      const cluster = clusterAt({ unit, sourceRoot: path });
      const contents = { ...contentsIn(unit, gaps.get(path) ?? [], documents), releases: releases.get(path) ?? [] };
      return {
        id: path,
        type: "file",
        folder: path,
        home: cluster,
        cluster,
        pruning: pruningOf(documents[0].applySettings, undefined, unit.type === "helm", tree),
        settings: "",
        isSelected: true,
        dependsOn: (paths) => paths.hasFile(path),
        contents: () => Promise.resolve(contents),
      };
    });
  });
}

/** The releases that the objects of an inventory declare. */
export async function releasesOf(parent: Inventory, tree: Tree): Promise<Inventory[]> {
  return flatMap((await parent.contents())?.releases ?? [], (record) => {
    const { release, settings = "", settingsFiles = [], isRendered, notChecked } = record;
    if (!release) return [];
    const { declaration, destination, applySettings, documents } = release;
    const inventory: Inventory = {
      id: identityOf(declaration),
      type: "declared",
      declaration,
      folder: parent.folder,
      home: parent.cluster,
      cluster: withDestination(parent.cluster, destination),
      pruning: pruningOf(applySettings, declaration, true, tree),
      settings: `${declaration.namespace} ${settings}`,
      isSelected: true,
      dependsOn: (paths) => record.dependsOn(paths) || settingsFiles.some(paths.hasFile) || parent.dependsOn(paths),
      contents: lazy(() => Promise.resolve(isRendered ? contentsOf(documents, notChecked) : undefined)),
    };
    return [inventory];
  });
}
