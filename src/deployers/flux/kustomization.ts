import { posix } from "node:path";
import { type Declaration, partOf } from "../../manifest/traced-value.js";
import { mappingAt, textAt, valueAt } from "../../manifest/value.js";
import { candidatesIn } from "../../render/files.js";
import { hasChart } from "../../render/helm/chart.js";
import { editedLayer, presentComponents } from "../../render/kustomize/edits.js";
import { graphOf, type Layer } from "../../render/kustomize/graph.js";
import { kustomizeSource } from "../../render/kustomize/job.js";
import { filesSource, type Source, unseenSource } from "../../render/manifest-source.js";
import type { RenderContext } from "../../run/context.js";
import { ancestorsOf, folderOf } from "../../source/folders.js";
import type { Obstacle } from "../../units/not-checked.js";
import type { Manifest } from "../../units/unit.js";
import { code } from "../../words.js";
import { deploymentOf, type Discovery, unresolved } from "../deploy-job.js";
import { catalogOf } from "../repository-index.js";
import { kustomizationDeployer } from "./apply-settings.js";
import { withCommonMetadata } from "./common-metadata.js";
import { foldersIn, sourceObject } from "./sources.js";
import { variablesOf, withVariables } from "./substitution.js";

const COPIED_OPTIONS = ["patches", "images", "namePrefix", "nameSuffix"];
const BEARING_ON_THE_RESULT = [...COPIED_OPTIONS, "components", "targetNamespace", "commonMetadata", "force", "ignore"];

export function fluxDeployments(declaredBy: Manifest, context: RenderContext): Discovery {
  const catalog = catalogOf(context);
  const spec = partOf({ value: declaredBy.body, trace: declaredBy.trace }, "spec");
  const reference = mappingAt(spec.value, "sourceRef");
  const paths = foldersIn(reference, folderOf(textAt(spec.value, "path") ?? "."), declaredBy, catalog);
  const lost = paths.find((folder) => !context.revision.hasFolder(folder));
  if (lost !== undefined) {
    const obstacles = (): Obstacle[] => (context.isSubject(declaredBy.file) ? [unresolved(spec, ["path"], lost)] : []);
    return { deployments: [], paths, obstacles };
  }

  const plan = { declaredBy, name: declaredBy.name, detected: kustomizationDeployer(declaredBy), namespace: "default" };
  const settings = BEARING_ON_THE_RESULT.map((key) => valueAt(spec.value, [key]));
  if (paths.length === 0) {
    const object = sourceObject(reference, declaredBy, catalog);
    const value = [spec.value, object?.body.spec ?? null];
    const reason = `the source ${code(textAt(reference, "name") ?? "")} is not this repository`;
    const sources = [unseenSource(declaredBy.file, reason, { ...partOf(spec, "sourceRef"), value })];
    const deployment = deploymentOf({ ...plan, sources, settings: value, inputs: object && [object.file] }, context);
    return { deployments: [deployment], paths, obstacles: () => [] };
  }

  const { variables, inputs } = variablesOf(declaredBy, catalog);
  const sources = paths.map((folder): Source => {
    const source = sourceOf(folder, spec, variables !== undefined, context);
    return {
      ...source,
      async inflate() {
        const built = await source.inflate();
        const { outputs, obstacles } = variables ? withVariables(built, variables, declaredBy) : built;
        return { outputs: withCommonMetadata(outputs, partOf(spec, "commonMetadata")), obstacles };
      },
    };
  });
  const deployment = deploymentOf(
    { ...plan, sources, settings: [settings, paths, variables && [...variables]], inputs },
    context,
  );
  return { deployments: [deployment], paths, obstacles: () => [] };
}

function sourceOf(folder: string, spec: Declaration, substitutes: boolean, context: RenderContext): Source {
  const graph = graphOf(context.revision);
  const own = layerAt(folder, context);
  const start = own ?? generatedLayer(folder, partOf(spec, "path"), context);
  const layer = editedLayer(start, {
    ...Object.fromEntries(COPIED_OPTIONS.map((key) => [key, partOf(spec, key)])),
    components: presentComponents(spec, folder, context.revision),
    namespace: partOf(spec, "targetNamespace"),
  });
  // Variables are filled into Kustomize's output, which has dropped the quotes around them.
  const isBare = !own && layer === start && !substitutes && graph.linksOf(layer).layers.length === 0;
  return isBare ? filesSource(folder, graph.linksOf(layer).files, context) : kustomizeSource(layer, context);
}

/** A file of that name may hold Flux's own Kustomization. */
function layerAt(folder: string, { revision }: RenderContext): Layer | undefined {
  const layer = graphOf(revision).layerAt(folder);
  return textAt(layer?.declaration.value, "apiVersion")?.includes("fluxcd.io") ? undefined : layer;
}

/** For a folder with no kustomization, Flux lists every manifest below it, and stops at folders that have one. */
function generatedLayer(folder: string, namedAt: Declaration, context: RenderContext): Layer {
  const { revision, reads } = context;
  const resources = [...revision.filesIn(folder)].flatMap(([name, file]) => {
    const folders = ancestorsOf(name).slice(0, -1).reverse();
    // Flux leaves these out of what it fetches.
    if (!reads(file.path) || /(?:^|\/)\.(?:github\/|circleci\/|sops\.yaml$)/.test(name)) return [];
    const base = folders.find((inner) => layerAt(posix.join(folder, inner), context));
    if (base !== undefined) return base;
    const isInChart = folders.some((inner) => hasChart(revision, posix.join(folder, inner)));
    const holdsObjects = (): boolean =>
      candidatesIn(file).some((document) => document.error ?? document.objects().length > 0);
    return /\.ya?ml$/.test(name) && !isInChart && holdsObjects() ? name : [];
  });
  return { folder, declaration: { value: { resources: [...new Set(resources)] }, trace: () => namedAt.trace([]) } };
}
