// An inventory is what one deployer applied to one cluster and keeps track of: a Flux Kustomization's objects, a Helm
// release, an Application's resources. Pruning works within it.
import { flatMap } from "../collections.js";
import type { Pruning } from "../deployers/pruning.js";
import type { Origin } from "../manifest/origin.js";
import type { RenderRecord } from "../render/record.js";
import type { PathSet } from "../source/path-set.js";
import { DocumentIndex, type IndexedDocument } from "../units/document-index.js";
import type { NotChecked } from "../units/not-checked.js";
import type { Manifest } from "../units/unit.js";
import { code } from "../words.js";
import type { Cluster } from "./clusters.js";
import type { Identify } from "./identity.js";

export interface Inventory {
  /** The declaration's identity or, where there is none, the id of the unit or the file's path. */
  readonly id: string;
  /**
   * - `declared`: an object tells a deployer to deploy it, as a Flux Kustomization or a HelmRelease does. A
   *   release in a helmfile is one too, and has no `declaration`.
   * - `root`: a chart with one set of values, or a kustomization, that no such object names.
   * - `file`: a plain file. It is a part of something larger, so deleting the file removes its objects from that.
   */
  readonly type: "declared" | "root" | "file";
  readonly declaration?: Manifest;
  /** The pruning of the ApplicationSet that made the declaration. */
  readonly generatedBy?: Pruning;
  /** Its folder only fits a path that the cluster fills in, so it may not be deployed at all. */
  readonly isGuess?: boolean;
  /** It stands for a part of a list of releases that could not be read. */
  readonly isUnread?: boolean;
  /** The line that has the release uninstalled. */
  readonly uninstalledAt?: () => Origin;
  /** The values files of a chart that no deployer declares. */
  readonly valuesFiles?: readonly string[];
  /** The name of such a chart, which also names its release here. */
  readonly chartName?: string;
  /** The folder, chart or file that it is deployed from. */
  readonly folder: string;
  /** The cluster that holds the declaration. */
  readonly home: Cluster;
  /** The cluster that gets the objects. */
  readonly cluster: Cluster;
  readonly pruning: Pruning;
  /** Where these are equal at the base and the head, documents with equal text are equal objects. */
  readonly settings: string;
  /** The change affects it, so it has been rendered. Any other is rendered only if its contents are asked for. */
  readonly isSelected: boolean;
  readonly dependsOn: (paths: PathSet) => boolean;
  /** Gives nothing if it did not render. */
  readonly contents: () => Promise<Contents | undefined>;
}

export interface Contents {
  readonly documents: readonly IndexedDocument<Manifest>[];
  readonly index: DocumentIndex<Manifest>;
  readonly notChecked: readonly NotChecked[];
  /** The releases that its objects declare. Each is an inventory of its own. */
  readonly releases: readonly RenderRecord[];
}

/** An object, and the inventory that has it. */
export interface Deployed {
  readonly object: Manifest;
  readonly inventory: Inventory;
}

export function contentsOf(
  documents: Contents["documents"],
  notChecked: Contents["notChecked"] = [],
  releases: Contents["releases"] = [],
): Contents {
  return { documents, index: DocumentIndex.of(documents), notChecked, releases };
}

export function objectsIn(documents: Contents["documents"] = []): Manifest[] {
  return flatMap(documents, (document) => document.manifests());
}

/** The object with the same identity as this one. */
export function findIn(contents: Contents | undefined, object: Manifest, identify: Identify): Manifest | undefined {
  const identity = identify(object);
  return contents?.index.named(object.kind, object.name).find((other) => identify(other) === identity);
}

/** What messages call it. */
export function nameOf({ type, pruning, folder }: Inventory): string {
  return type === "declared" ? pruning.title : code(folder);
}
