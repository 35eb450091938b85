// Kustomize's entry in RENDERERS.
import { flatMap, memoize } from "../../collections.js";
import type { Tree } from "../../run/context.js";
import { ancestorsOf } from "../../source/folders.js";
import type { KindTest, Renderer } from "../job.js";
import { remoteSourcesOf } from "./remote-sources.js";
import { graphOf, isComponent, type Kustomization } from "./graph.js";
import { buildOnce, kustomizationRenderer } from "./job.js";
import { testedBasesOf } from "./tested-bases.js";

/** With fewer kustomizations, deployer discovery is so quick that starting a build early would gain nothing. */
const MANY_KUSTOMIZATIONS = 100;
const MAX_EARLY_BUILDS = 2;

export const KUSTOMIZE: Renderer = {
  findRoots(tree, { isDeployed }) {
    const graph = graphOf(tree.revision);
    const rendererFor = memoize((kinds: KindTest | undefined) => kustomizationRenderer(tree, kinds));
    return tree
      .once(rootsOf)
      .filter(({ folder }) => !isDeployed(folder))
      .map((root) => ({
        id: root.folder,
        dependsOn: (paths) => graph.dependsOn(root, paths),
        render: (kinds) => rendererFor(kinds)(root),
      }));
  },

  foreignRootsIn({ revision }) {
    const graph = graphOf(revision);
    return graph
      .kustomizations()
      .flatMap((kustomization) => graph.linksOf(kustomization).charts.map(({ folder }) => folder));
  },

  fileRolesIn(tree) {
    const graph = graphOf(tree.revision);
    const kustomizations = tree.once(kustomizationsIn);
    const listed = new Set(kustomizations.flatMap((kustomization) => graph.pathsOf(kustomization)));
    const folders = new Set(kustomizations.map(({ folder }) => folder));
    // The files of one folder share their list of ancestors, so each folder is looked up once.
    const ownerAmong = memoize((ancestors: readonly string[]) => ancestors.find((folder) => folders.has(folder)));
    return (path) => {
      if (listed.has(path)) return { type: "input" };
      const ancestors = ancestorsOf(path);
      const owner = ownerAmong(ancestors);
      // A kustomization at the repository's root would otherwise hide every other manifest.
      const isOwned = owner !== undefined && (owner !== "." || ancestors[0] === "." || /patch/i.test(path));
      return isOwned ? { type: "unlisted" } : undefined;
    };
  },

  settingsFilesOf(folder, revision) {
    const graph = graphOf(revision);
    const root = graph.kustomizationAt(folder);
    const kustomizations = root ? graph.closureOf(root) : [];
    return [
      ...kustomizations.flatMap((kustomization) => graph.fileOf(kustomization.folder)?.path ?? []),
      ...kustomizations.flatMap((kustomization) => graph.pathsOf(kustomization)),
    ];
  },

  remoteSourcesIn: (tree) =>
    tree.once(kustomizationsIn).flatMap((kustomization) => remoteSourcesOf(kustomization, graphOf(tree.revision))),

  startEarly(paths, tree) {
    const graph = graphOf(tree.revision);
    if (graph.kustomizations().length < MANY_KUSTOMIZATIONS) return;
    const roots = tree.once(rootsOf).filter((root) => !isComponent(root) && graph.dependsOn(root, paths));
    // A failure is reported by the job that later asks for the same build.
    if (roots.length <= MAX_EARLY_BUILDS) for (const root of roots) buildOnce(root, tree).catch(() => undefined);
  },
};

/** The kustomizations that the user has not excluded. */
function kustomizationsIn({ revision, reads }: Tree): Kustomization[] {
  const graph = graphOf(revision);
  return graph.kustomizations().filter(({ folder }) => reads(graph.fileOf(folder)?.path ?? folder));
}

/** The kustomizations that no other builds on, apart from tests. */
function rootsOf(tree: Tree): Kustomization[] {
  const graph = graphOf(tree.revision);
  const kustomizations = tree.once(kustomizationsIn);
  const used = new Set(flatMap(kustomizations, (kustomization) => graph.linksOf(kustomization).bases));
  const roots = kustomizations.filter(
    (kustomization) => !used.has(kustomization) || tree.once(testedBasesOf).has(kustomization),
  );
  // Kustomizations that only refer to each other have no root. They count as roots, so that their failure is reported.
  const reached = new Set(flatMap(roots, graph.closureOf));
  return [...roots, ...kustomizations.filter((kustomization) => !reached.has(kustomization))];
}
