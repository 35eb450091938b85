// Makes of a manifest what `lookup` returns for it once Helm has installed it.
import { randomUUID } from "node:crypto";
import { builtInTraits, groupKindOf, isCustomKind } from "../../../kubernetes/kinds.js";
import { asStored } from "../../../kubernetes/normalize.js";
import { childrenOf, isMapping, type Mapping, mappingAt, textAt, type Value } from "../../../manifest/value.js";
import type { Release } from "../command.js";

/** The built-in kinds for which the server counts the changes of the `spec`. It does so for every custom resource. */
const HAS_GENERATION =
  /^(?:Deployment|StatefulSet|DaemonSet|ReplicaSet|Job|CronJob|Pod|Ingress|NetworkPolicy|PodDisruptionBudget)$/;

export function isNamespaced(apiVersion: string, kind: string): boolean {
  return builtInTraits(groupKindOf(apiVersion, kind))?.namespaced ?? !kind.startsWith("Cluster");
}

/** Adds the metadata that Helm and the server add. Of the server's defaults, it has only a Secret's `type`. */
export function liveObjectOf(manifest: Mapping, release: Pick<Release, "name" | "namespace">): Mapping {
  const [apiVersion, kind] = [textAt(manifest, "apiVersion") ?? "", textAt(manifest, "kind") ?? ""];
  const { stringData, ...stored } = asStored(manifest);
  const { namespace, ...metadata } = mappingAt(manifest, "metadata");
  const { labels, annotations } = {
    labels: { ...mappingAt(metadata, "labels"), "app.kubernetes.io/managed-by": "Helm" },
    annotations: {
      ...mappingAt(metadata, "annotations"),
      "meta.helm.sh/release-name": release.name,
      "meta.helm.sh/release-namespace": release.namespace,
    },
  };
  const time = new Date().toISOString().replace(/\.\d+/, "");
  const fieldsV1 = fieldsOf({ ...manifest, metadata: { labels, annotations } }, ["apiVersion", "kind"]);
  return {
    ...stored,
    ...(kind === "Secret" ? { type: textAt(manifest, "type") ?? "Opaque" } : stringData ? { stringData } : {}),
    metadata: {
      ...metadata,
      ...(isNamespaced(apiVersion, kind) && { namespace: textAt(namespace) || release.namespace }),
      ...((HAS_GENERATION.test(kind) || isCustomKind(groupKindOf(apiVersion, kind))) && { generation: 1 }),
      labels,
      annotations,
      uid: randomUUID(),
      resourceVersion: "1",
      creationTimestamp: time,
      managedFields: [{ manager: "helm", operation: "Apply", apiVersion, time, fieldsType: "FieldsV1", fieldsV1 }],
    },
  };
}

/** The keys of a value in the form of `managedFields`, with each list as one field. */
function fieldsOf(value: Value, unowned: readonly string[] = []): Mapping {
  const owned = childrenOf(isMapping(value) ? value : null).filter(([key]) => !unowned.includes(String(key)));
  return Object.fromEntries(owned.map(([key, child]) => [`f:${key}`, fieldsOf(child)]));
}
