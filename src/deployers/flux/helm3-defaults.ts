// helm-controller's feature gate `UseHelm3Defaults` makes installs client-side and keeps hooks from the post-renderers:
// `newInstall` and `post_render.go` in its internal/action. The flag is spelt the same in the controller's Deployment,
// in a patch, in a FluxInstance and in a chart's values, so it is looked for in the text.
import { posix } from "node:path";
import { lazy, memoizeWeakly } from "../../collections.js";
import { textOf } from "../../render/files.js";
import { KUSTOMIZATION_NAMES } from "../../render/kustomize/graph.js";
import { roleOf } from "../../render/renderers.js";
import type { Tree } from "../../run/context.js";
import { environmentOf } from "../../source/environments.js";
import type { SourceFile } from "../../source/file.js";
import { isWithin } from "../../source/folders.js";
import type { Revision } from "../../source/revision.js";
import { isSample } from "../../source/samples.js";
import type { Manifest } from "../../units/unit.js";
import { repositoryIndexOf } from "../repository-index.js";
import { type ClusterFolder, Clusters } from "./clusters.js";

const GATE = /^[^#\n]*?\bUseHelm3Defaults=(\w+)/gm;

interface Gate {
  readonly path: string;
  readonly line: number;
  readonly isOn: boolean;
}

const gatesIn = memoizeWeakly((file: SourceFile): Gate[] => {
  const text = textOf(file);
  if (!text.includes("UseHelm3Defaults=") || !text.includes("feature-gates")) return [];
  return Array.from(text.matchAll(GATE), ({ 1: value = "", index }) => ({
    path: file.path,
    line: file.positionAt(index).line,
    isOn: /^(?:1|t|true)$/i.test(value),
  }));
});

function gatesOf(tree: Tree): { gates: Gate[]; clusters: () => Clusters } {
  const gates = repositoryIndexOf(tree)
    .files.flatMap(([, file]) => gatesIn(file))
    .filter(({ path }) => !isSample(path) && roleOf(path, tree).type !== "unlisted");
  return { gates, clusters: lazy(() => new Clusters(tree)) };
}

/** The files that set the gate, and the kustomizations that list those. Call it through `tree.once`. */
export function filesWithGate(tree: Tree): string[] {
  const paths = tree.once(gatesOf).gates.map(({ path }) => path);
  const listsOne = (file: SourceFile | undefined): boolean =>
    file !== undefined && paths.some((path) => textOf(file).includes(posix.basename(path)));
  const kustomizations = paths.length > 0 ? tree.revision.pathsNamed(KUSTOMIZATION_NAMES) : [];
  return [...paths, ...kustomizations.filter((path) => listsOne(tree.revision.files.get(path)))];
}

/** The file and line that turn the gate on, if it is on in every cluster that gets the release. */
export function helm3DefaultsFor(release: Manifest, tree: Tree): string | undefined {
  const { gates, clusters } = tree.once(gatesOf);
  if (!gates.some(({ isOn }) => isOn)) return undefined;
  const deciding = clusters()
    .ofObject(release)
    .map((cluster) => gateOf(cluster, gates, clusters()));
  const [gate] = deciding;
  return gate && deciding.every((each) => each?.isOn) ? `${gate.path}:${gate.line}` : undefined;
}

function gateOf(cluster: ClusterFolder, gates: readonly Gate[], clusters: Clusters): Gate | undefined {
  const isSame = ({ folder }: ClusterFolder): boolean =>
    isWithin(folder, cluster.folder) || isWithin(cluster.folder, folder);
  const own = gates.filter(({ path }) => clusters.ofFile(path).some(isSame));
  // What the cluster's own folder sets overrides a base that it shares with others.
  return (
    own.findLast(({ path }) => isWithin(path, cluster.folder)) ??
    own.at(-1) ??
    gates.find(({ path }) =>
      preferringNamed(clusters.ofFile(path)).some((other) => mayBeOne(cluster, other, clusters.tree.revision)),
    )
  );
}

/** Most repositories have a folder for each cluster, in one that is called `clusters`. */
const IN_CLUSTERS = /^((?:.*\/)?clusters?)\/([^/]+)/;

/** Beside those, any other root is an overlay that no cluster uses. */
function preferringNamed(all: readonly ClusterFolder[]): readonly ClusterFolder[] {
  const named = all.filter(({ folder }) => IN_CLUSTERS.test(folder));
  return named.length > 0 ? named : all;
}

/**
 * Whether the cluster in which Flux is installed may be that of a release, although no chain of deployers leads from one
 * to the other. Terraform or a helmfile may install it, and a path may have variables.
 */
function mayBeOne(ofRelease: ClusterFolder, ofFlux: ClusterFolder, revision: Revision): boolean {
  if (ofRelease.isBootstrap && ofFlux.isBootstrap) return false;
  const [, parent, name] = IN_CLUSTERS.exec(ofFlux.folder) ?? [];
  const named = parent ? ofRelease.folder.split("/").filter((part) => revision.hasFolder(`${parent}/${part}`)) : [];
  if (named.length > 0) return named.some((part) => part === name);
  const [environment, other] = [environmentOf(ofRelease.folder), environmentOf(ofFlux.folder)];
  return !environment || !other || environment === other;
}
