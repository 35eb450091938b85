// Describes an Application, or an ApplicationSet and the Applications that it generates, for the plan.
import { memoize } from "../../collections.js";
import { listAt, type Mapping, mappingAt, mapText, textAt, type Value, valueAt } from "../../manifest/value.js";
import { type Manifest, manifestOf } from "../../units/unit.js";
import type { DeclaredInventory } from "../deployer.js";
import type { RepositoryIndex } from "../repository-index.js";
import { generatedApplicationsOf } from "./application-set.js";
import { UNKNOWN } from "./parameters.js";
import { applicationSetPruning, RESOURCES_FINALIZER } from "./pruning.js";
import { brokenParameterFilesOf } from "./unchecked-settings.js";

const OWN_CLUSTER = ["in-cluster", "https://kubernetes.default.svc"];

/** `jobIds` has the job of each Application's body, where it has one. */
export function inventoriesOfApplication(
  application: Manifest,
  jobIds: ReadonlyMap<Value, string>,
): DeclaredInventory[] {
  return [{ declaration: application, ...deployOf(application.body, jobIds) }];
}

export function inventoriesOfSet(
  set: Manifest,
  jobIds: ReadonlyMap<Value, string>,
  repository: RepositoryIndex,
): DeclaredInventory[] {
  const generated = generatedApplicationsOf(set, repository);
  const asManifest = memoize((application: Value) => manifestFrom(application, set));
  const objects = generated.map(({ application }) => asManifest(application));
  const isComplete = brokenParameterFilesOf(set, repository).length === 0;
  return [
    { declaration: set, generates: { objects: isComplete ? objects : undefined, pruning: applicationSetPruning(set) } },
    ...generated.flatMap(({ application, variants }) =>
      variants.map((variant) => ({
        declaration: asManifest(application),
        generatedBy: set,
        isGuess: variant !== application,
        ...deployOf(variant, jobIds),
      })),
    ),
  ];
}

function deployOf(application: Value, jobIds: ReadonlyMap<Value, string>): Omit<DeclaredInventory, "declaration"> {
  const sources = [valueAt(application, ["spec", "source"]), ...listAt(application, "spec", "sources")];
  return {
    destination: destinationIn(application),
    jobId: jobIds.get(application),
    tracksChartCrds: !sources.some((source) => valueAt(source, ["helm", "skipCrds"]) === true),
  };
}

function withReadableUnknowns(text: string): string {
  return text.replace(UNKNOWN, "<unknown>");
}

function destinationIn(application: Value): string | undefined {
  const destination = valueAt(application, ["spec", "destination"]);
  const name = textAt(destination, "server") ?? textAt(destination, "name");
  return !name || OWN_CLUSTER.includes(name.replace(/(?::443)?\/?$/, "")) ? undefined : withReadableUnknowns(name);
}

/** The controller adds the finalizer, unless it is told to preserve the objects or the template has finalizers. */
function manifestFrom(application: Value, set: Manifest): Manifest {
  const template = mappingAt(mapText(application, withReadableUnknowns));
  const own = listAt(template, "metadata", "finalizers");
  const preserves = valueAt(set.body, ["spec", "syncPolicy", "preserveResourcesOnDeletion"]) === true;
  const body: Mapping = {
    ...template,
    apiVersion: set.apiVersion,
    kind: "Application",
    metadata: {
      ...mappingAt(template, "metadata"),
      name: textAt(template, "metadata", "name") ?? set.name,
      namespace: set.namespace,
      finalizers: own.length > 0 || preserves ? [...own] : [RESOURCES_FINALIZER],
    },
  };
  // The set's controller writes it, so the settings of whoever applies the set do not hold for it.
  const applySettings = { ...set.applySettings, forObject: undefined, normalize: undefined, recreates: false };
  const trace: Manifest["trace"] = () => set.trace(["spec", "generators"]);
  return manifestOf(body, { ...set, applySettings, text: JSON.stringify(body), trace });
}
