import { listAt, type Mapping, type Path, textAt, type Value, valueAt } from "../manifest/value.js";
import { builtInTraits } from "./kinds.js";
import { versionOf } from "./schema.js";

export const REPLICAS: Path = ["spec", "replicas"];

/**
 * These kinds scale by `spec.shards` (prometheus-operator, pkg/apis/monitoring). Their CRDs are seldom in the user's
 * repository.
 */
const SHARDED = new Set(["Prometheus.monitoring.coreos.com", "PrometheusAgent.monitoring.coreos.com"]);

/** Returns the field that a write to `/scale` sets, or nothing for a kind that is known not to scale. */
export function scalePathOf(groupKind: string, apiVersion: string, crd: Mapping | undefined): Path | undefined {
  const version = crd && versionOf(crd, apiVersion);
  if (version) return textAt(version, "subresources", "scale", "specReplicasPath")?.split(".").slice(1);
  if (builtInTraits(groupKind)?.scalable === false) return undefined;
  return SHARDED.has(groupKind) ? ["spec", "shards"] : REPLICAS;
}

export function containersOf(workload: Value): Value[] {
  const pod =
    valueAt(workload, ["spec", "jobTemplate", "spec", "template"]) ??
    valueAt(workload, ["spec", "template"]) ??
    workload;
  return [...listAt(pod, "spec", "initContainers"), ...listAt(pod, "spec", "containers")];
}

export function commandLineOf(container: Value): string[] {
  return [...listAt(container, "command"), ...listAt(container, "args")].flatMap((word) =>
    (textAt(word) ?? JSON.stringify(word)).split(/\s+/),
  );
}

/** Returns each value of a Go-style flag in a container's command line. A flag without a value gives "true". */
export function flagsOf(container: Value, name: string): string[] {
  return commandLineOf(container).flatMap((word, index, words) => {
    if (word.replace(/^--?/, "-").split("=", 1)[0] !== `-${name}`) return [];
    const next = words[index + 1] ?? "-";
    const value = word.includes("=") ? word.slice(word.indexOf("=") + 1) : next.startsWith("-") ? "true" : next;
    return value.replace(/^(["'])(.*)\1$/, "$2");
  });
}

export interface Image {
  readonly path: Path;
  readonly name: string;
  /** The tag, the digest or both, as in `1.2@sha256:…`. It is empty if the image has neither. */
  readonly version: string;
}

/** The images of a pod template's main containers. */
export function imagesOf(workload: Value): Image[] {
  const containers = ["spec", "template", "spec", "containers"];
  return listAt(workload, ...containers).flatMap((container, index) => {
    const [, name, version = ""] = /^((?:[^/@]*\/)*[^/:@]+)[:@]?(.*)$/.exec(textAt(container, "image") ?? "") ?? [];
    return name ? { path: [...containers, index, "image"], name, version } : [];
  });
}
