// The objects without which a pod cannot start.
import { listAt, type Mapping, type Path, textAt, type Value, valueAt } from "../manifest/value.js";

export interface PodReference {
  readonly kind: "ServiceAccount" | "Secret" | "ConfigMap" | "PersistentVolumeClaim";
  readonly name: string;
  readonly path: Path;
}

type Source = readonly [kind: PodReference["kind"], ...pathToName: string[]];

const IN_ENV: Source[] = [
  ["Secret", "valueFrom", "secretKeyRef", "name"],
  ["ConfigMap", "valueFrom", "configMapKeyRef", "name"],
];
const IN_ENV_FROM: Source[] = [
  ["Secret", "secretRef", "name"],
  ["ConfigMap", "configMapRef", "name"],
];
const IN_VOLUME: Source[] = [
  ["Secret", "secret", "secretName"],
  ["ConfigMap", "configMap", "name"],
  ["PersistentVolumeClaim", "persistentVolumeClaim", "claimName"],
];
const IN_PROJECTION: Source[] = [
  ["Secret", "secret", "name"],
  ["ConfigMap", "configMap", "name"],
];

/** `pod` is the path of the pod's `spec` in the object. */
export function referencesOfPod(body: Mapping, pod: Path): PodReference[] {
  const itemsAt = (...path: Path): Path[] => listAt(body, ...path).map((_, index) => [...path, index]);
  const read = (at: Path, sources: readonly Source[]): PodReference[] =>
    sources.flatMap(([kind, ...steps]) => {
      const path = [...at, ...steps];
      const name = textAt(body, ...path);
      return name && valueAt(body, [...path.slice(0, -1), "optional"]) !== true ? { kind, name, path } : [];
    });
  const containers = [...itemsAt(...pod, "initContainers"), ...itemsAt(...pod, "containers")];
  const nameAt = (path: Path): Value | undefined => valueAt(body, [...path, "name"]);
  // The kubelet does not set up a volume that no container mounts.
  const mounted = containers.flatMap((at) => itemsAt(...at, "volumeMounts")).map(nameAt);
  const volumes = itemsAt(...pod, "volumes").filter((at) => mounted.includes(nameAt(at)));
  return [
    // Every namespace has the account `default`.
    ...read(pod, [["ServiceAccount", "serviceAccountName"]]).filter(({ name }) => name !== "default"),
    ...containers.flatMap((at) => itemsAt(...at, "env")).flatMap((at) => read(at, IN_ENV)),
    ...containers.flatMap((at) => itemsAt(...at, "envFrom")).flatMap((at) => read(at, IN_ENV_FROM)),
    ...volumes.flatMap((at) => read(at, IN_VOLUME)),
    ...volumes.flatMap((at) => itemsAt(...at, "projected", "sources")).flatMap((at) => read(at, IN_PROJECTION)),
  ];
}
