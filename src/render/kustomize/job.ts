import { flatMap, memoize } from "../../collections.js";
import { textAt } from "../../manifest/value.js";
import type { RenderContext } from "../../run/context.js";
import type { Workshop } from "../../run/sandbox.js";
import type { SourceFile } from "../../source/file.js";
import type { Interest } from "../../source/path-set.js";
import { obstacleFrom } from "../../units/not-checked.js";
import { Unit } from "../../units/unit.js";
import { code } from "../../words.js";
import { batchesIn, obstaclesIn } from "../files.js";
import { combine, type Recipe, type Rendering } from "../job.js";
import type { Source } from "../manifest-source.js";
import { unitOf, withUsers } from "../rendered-document.js";
import { build } from "./build.js";
import { Staging } from "./build-directory.js";
import { type Graph, graphOf, type Layer, pathFrom } from "./graph.js";
import { isGeneratorInput, referencesIn } from "./references.js";

const buildersOf = memoize((workshop: Workshop) =>
  memoize((graph: Graph) => {
    const shared = new Staging(graph, workshop);
    // A deployer's edit of a kustomization takes the original's place, so it needs a copy of its own.
    return memoize((layer: Layer) =>
      build(layer, layer === graph.layerAt(layer.folder) ? shared : new Staging(graph, workshop), workshop),
    );
  }),
);

/** Many deployers may point at one kustomization. */
export function buildOnce(
  layer: Layer,
  { revision, workshop }: Pick<RenderContext, "revision" | "workshop">,
): ReturnType<typeof build> {
  return buildersOf(workshop)(graphOf(revision))(layer);
}

export function isComponent({ declaration }: Layer): boolean {
  return textAt(declaration.value, "kind") === "Component";
}

/** The id of the unit that holds a kustomization's resources as they are written, when it cannot be built. */
export function unbuiltIdOf(folder: string): string {
  return `${folder} unbuilt`;
}

/** The kustomizations that no other builds on. */
function rootsOf({ revision, reads }: Pick<RenderContext, "revision" | "reads">): Layer[] {
  const graph = graphOf(revision);
  const layers = graph.layers().filter(({ folder }) => reads(graph.fileOf(folder)?.path ?? folder));
  const used = new Set(flatMap(layers, (layer) => graph.linksOf(layer).layers));
  const roots = layers.filter((layer) => !used.has(layer));
  // Kustomizations that only refer to each other have no root, and must not go unmentioned.
  const reached = new Set(flatMap(roots, graph.closureOf));
  return [...roots, ...layers.filter((layer) => !reached.has(layer))];
}

/** With fewer kustomizations, the deployers are found in a moment. */
const MANY_LAYERS = 100;
const MOST_EARLY_BUILDS = 2;

/** Starts the builds that a small change is likely to need, so that they run while its deployers are sought. */
export function startBuilds(interest: Interest, context: Pick<RenderContext, "revision" | "reads" | "workshop">): void {
  const graph = graphOf(context.revision);
  if (graph.layers().length < MANY_LAYERS) return;
  const roots = rootsOf(context).filter((root) => !isComponent(root) && graph.dependsOn(root, interest));
  // Whoever needs the result meets the failure then.
  if (roots.length <= MOST_EARLY_BUILDS) for (const root of roots) buildOnce(root, context).catch(() => undefined);
}

export function kustomizeRecipes(context: RenderContext): Recipe[] {
  const graph = graphOf(context.revision);
  const cook = kustomizeCook(context);
  return rootsOf(context).map((root) => ({
    id: root.folder,
    dependsOn: (interest) => graph.dependsOn(root, interest),
    cook: () => cook(root),
  }));
}

export function kustomizeCook(context: RenderContext): (root: Layer) => Promise<Rendering> {
  const graph = graphOf(context.revision);

  function manifestFilesOf({ folder, declaration }: Layer): SourceFile[] {
    return referencesIn(declaration.value).flatMap(({ at, target }) =>
      isGeneratorInput(at) ? [] : (context.revision.files.get(pathFrom(folder, target)) ?? []),
    );
  }

  const cookAlone = memoize(async (layer: Layer): Promise<Rendering> => {
    const { folder, declaration } = layer;
    const info = { id: folder, label: code(folder), type: "kustomize", namespace: "default" } as const;
    try {
      const { outputs, obstacles } = await buildOnce(layer, context);
      const shared = withUsers(outputs, context.usersOf);
      return { units: [unitOf(info, folder, shared, context.deployerAt(folder))], obstacles };
    } catch (error) {
      const failure = obstacleFrom(error, declaration.trace([]), info);
      // A file that does not parse is the better thing to point at.
      const faults = graph
        .closureOf(layer)
        .flatMap(manifestFilesOf)
        .flatMap((file) => obstaclesIn(file).filter(({ type }) => type === "syntax"));
      return { units: [], obstacles: faults.length > 0 && failure.type === "failed" ? faults : [failure, ...faults] };
    }
  });

  /** When a root fails, what it builds on can still be checked. */
  async function cook(root: Layer): Promise<Rendering> {
    // A component that nothing uses has nothing to patch, but its own resources can be checked.
    const own = isComponent(root) ? combine([]) : await cookAlone(root);
    const parts = [own];
    const failed = new Set(own.units.length > 0 ? [] : [root]);
    for (const layer of failed) {
      parts.push({ units: [unbuiltResources(layer)], obstacles: [] });
      for (const base of graph.linksOf(layer).layers) {
        const { units } = isComponent(base) ? combine([]) : await cookAlone(base);
        if (units.length === 0) failed.add(base);
        parts.push({ units, obstacles: [] });
      }
    }
    return combine(parts);
  }

  const unbuiltResources = memoize(({ folder, declaration }: Layer): Unit => {
    const files = referencesIn(declaration.value).flatMap(({ role, target }) =>
      role === "resource" ? (context.revision.files.get(pathFrom(folder, target)) ?? []) : [],
    );
    const doubt = `The kustomization in ${code(folder)} was not built, so its patches are not taken into account.`;
    return new Unit(
      {
        id: unbuiltIdOf(folder),
        type: "stream",
        namespace: textAt(declaration.value, "namespace") ?? "default",
        doubt,
      },
      (unit) =>
        files.flatMap((file) =>
          batchesIn(file, { unit, home: folder, deployer: context.deployerAt(folder), isSubject: true }),
        ),
    );
  });

  return cook;
}

export function kustomizeSource(layer: Layer, context: RenderContext): Source {
  const graph = graphOf(context.revision);
  return {
    folder: layer.folder,
    layer,
    covers: () => graph.closureOf(layer).flatMap((member) => [member.folder, ...graph.pathsOf(member)]),
    dependsOn: (interest) => graph.dependsOn(layer, interest),
    inflate: () => buildOnce(layer, context),
  };
}
