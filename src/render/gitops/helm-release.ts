// A HelmRelease's objects join the unit that holds it, since an autoscaler beside it is meant for them.
import { posix } from "node:path";
import { helmReleaseDeployer } from "../../deployers/flux.js";
import type { Manifest, Unit } from "../../manifest/unit.js";
import { mappingAt, textAt, valueAt, withValue } from "../../manifest/value.js";
import { code } from "../../words.js";
import { type Declaration, declarationIn, embeddedIn, itemsOf, partOf } from "../declaration.js";
import { type Chart, chartsOf } from "../helm/chart.js";
import { type Inflated, inflate, type Release } from "../helm/inflate.js";
import { inflateRemote } from "../helm/remote.js";
import { batchesOf } from "../output.js";
import { type Obstacle, obstacleFrom, type RenderContext, RenderError } from "../rendering.js";
import { type Catalog, catalogOf, HELM_RELEASE, objectsOf } from "./catalog.js";
import { unresolved } from "./deployment.js";
import { postRender } from "./post-render.js";
import { folderOf } from "./sources.js";

function declarationOf({ body, trace }: Manifest): Declaration {
  return { value: body, trace };
}

function sourceOf(release: Manifest, catalog: Catalog): { kind: string; object?: Manifest } {
  const reference = {
    ...mappingAt(release.body, "spec", "chart", "spec", "sourceRef"),
    ...mappingAt(release.body, "spec", "chartRef"),
  };
  const [kind = "", name = "", namespace] = ["kind", "name", "namespace"].map((key) => textAt(reference, key));
  return { kind, object: catalog.resolve(release, kind, name, namespace) };
}

export function localChartOf(release: Manifest, catalog: Catalog): Chart | undefined {
  const { kind, object } = sourceOf(release, catalog);
  const path = textAt(release.body, "spec", "chart", "spec", "chart");
  const isHere =
    kind === "GitRepository" && path !== undefined && catalog.isThisRepository(textAt(object?.body, "spec", "url"));
  return isHere ? chartsOf(catalog.context.revision)(folderOf(path)) : undefined;
}

/** The files, besides its own and a local chart's, whose change changes the release. */
export function inputsOf(release: Manifest, catalog: Catalog): string[] {
  const values = itemsOf(declarationOf(release), "spec", "valuesFrom").map(({ value }) =>
    valuesObject(release, value, catalog),
  );
  return [sourceOf(release, catalog).object, ...values].flatMap((object) => object?.file ?? []);
}

function valuesObject(release: Manifest, reference: Declaration["value"], catalog: Catalog): Manifest | undefined {
  return textAt(reference, "kind") === "ConfigMap"
    ? catalog.resolve(release, "ConfigMap", textAt(reference, "name") ?? "")
    : undefined;
}

/** Renders the unit's releases into it. */
export async function addReleases(
  unit: Unit,
  isWanted: (release: Manifest) => boolean,
  context: RenderContext,
): Promise<Obstacle[]> {
  const results = await Promise.all(
    objectsOf(unit, HELM_RELEASE)
      .filter(isWanted)
      .map(async (manifest) => {
        const notes: Obstacle[] = [];
        const release = releaseOf(manifest, catalogOf(context), notes);
        const about = { id: `${unit.id} ${manifest.name}`, label: `HelmRelease ${code(manifest.name)}` };
        try {
          const { outputs, obstacles } = await inflateRelease(manifest, release, context);
          const patched = await postRender(
            outputs,
            itemsOf(declarationOf(manifest), "spec", "postRenderers"),
            context.workshop,
          );
          const provenance = { unit, home: manifest.home, namespace: release.namespace };
          return {
            batches: batchesOf(patched, provenance, context.deployerAt(manifest.file, helmReleaseDeployer(manifest))),
            obstacles: [...obstacles, ...notes],
          };
        } catch (error) {
          const obstacle = obstacleFrom(error, manifest.trace(["spec", "chart"]), about);
          // Values that only the cluster has may be just what the chart misses.
          return { batches: [], obstacles: obstacle.type === "failed" && notes.length > 0 ? notes : [obstacle] };
        }
      }),
  );
  unit.add(results.flatMap(({ batches }) => batches));
  return results.flatMap(({ obstacles }) => obstacles);
}

function releaseOf(manifest: Manifest, catalog: Catalog, notes: Obstacle[]): Release {
  const spec = partOf(declarationOf(manifest), "spec");
  const [releaseName, targetNamespace] = ["releaseName", "targetNamespace"].map((key) => textAt(spec.value, key));
  const chart = localChartOf(manifest, catalog);
  const files = itemsOf(spec, "chart", "spec", "valuesFiles").flatMap(
    ({ value }) => (chart && catalog.context.revision.files.get(folderOf(textAt(value) ?? ""))) ?? [],
  );
  const referenced = itemsOf(spec, "valuesFrom").flatMap((reference) => {
    const [kind = "", name = "", key = "values.yaml", target] = ["kind", "name", "valuesKey", "targetPath"].map(
      (field) => textAt(reference.value, field),
    );
    const object = valuesObject(manifest, reference.value, catalog);
    if (!object) {
      if (valueAt(reference.value, ["optional"]) !== true)
        notes.push(unresolved(reference, [], `the values in ${kind} ${code(name)} are not known here`));
      return [];
    }
    const text = partOf(declarationOf(object), "data", key);
    return target
      ? { value: withValue({}, target.split("."), text.value), trace: () => text.trace([]) }
      : embeddedIn(text);
  });
  return {
    name: (releaseName ?? [targetNamespace, manifest.name].filter(Boolean).join("-")).slice(0, 53),
    namespace: targetNamespace ?? manifest.namespace,
    values: [...files.map(declarationIn), ...referenced, partOf(spec, "values")],
    isUpgrade: true,
  };
}

function inflateRelease(manifest: Manifest, release: Release, context: RenderContext): Promise<Inflated> {
  const catalog = catalogOf(context);
  const chart = localChartOf(manifest, catalog);
  if (chart) return inflate(chart, release, context.workshop);
  const { kind, object } = sourceOf(manifest, catalog);
  const url = textAt(object?.body, "spec", "url");
  if (object && url && kind === "OCIRepository") {
    const pin = ["digest", "semver", "tag"].find((key) => textAt(object.body, "spec", "ref", key)) ?? "tag";
    const address = {
      repository: url.replace(/\/[^/]*$/, ""),
      name: posix.basename(url),
      version: textAt(object.body, "spec", "ref", pin),
    };
    return inflateRemote(address, () => object.trace(["spec", "ref", pin]), release, context.workshop);
  }
  const [name = "", version] = ["chart", "version"].map((key) => textAt(manifest.body, "spec", "chart", "spec", key));
  const chosenAt = (): ReturnType<Manifest["trace"]> =>
    manifest.trace(["spec", "chart", "spec", version ? "version" : "chart"]);
  if (url && kind === "HelmRepository")
    return inflateRemote({ repository: url, name, version }, chosenAt, release, context.workshop);
  throw new RenderError(
    `the chart of HelmRelease ${code(manifest.name)} comes from a source that is not in this repository`,
    "unresolved",
    chosenAt(),
  );
}
