// Lists the inventories of one revision.
import { flatMap, groupBy, lazy, memoize } from "../collections.js";
import type { DeployJob, DeploySpec } from "../deployers/deploy-job.js";
import type { DeclaredInventory } from "../deployers/deployer.js";
import { deployerOf } from "../deployers/deployers.js";
import { deletes, KUBECTL_PRUNING, leaves, NO_PRUNING, type Pruning } from "../deployers/pruning.js";
import { renderRevision, type SelectedJobs } from "../deployers/render-jobs.js";
import type { RenderJob, RenderResult } from "../render/job.js";
import type { Tree } from "../run/context.js";
import type { ApplySettings } from "../units/apply-settings.js";
import type { NotChecked } from "../units/not-checked.js";
import { identityOf, type LazyDocument, type Manifest, type Unit } from "../units/unit.js";
import { mayBeReadByTemplate, trackedChartCrds } from "./chart-files.js";
import { clusterAt, homesAmong, withDestination } from "./clusters.js";
import { type Contents, contentsOf, type Inventory } from "./inventory.js";

const UNKNOWN_PRUNING: Pruning = {
  ...NO_PRUNING,
  onRemoval: leaves("No deployer in this repository is seen to deploy it, so none is known to delete it."),
};

export async function inventoriesOf(selected: SelectedJobs, rendered: RenderResult): Promise<Inventory[]> {
  const { all } = selected;
  const { tree } = all;
  const isSelected = new Set(selected.jobs);
  const contentsIn = contentsFinder(rendered);
  const declared = all.inventories();
  const jobs = new Map(all.deployed.map((job) => [job.id, job]));
  const chartCrds = trackedChartCrds(declared, jobs, all.plain);
  const contentsOfJob = memoize(async (job: RenderJob): Promise<Contents | undefined> => {
    const plain = { units: [], notChecked: [], paths: [], parse: () => undefined };
    const alone = { all: { ...all, plain }, jobs: [job], sameClusterJobs: [], includesRelease: () => true };
    const find = isSelected.has(job) ? contentsIn : contentsFinder(await renderRevision(alone));
    const { units, notChecked } = await job.render();
    const unit = units.find(({ id }) => id === job.id);
    return unit && find(unit, notChecked, [...unit.documents(), ...(chartCrds.get(job.id) ?? [])]);
  });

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

  const ofLists = flatMap(all.deployed, (job) =>
    job.specs.flatMap((spec) =>
      inventoryOfListed(spec, job, tree).map((inventory) => ({
        ...inventory,
        isSelected: isSelected.has(job),
        contents: () => contentsOfJob(job),
      })),
    ),
  );
  const withDeclaration = new Set([...declared.map(({ jobId }) => jobId), ...ofLists.map(({ settings }) => settings)]);
  const roots = await Promise.all(
    selected.jobs
      .filter(({ id }) => !withDeclaration.has(id))
      .map(async (job) => {
        const { units, notChecked } = await job.render();
        const folder = units[0]?.renderedFrom?.folder;
        const searched = rendered.units.filter((unit) => unit.valuesOverride && unit.renderedFrom?.folder === folder);
        return flatMap([...units, ...searched], (unit) =>
          inventoryOfRoot(unit, job, jobs.get(job.id)?.specs[0].name, contentsIn(unit, notChecked), tree),
        );
      }),
  );
  const trackedFiles = new Set([...chartCrds.values()].flat().map(({ sourceRoot }) => sourceRoot));
  const files = inventoriesOfFiles(all.plain, contentsIn, tree).filter(({ id }) => !trackedFiles.has(id));
  return [...ofDeclarations, ...ofLists, ...roots.flat(), ...files];
}

function pruningOf(
  applySettings: ApplySettings,
  declaration: Manifest | undefined,
  isChart: boolean,
  tree: Tree,
): Pruning {
  // If the user names another applier, the declaration's own rules no longer count.
  const own = applySettings.declaredBy && declaration;
  const pruning = deployerOf({ applySettings })?.pruningOf?.(own, { tree, isChart });
  if (pruning) return applySettings.takesOwnership ? { ...pruning, refusesUnowned: false } : pruning;
  return applySettings.prunes ? KUBECTL_PRUNING : applySettings.isGuess ? UNKNOWN_PRUNING : NO_PRUNING;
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

function inventoryOfListed(
  { inventory, detected, declaredBy }: DeploySpec,
  job: DeployJob,
  tree: Tree,
): Omit<Inventory, "isSelected" | "contents">[] {
  if (!inventory) return [];
  const { id, title, root, environment, context = "", isUnread, uninstall } = inventory;
  const folder = job.deployedFrom ?? root;
  const home = { root, variant: `${environment} ${context}`, destination: environment };
  const own = pruningOf(tree.applySettingsAt(folder, { declaredBy, ...detected }), undefined, true, tree);
  const onRemoval = uninstall && own.onRemoval.deletes ? deletes(uninstall.reason) : own.onRemoval;
  const { id: settings, dependsOn } = job;
  const pruning = { ...own, title, onRemoval };
  return [
    {
      id,
      type: "declared",
      isUnread,
      uninstalledAt: uninstall?.origin,
      folder,
      home,
      cluster: home,
      pruning,
      settings,
      dependsOn,
    },
  ];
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

/**
 * A chart with one set of values, or a kustomization, that no object declares. If a command or the like deploys it,
 * `name` is what that calls it, which stays the same when the values change.
 */
function inventoryOfRoot(
  unit: Unit,
  job: RenderJob,
  name: string | undefined,
  contents: Contents,
  tree: Tree,
): Inventory[] {
  if (!unit.renderedFrom) return [];
  const { folder, applySettings } = unit.renderedFrom;
  const cluster = name === undefined ? clusterAt({ unit, sourceRoot: folder }) : { root: folder, variant: name };
  return [
    {
      id: name === undefined ? unit.id : `${folder} ${name}`,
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
    const byFile = [...groupBy(affected, ({ sourceRoot }) => sourceRoot)].filter(
      ([path]) => !mayBeReadByTemplate(path, tree),
    );
    return byFile.map(([path, documents]): Inventory => {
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
