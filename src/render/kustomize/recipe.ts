import { memoize } from "../../collections.js";
import { Unit } from "../../deployment/unit.js";
import { textAt } from "../../manifest/value.js";
import type { SourceFile } from "../../source/file.js";
import { code } from "../../words.js";
import { batchesIn, obstaclesIn } from "../files.js";
import { type Output, unitOf } from "../output.js";
import { combine, obstacleFrom, type Recipe, type RenderContext, type Rendering } from "../rendering.js";
import type { Workshop } from "../workshop.js";
import { build } from "./build.js";
import { type Graph, graphOf, type Layer, pathFrom } from "./graph.js";
import { isGeneratorInput, referencesIn } from "./references.js";
import { Staging } from "./staging.js";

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
export function buildOnce(layer: Layer, { revision, workshop }: RenderContext): ReturnType<typeof build> {
  return buildersOf(workshop)(graphOf(revision))(layer);
}

export function isComponent({ declaration }: Layer): boolean {
  return textAt(declaration.value, "kind") === "Component";
}

/** Adds which units build on the line's file, and so may need the line. */
export function withUsers(outputs: readonly Output[], usersOf: (path: string) => readonly string[]): Output[] {
  return outputs.map(({ document, explain }) => ({
    document,
    explain(body, index) {
      const explained = explain(body, index);
      return {
        ...explained,
        trace(path) {
          const origin = explained.trace(path);
          return { ...origin, users: () => usersOf(origin.file.path) };
        },
      };
    },
  }));
}

/** A recipe for each root: a kustomization that no other builds on. */
export function kustomizeRecipes(context: RenderContext): Recipe[] {
  const graph = graphOf(context.revision);
  const layers = graph.layers().filter(({ folder }) => context.reads(graph.fileOf(folder)?.path ?? folder));
  const used = new Set(layers.flatMap((layer) => graph.linksOf(layer).layers));
  const roots = layers.filter((layer) => !used.has(layer));
  // Kustomizations that only refer to each other have no root, and must not go unmentioned.
  const reached = new Set(roots.flatMap((root) => graph.closureOf(root)));
  roots.push(...layers.filter((layer) => !reached.has(layer)));

  const cook = kustomizeCook(context);
  return roots.map((root) => ({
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
        id: `${folder} unbuilt`,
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
