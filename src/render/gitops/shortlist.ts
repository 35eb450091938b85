// Rendering hundreds of deployers takes far longer than checking the one overlay that a change touches. So those that,
// as written, point to other parts of the repository are left out of the search, and out of the builds that it takes.
import { posix } from "node:path";
import { groupBy } from "../../collections.js";
import { ARGO_SETTING } from "../../deployers/argo-settings.js";
import type { Manifest } from "../../manifest/unit.js";
import { valueAt } from "../../manifest/value.js";
import { isWithin } from "../../source/folders.js";
import type { Revision } from "../../source/revision.js";
import { candidatesIn, textOf } from "../files.js";
import { graphOf, type Layer } from "../kustomize/graph.js";
import { isComponent } from "../kustomize/recipe.js";
import { type Interest, interestIn, type RenderContext } from "../rendering.js";
import { catalogOf } from "./catalog.js";
import { deployerFilesIn, deployersIn, discoveryOf, mentionsDeployer } from "./discover.js";
import { UNKNOWN } from "./parameters.js";

/** With fewer files than this, a full search costs little. */
const MANY_DEPLOYERS = 20;

/** The revision without the deployers that have no bearing on `paths`. Nothing if that cannot be told. */
export function shortlist(paths: readonly string[], context: RenderContext, base?: Revision): Revision | undefined {
  const { revision } = context;
  const deployerFiles = deployerFilesIn(context);
  const touched = paths.flatMap((path) => [revision.files.get(path) ?? [], base?.files.get(path) ?? []].flat());
  if (deployerFiles.length < MANY_DEPLOYERS) return undefined;
  if (touched.some((file) => mentionsDeployer(file) || ARGO_SETTING.test(textOf(file)))) return undefined;

  const graph = graphOf(revision);
  const [interest, deployers] = [interestIn(paths), interestIn(deployerFiles)];
  const carriers = graph.layers().filter((layer) => graph.dependsOn(layer, deployers));
  if (carriers.some((layer) => graph.dependsOn(layer, interest))) return undefined;
  const affected = graph.layers().filter((layer) => graph.dependsOn(layer, interest));
  const areas = [...new Set([...paths, ...affected.map(({ folder }) => folder)].map(areaOf))];
  // A patch can point any deployer anywhere.
  const patches = [...new Set(carriers.flatMap((layer) => graph.closureOf(layer)))]
    .flatMap((layer) => graph.pathsOf(layer))
    .flatMap((path) => (deployers.hasFile(path) ? [] : (revision.files.get(path) ?? [])));
  if (patches.some((file) => areas.some((area) => textOf(file).includes(area)))) return undefined;

  const far = [...groupBy(deployersIn([catalogOf(context).unit]), ({ file }) => file)].flatMap(([path, members]) => {
    const file = revision.files.get(path);
    const holdsMore = file && candidatesIn(file).flatMap((document) => document.objects()).length > members.length;
    return holdsMore || members.some((member) => mayReach(member, areas, interest, context)) ? [] : path;
  });
  return withoutFiles(far, carriers, revision);
}

/** Overlays move a deployer between environments, which lie deeper in the tree than this. */
function areaOf(path: string): string {
  return path.split("/").slice(0, 2).join("/");
}

function mayReach(deployer: Manifest, areas: readonly string[], interest: Interest, context: RenderContext): boolean {
  const { deployments, paths } = discoveryOf(deployer, context);
  const isNear = (area: string): boolean =>
    area.replace(UNKNOWN, "$").includes("$") || areas.some((other) => isWithin(area, other) || isWithin(other, area));
  const others = interestIn(deployerFilesIn(context));
  const graph = graphOf(context.revision);
  // A parent that only builds a kustomization makes nothing that the kustomization alone does not.
  const shapesChildren = deployments.some(({ sources }) =>
    sources.some(
      (source) =>
        source.dependsOn(others) &&
        (source.layer !== graph.layerAt(source.folder) ||
          !source.layer ||
          valueAt(deployer.body, ["spec", "postBuild"])),
    ),
  );
  return (
    shapesChildren ||
    paths.map(areaOf).some(isNear) ||
    deployments.some((deployment) => deployment.dependsOn(interest)) ||
    // Any file may feed a git generator.
    JSON.stringify(valueAt(deployer.body, ["spec", "generators"]) ?? null).includes('"git":')
  );
}

/** A kustomization that has nothing left to list goes too. */
function withoutFiles(paths: readonly string[], carriers: readonly Layer[], revision: Revision): Revision {
  const graph = graphOf(revision);
  const gone = new Set(paths);
  const isEmptied = (layer: Layer): boolean =>
    !isComponent(layer) &&
    graph.closureOf(layer).every((member) => {
      const { files, charts } = graph.linksOf(member);
      const { resources, ...rest } = { resources: null, ...(member.declaration.value as object) };
      const listed = [resources ?? []].flat().map((target) => posix.join(member.folder, String(target)));
      const makesObjects = charts.length > 0 || Object.keys(rest).some((key) => /generator|bases/i.test(key));
      return !makesObjects && listed.every((path) => gone.has(path) || !files.includes(path));
    });
  const emptied = carriers.filter(isEmptied).flatMap(({ folder }) => graph.fileOf(folder)?.path ?? []);
  return revision.with(new Map([...gone, ...emptied].map((path) => [path, undefined])));
}
