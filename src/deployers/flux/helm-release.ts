// A HelmRelease's objects join the unit that holds it, since an autoscaler beside it is meant for them.
import { type Declaration, embeddedIn, itemsOf, partOf } from "../../manifest/traced-value.js";
import { textAt, type Value, valueAt } from "../../manifest/value.js";
import { platformApisOf } from "../../render/helm/command.js";
import { releaseNameOf, withAssignment } from "../../render/helm/release.js";
import { inflateRemote, valuesInChart } from "../../render/helm/remote.js";
import { inflate, type Release } from "../../render/helm/render-chart.js";
import { valuesIn } from "../../render/helm/values.js";
import { postRender } from "../../render/kustomize/post-render.js";
import { batchesOf, type Inflated, withUsers } from "../../render/rendered-document.js";
import type { RenderContext } from "../../run/context.js";
import { folderOf } from "../../source/folders.js";
import type { Batch } from "../../units/lazy-documents.js";
import { type Obstacle, obstacleFrom, RenderError } from "../../units/not-checked.js";
import type { Manifest, Unit } from "../../units/unit.js";
import { code } from "../../words.js";
import { type Catalog, catalogOf, HELM_RELEASE, objectsOf } from "../repository-index.js";
import { helmReleaseDeployer } from "./apply-settings.js";
import { withCommonMetadata } from "./common-metadata.js";
import { type ChartChoice, chartChoiceOf, specOf } from "./release-chart.js";

const BEARING_ON_THE_RESULT = [
  "chart",
  "chartRef",
  "values",
  "valuesFrom",
  "postRenderers",
  "releaseName",
  "targetNamespace",
];

interface Released {
  readonly obstacles: readonly Obstacle[];
  /** The id of each release that rendered. */
  readonly releases: readonly string[];
}

/** The files, besides its own and a local chart's, whose change changes the release. */
export function inputsOf(release: Manifest, choice: ChartChoice, catalog: Catalog): string[] {
  const valueFiles = choice.local
    ? itemsOf(choice.spec, "valuesFiles").map(({ value }) => folderOf(textAt(value) ?? ""))
    : [];
  return [...objectsBehind(release, choice, catalog).map(({ file }) => file), ...valueFiles];
}

function objectsBehind(release: Manifest, choice: ChartChoice, catalog: Catalog): Manifest[] {
  const references = itemsOf(specOf(release), "valuesFrom");
  return [...choice.objects, ...references.flatMap(({ value }) => valuesObject(release, value, catalog) ?? [])];
}

function valuesObject(release: Manifest, reference: Value, catalog: Catalog): Manifest | undefined {
  return catalog.resolve(release, textAt(reference, "kind") ?? "", textAt(reference, "name") ?? "");
}

/** Renders the unit's releases into it. */
export async function addReleases(
  unit: Unit,
  isWanted: (release: Manifest) => boolean,
  context: RenderContext,
): Promise<Released> {
  const manifests = objectsOf(unit, HELM_RELEASE).filter(isWanted);
  const results = await Promise.all(manifests.map((manifest) => renderRelease(manifest, context)));
  unit.add(results.flatMap(({ batches }) => batches));
  return {
    obstacles: results.flatMap(({ obstacles }) => obstacles),
    releases: results.flatMap(({ releases }) => releases),
  };
}

async function renderRelease(manifest: Manifest, context: RenderContext): Promise<Released & { batches: Batch[] }> {
  const { unit, home, name } = manifest;
  const catalog = catalogOf(context);
  const [spec, choice] = [specOf(manifest), chartChoiceOf(manifest, catalog)];
  const about = { id: `${home} ${manifest.namespace}/${name}`, label: `HelmRelease ${code(name)}` };
  const content = JSON.stringify([
    BEARING_ON_THE_RESULT.map((key) => valueAt(spec.value, [key])),
    objectsBehind(manifest, choice, catalog).map(({ body }) => [body.spec, body.data, body.stringData]),
  ]);
  const gaps = unknownValuesOf(manifest, catalog);
  try {
    const { outputs, obstacles } = await inflateRelease(manifest, choice, context);
    const patched = await postRender(outputs, itemsOf(spec, "postRenderers"), context.workshop);
    const shared = withUsers(withCommonMetadata(patched, partOf(spec, "commonMetadata")), context.usersOf);
    const deployer = context.deployerAt(manifest.file, helmReleaseDeployer(manifest));
    const batches = batchesOf(shared, { unit, home, namespace: namespaceOf(manifest) }, deployer);
    return { batches, obstacles: [...obstacles, ...gaps], releases: [about.id] };
  } catch (error) {
    const obstacle = obstacleFrom(error, choice.chosenAt(), about);
    // Values that only the cluster has may be just what the chart misses.
    const obstacles = obstacle.type === "failed" && gaps.length > 0 ? gaps : [obstacle];
    const isUnseen = ({ type }: Obstacle): boolean => type === "remoteChart" || type === "elsewhere";
    return {
      batches: [],
      obstacles: obstacles.map((gap) => (isUnseen(gap) ? { ...gap, content } : gap)),
      releases: [],
    };
  }
}

function namespaceOf({ body, namespace }: Manifest): string {
  return textAt(body, "spec", "targetNamespace") ?? namespace;
}

/** A Secret's values are never taken, as findings would show them. */
function unknownValuesOf(release: Manifest, catalog: Catalog): Obstacle[] {
  return itemsOf(specOf(release), "valuesFrom").flatMap((reference): Obstacle[] => {
    const [kind = "", name = ""] = ["kind", "name"].map((key) => textAt(reference.value, key));
    const object = valuesObject(release, reference.value, catalog);
    if (object ? kind === "ConfigMap" : valueAt(reference.value, ["optional"]) === true) return [];
    const reason = `the values in ${kind === "Secret" ? kind : "ConfigMap"} ${code(name)} are not known here`;
    const content = JSON.stringify([object?.body.data, object?.body.stringData]);
    return [{ type: "elsewhere", origin: reference.trace([]), reason, content }];
  });
}

async function inflateRelease(manifest: Manifest, choice: ChartChoice, context: RenderContext): Promise<Inflated> {
  const { local, remote, chosenAt, spec } = choice;
  const { revision, workshop } = context;
  const files = itemsOf(spec, "valuesFiles");
  if (local) {
    const values = files
      .flatMap(({ value }) => revision.files.get(folderOf(textAt(value) ?? "")) ?? [])
      .flatMap(valuesIn);
    return inflate(local, releaseOf(manifest, values, catalogOf(context)), workshop);
  }
  if (!remote || /\$\{/.test(JSON.stringify(remote))) {
    const cause = remote
      ? "is named by a variable that is not known"
      : "comes from a source that is not in this repository";
    throw new RenderError(`the chart of HelmRelease ${code(manifest.name)} ${cause}`, "elsewhere");
  }
  const packed = await valuesInChart(remote, workshop);
  const release = releaseOf(
    manifest,
    files.flatMap((entry) => packed(entry) ?? []),
    catalogOf(context),
  );
  const includesCrds = textAt(manifest.body, "spec", "upgrade", "crds") === "CreateReplace";
  return inflateRemote(remote, chosenAt, { ...release, includesCrds }, workshop);
}

/** The weakest first: the chart's own files, `valuesFrom`, `values`, and references with a `targetPath`. */
function releaseOf(manifest: Manifest, fromFiles: readonly Declaration[], catalog: Catalog): Release {
  const spec = specOf(manifest);
  const references = itemsOf(spec, "valuesFrom").flatMap(({ value }) => {
    const object = textAt(value, "kind") === "ConfigMap" ? valuesObject(manifest, value, catalog) : undefined;
    if (!object) return [];
    const text = partOf(
      { value: object.body, trace: object.trace },
      "data",
      textAt(value, "valuesKey") ?? "values.yaml",
    );
    return { text, target: textAt(value, "targetPath"), isLiteral: valueAt(value, ["literal"]) === true };
  });
  const values = references.reduce(
    (layers, { text, target, isLiteral }) => (target ? withAssignment(layers, target, text, isLiteral) : layers),
    [
      ...fromFiles,
      ...references.flatMap(({ text, target }) => (target ? [] : embeddedIn(text))),
      partOf(spec, "values"),
    ],
  );
  const fallback = [textAt(spec.value, "targetNamespace"), manifest.name].filter(Boolean).join("-");
  const name = releaseNameOf(textAt(spec.value, "releaseName") ?? fallback);
  return {
    name,
    namespace: namespaceOf(manifest),
    values,
    apiVersions: platformApisOf(catalog.context.revision),
    isUpgrade: true,
  };
}
