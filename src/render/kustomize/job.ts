// Renders a Kustomize root into units. If the build fails, its bases and resources are still checked.
import { memoize } from "../../collections.js";
import { textAt } from "../../manifest/value.js";
import type { Tree } from "../../run/context.js";
import type { Sandbox } from "../../run/sandbox.js";
import type { SourceFile } from "../../source/file.js";
import { notCheckedFrom } from "../../units/not-checked.js";
import { Unit, type UnitInfo } from "../../units/unit.js";
import { code } from "../../words.js";
import { lazyDocumentsIn, notCheckedIn } from "../files.js";
import { combine, type KindTest, type RenderResult } from "../job.js";
import type { ManifestSource } from "../manifest-source.js";
import type { RenderRecord } from "../record.js";
import { type RenderOutput, unitOf, withUsedBy } from "../rendered-document.js";
import { build } from "./build.js";
import { BuildDirectory } from "./build-directory.js";
import { graphOf, isComponent, type Kustomization, type KustomizationGraph, pathFrom } from "./graph.js";
import { patchesOf, withInputs } from "./left-out.js";
import { buildPacked } from "./packed-build.js";
import { isGeneratorInput, referencesIn } from "./references.js";
import { mayNarrow } from "./some-kinds.js";
import { doubtAboutBase } from "./tested-bases.js";

type Builder = (kustomization: Kustomization) => Promise<RenderOutput>;

function builders(sandbox: Sandbox): (graph: KustomizationGraph) => Builder {
  return memoize((graph: KustomizationGraph) => {
    const shared = new BuildDirectory(graph, sandbox);
    return memoize(async (kustomization: Kustomization) => {
      const packed = await buildPacked(kustomization, graph, sandbox);
      if (packed) return packed;
      // A kustomization that a deployer edited would overwrite the original in the shared copy, so it gets its own.
      const isEdited = kustomization !== graph.kustomizationAt(kustomization.folder);
      const output = await build(kustomization, isEdited ? new BuildDirectory(graph, sandbox) : shared, sandbox);
      return withInputs(output, kustomization, graph);
    });
  });
}

/**
 * Builds a kustomization only once in a run, because many deployers may point at it. With `kinds`, the objects of other
 * kinds may be left out.
 */
export async function buildOnce(
  kustomization: Kustomization,
  { revision, sandbox }: Pick<Tree, "revision" | "sandbox">,
  kinds?: KindTest,
): ReturnType<typeof build> {
  const graph = graphOf(revision);
  const narrows = kinds && mayNarrow(graph.closureOf(kustomization), graph, kinds);
  const narrowed = narrows ? await buildPacked(kustomization, graph, sandbox, kinds) : undefined;
  return narrowed ?? sandbox.once(builders)(graph)(kustomization);
}

/** The id of the unit that holds a kustomization's resources as they are written, when it cannot be built. */
export function unbuiltIdOf(folder: string): string {
  return `${folder} unbuilt`;
}

export function kustomizationRenderer(tree: Tree, kinds?: KindTest): (root: Kustomization) => Promise<RenderResult> {
  const graph = graphOf(tree.revision);

  function manifestFilesOf({ folder, declaration }: Kustomization): SourceFile[] {
    return referencesIn(declaration.value).flatMap(({ at, target }) =>
      isGeneratorInput(at) ? [] : (tree.revision.files.get(pathFrom(folder, target)) ?? []),
    );
  }

  const basesOfFailures = new Set<Kustomization>();

  function overlaysOf(kustomization: Kustomization): UnitInfo["overlays"] {
    if (basesOfFailures.has(kustomization)) return "unbuilt";
    return /(?:^|\/)bases?(?:\/|$)/.test(kustomization.folder) ? "elsewhere" : undefined;
  }

  const renderAlone = memoize(async (kustomization: Kustomization): Promise<RenderResult> => {
    const { folder, declaration } = kustomization;
    const doubt = doubtAboutBase(kustomization, tree);
    const overlays = overlaysOf(kustomization);
    const info = { id: folder, label: code(folder), type: "kustomize", namespace: "default", doubt, overlays } as const;
    try {
      const { outputs, notChecked } = await buildOnce(kustomization, tree, kinds);
      const shared = withUsedBy(outputs, tree.usersOf);
      return { units: [unitOf(info, folder, shared, tree.applySettingsAt(folder))], notChecked };
    } catch (error) {
      const failure = notCheckedFrom(error, declaration.trace([]), info);
      // If one of the files has a syntax error, report that and not Kustomize's failure, because it has an exact line.
      const faults = graph
        .closureOf(kustomization)
        .flatMap(manifestFilesOf)
        .flatMap((file) => notCheckedIn(file).filter(({ type }) => type === "syntax"));
      return { units: [], notChecked: faults.length > 0 && failure.type === "failed" ? faults : [failure, ...faults] };
    }
  });

  /** When a root fails, what it builds on can still be checked. */
  async function renderRoot(root: Kustomization): Promise<RenderResult> {
    // A component that nothing uses cannot be built, as its patches have no targets. Its resources are still checked.
    const own = isComponent(root) ? combine([]) : await renderAlone(root);
    const parts = [own];
    const failed = new Set(own.units.length > 0 ? [] : [root]);
    for (const kustomization of failed) {
      parts.push({ units: [unbuiltResources(kustomization)], notChecked: [] });
      for (const base of graph.linksOf(kustomization).bases) {
        basesOfFailures.add(base);
        const { units } = isComponent(base) ? combine([]) : await renderAlone(base);
        if (units.length === 0) failed.add(base);
        parts.push({ units, notChecked: [] });
      }
    }
    const record: RenderRecord = {
      root: root.folder,
      dependsOn: (paths) => graph.dependsOn(root, paths),
      namedFiles: () => graph.closureOf(root).flatMap((member) => graph.pathsOf(member)),
      isRendered: own.units.length > 0 || (isComponent(root) && patchesOf(root).length === 0),
      notChecked: own.notChecked,
    };
    return { ...combine(parts), records: [record] };
  }

  const unbuiltResources = memoize(({ folder, declaration }: Kustomization): Unit => {
    const files = referencesIn(declaration.value).flatMap(({ role, target }) =>
      role === "resource" ? (tree.revision.files.get(pathFrom(folder, target)) ?? []) : [],
    );
    const doubt = `The kustomization in ${code(folder)} was not built, so its patches are not taken into account.`;
    return new Unit(
      {
        id: unbuiltIdOf(folder),
        type: "stream",
        namespace: textAt(declaration.value, "namespace") ?? "default",
        doubt,
        isUnbuilt: true,
      },
      (unit) =>
        files.flatMap((file) =>
          lazyDocumentsIn(file, {
            unit,
            sourceRoot: folder,
            applySettings: tree.applySettingsAt(folder),
            isInScope: true,
          }),
        ),
    );
  });

  return renderRoot;
}

/** What a deployer calls to have a kustomization built. */
export function kustomizeSource(kustomization: Kustomization, tree: Tree): ManifestSource {
  const graph = graphOf(tree.revision);
  return {
    type: "kustomize",
    folder: kustomization.folder,
    isUnedited: kustomization === graph.kustomizationAt(kustomization.folder),
    renderBases: (applySettings) =>
      kustomizationRenderer({ ...tree, applySettingsAt: () => applySettings })(kustomization),
    covers: () => graph.closureOf(kustomization).flatMap((member) => [member.folder, ...graph.pathsOf(member)]),
    dependsOn: (pathSet) => graph.dependsOn(kustomization, pathSet),
    render: (kinds) => buildOnce(kustomization, tree, kinds),
  };
}
