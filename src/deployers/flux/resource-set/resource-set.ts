// The entry in DEPLOYERS for the Flux Operator's ResourceSets.
import { lazy } from "../../../collections.js";
import { hasManifestExtension } from "../../../render/files.js";
import type { RenderRecord } from "../../../render/record.js";
import { roleOf } from "../../../render/renderers.js";
import type { Tree } from "../../../run/context.js";
import type { Manifest, Unit } from "../../../units/unit.js";
import { combineDiscoveries } from "../../combine-discoveries.js";
import type { AddedReleases, DeclaredRelease, Deployer } from "../../deployer.js";
import { kindMatcher, objectsOf, repositoryIndexOf } from "../../repository-index.js";
import { suspendSetCommands } from "../advice.js";
import { discoverFlux } from "../flux.js";
import { declaredReleaseOf, HELM_RELEASE } from "../helm-release.js";
import { KUSTOMIZATION } from "../kustomization.js";
import { normalizeAsFlux } from "../normalize.js";
import { buildSet, nameOfRender, operatorAnnotationOf } from "./build.js";
import { documentsOfSet, madeBySet, RESOURCE_SET, resourceSetSettings } from "./objects.js";
import { resourceSetPruning } from "./pruning.js";

const mayHoldSet = kindMatcher("fluxcd.controlplane.io", ["ResourceSet", "ResourceSetInputProvider"]);

export const FLUX_RESOURCE_SET: Deployer = {
  name: "resource-set",
  mayBeDeclaredIn: (path, file) => hasManifestExtension(path) && mayHoldSet(file),
  searchedKinds: /^ResourceSet(?:InputProvider)?$/,
  declarationsIn: ({ units }) =>
    units
      .flatMap((unit) => objectsOf(unit, RESOURCE_SET))
      .map((set) => ({
        file: set.file,
        sourceRoot: set.sourceRoot,
        discover: (tree) =>
          combineDiscoveries(madeBySet(set, KUSTOMIZATION, tree).map((each) => discoverFlux(each, tree))),
      })),
  releasesIn: setsIn,
  addReleases: (unit, isWanted, tree) => Promise.resolve(addSets(unit, isWanted, tree)),
  pruningOf: resourceSetPruning,
  settingsFor: ({ body }, inherited) =>
    inherited.deployer === "resource-set" && operatorAnnotationOf(body, "force")?.toLowerCase() === "enabled"
      ? { ...inherited, recreates: true }
      : undefined,
  normalizationFor: () => ({ normalize: normalizeAsFlux, sendsStringDataAsData: true }),
  pauseWordsFor: suspendSetCommands,
};

function setsIn(tree: Tree): DeclaredRelease[] {
  return repositoryIndexOf(tree)
    .written(RESOURCE_SET)
    .filter(({ file }) => roleOf(file, tree).type !== "unlisted")
    .map((set) => {
      const releases = lazy(() => madeBySet(set, HELM_RELEASE, tree).map((each) => declaredReleaseOf(each, tree)));
      return {
        file: set.file,
        dependsOn: (paths) =>
          buildSet(set, tree).providers.some(({ file }) => paths.hasFile(file)) ||
          releases().some((release) => release.dependsOn(paths)),
        covers: () => releases().flatMap((release) => release.covers()),
      };
    });
}

/** Building a set runs no program, so one that is not wanted is added too, for the claims that its objects lay. */
function addSets(unit: Unit, isWanted: (set: Manifest) => boolean, tree: Tree): AddedReleases {
  const records = objectsOf(unit, RESOURCE_SET).flatMap((set): RenderRecord[] => {
    const { providers, settings, notChecked, isBroken } = buildSet(set, tree);
    const documents = documentsOfSet(set, tree, isWanted(set));
    unit.add(documents);
    if (!isWanted(set)) return [];
    const applySettings = tree.applySettingsAt(set.file, resourceSetSettings(set));
    const record = {
      root: nameOfRender(set).id,
      sourceRoot: set.sourceRoot,
      settings,
      settingsFiles: [set, ...providers].map(({ file }) => file),
      name: set.name,
      dependsOn: () => false,
      isRendered: !isBroken,
      notChecked,
    };
    return [{ ...record, release: { declaration: set, applySettings, documents } }];
  });
  return {
    records,
    releases: records.flatMap(({ root, isRendered }) => (isRendered ? root : [])),
    // A copy is no entry of a render, so it stands on its own line, and counts for each edit of the set.
    notChecked: records.flatMap(({ notChecked }) => notChecked.map((entry) => ({ ...entry }))),
  };
}
