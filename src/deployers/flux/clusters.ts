// Which clusters get a file, going by the Kustomizations as they are written, so that nothing has to be rendered.
import { posix } from "node:path";
import { memoize } from "../../collections.js";
import { valueAt } from "../../manifest/value.js";
import { graphOf } from "../../render/kustomize/graph.js";
import type { Tree } from "../../run/context.js";
import { pathSetOf } from "../../source/path-set.js";
import type { Manifest } from "../../units/unit.js";
import { repositoryIndexOf } from "../repository-index.js";
import { FLUX_INSTANCE, kustomizationOfInstance } from "./instance.js";
import { discoverKustomization, KUSTOMIZATION } from "./kustomization.js";

/** A cluster is known by the folder that holds the first deployer of a chain, such as `clusters/production`. */
export interface ClusterFolder {
  readonly folder: string;
  /** Flux is installed from it, so it is a whole cluster, and not a part of one that has other folders too. */
  readonly isBootstrap: boolean;
}

interface Parent {
  readonly kustomization: Manifest;
  readonly folder: string;
  readonly deploys: (path: string) => boolean;
}

export class Clusters {
  private readonly all: readonly Parent[];

  constructor(readonly tree: Tree) {
    const repository = repositoryIndexOf(tree);
    const ofInstances = repository
      .written(FLUX_INSTANCE)
      .flatMap((each) => kustomizationOfInstance(each, repository) ?? []);
    // One without a path is mostly a patch, and does not deploy the whole repository.
    const written = repository.written(KUSTOMIZATION).filter(({ body }) => valueAt(body, ["spec", "path"]));
    this.all = [...written, ...ofInstances].flatMap((kustomization) =>
      discoverKustomization(kustomization, tree).jobs.flatMap(({ sources }) =>
        sources.map(({ folder, dependsOn }) => ({
          kustomization,
          folder,
          deploys: (path) => dependsOn(pathSetOf([path])),
        })),
      ),
    );
  }

  readonly ofFile = memoize((path: string): ClusterFolder[] => {
    const parents = this.parentsOf(path);
    return parents.length > 0 ? this.above(parents) : this.rootsOf(path);
  });

  /** An object of an overlay goes only where that overlay does, whoever else builds its file. */
  ofObject({ file, sourceRoot, unit }: Manifest): ClusterFolder[] {
    const parents = this.parentsOf(file).filter(({ folder }) => folder === sourceRoot);
    if (parents.length > 0) return this.above(parents);
    return unit.type === "kustomize" ? [{ folder: sourceRoot, isBootstrap: false }] : this.ofFile(file);
  }

  private readonly parentsOf = memoize((path: string) => this.all.filter(({ deploys }) => deploys(path)));

  private above(parents: readonly Parent[]): ClusterFolder[] {
    const isFirst = ({ kustomization, deploys }: Parent): boolean =>
      kustomization.madeBy !== undefined || deploys(kustomization.file);
    const chain = new Set(parents);
    for (const parent of chain)
      if (!isFirst(parent)) for (const next of this.parentsOf(parent.kustomization.file)) chain.add(next);
    return [...chain].flatMap((parent) => {
      if (isFirst(parent)) return { folder: parent.folder, isBootstrap: true };
      return this.parentsOf(parent.kustomization.file).length > 0 ? [] : this.rootsOf(parent.kustomization.file);
    });
  }

  /** The outermost kustomizations that build a file which no Kustomization deploys, or else its own folder. */
  private readonly rootsOf = memoize((path: string): ClusterFolder[] => {
    const [graph, paths] = [graphOf(this.tree.revision), pathSetOf([path])];
    const users = graph.kustomizations().filter((each) => graph.dependsOn(each, paths));
    const bases = new Set(users.flatMap((each) => graph.linksOf(each).bases));
    const folders = users.filter((each) => !bases.has(each)).map(({ folder }) => folder);
    return (folders.length > 0 ? folders : [posix.dirname(path)]).map((folder) => ({ folder, isBootstrap: false }));
  });
}
