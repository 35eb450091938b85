// Normalizes values for comparison. The server compares after applying defaults, so writing out a default, or changing
// `1Gi` to `1024Mi`, is not a change.
import {
  childrenOf,
  isMapping,
  type Mapping,
  mappingAt,
  type Path,
  textAt,
  type Value,
  without,
} from "../manifest/value.js";

/**
 * The defaults of fields that occur inside immutable fields, by field name. The OpenAPI schema states hardly any of
 * them.
 */
const DEFAULTS = new Map<string, Value>(
  Object.entries({
    dnsPolicy: "ClusterFirst",
    schedulerName: "default-scheduler",
    terminationGracePeriodSeconds: 30,
    terminationMessagePath: "/dev/termination-log",
    terminationMessagePolicy: "File",
    protocol: "TCP",
    defaultMode: 0o644,
    volumeMode: "Filesystem",
    apiVersion: "v1",
    kind: "PersistentVolumeClaim",
    phase: "Pending",
    apiGroup: "rbac.authorization.k8s.io",
    scheme: "HTTP",
    timeoutSeconds: 1,
    periodSeconds: 10,
    successThreshold: 1,
    failureThreshold: 3,
    expirationSeconds: 3600,
    allocationMode: "ExactCount",
    count: 1,
  }),
);

/** These fields are pointers in Go, so zero, false or empty differs from unset. */
const POINTER_FIELDS = new Set(
  `runAsUser runAsGroup fsGroup runAsNonRoot privileged allowPrivilegeEscalation readOnlyRootFilesystem hostUsers
  automountServiceAccountToken enableServiceLinks shareProcessNamespace terminationGracePeriodSeconds optional
  defaultMode replicas backoffLimitPerIndex storageClassName tolerationSeconds setHostnameAsFQDN priority maxSurge
  maxUnavailable minAvailable`.split(/\s+/),
);

/** These fields point to a struct in Go, so `{}` differs from unset. An `emptyDir: {}` is what chooses a volume's type. */
const POINTER_STRUCTS = new Set(
  `emptyDir downwardAPI projected affinity nodeAffinity podAffinity podAntiAffinity dnsConfig lifecycle capabilities
  seLinuxOptions windowsOptions`.split(/\s+/),
);

/** Whether the server tells `{}` at this path from an absent field. */
function isEmptySignificant(path: Path): boolean {
  const [parent, key] = [path.at(-2), String(path.at(-1))];
  // The server fills in a Pod's empty `securityContext`, but not a container's.
  if (key === "securityContext") return /^(?:c|initC|ephemeralC)ontainers$/.test(String(path.at(-3)));
  if (key === "status") return parent === "subresources";
  // An empty label selector selects everything, and a missing one selects nothing or only the object's own namespace.
  const isLabelSelector = /^selector$|Selector$/.test(key) && key !== "nodeSelector";
  // A NetworkPolicy's own `podSelector` and the selectors of admission rules default to `{}`.
  const defaultsToEmpty =
    (key === "podSelector" && parent === "spec") ||
    path.at(-3) === "webhooks" ||
    parent === "matchConstraints" ||
    parent === "matchResources";
  return POINTER_STRUCTS.has(key) || (isLabelSelector && !defaultsToEmpty);
}

const SUFFIXES: Record<string, number> = {
  n: 1e-9,
  u: 1e-6,
  m: 1e-3,
  k: 1e3,
  M: 1e6,
  G: 1e9,
  T: 1e12,
  P: 1e15,
  E: 1e18,
};

export function quantityOf(value: Value | undefined): number | undefined {
  if (typeof value === "number") return value;
  const [, digits, binary, decimal = ""] =
    /^([+-]?[\d.]+(?:[eE][+-]?\d+)?)(?:([KMGTPE])i|([numkMGTPE]))?$/.exec(textAt(value) ?? "") ?? [];
  const amount = Number(digits) * (binary ? 1024 ** ("KMGTPE".indexOf(binary) + 1) : (SUFFIXES[decimal] ?? 1));
  return Number.isNaN(amount) ? undefined : Number(amount.toPrecision(15));
}

/** Maps whose keys the user chooses. They have no defaults, and an empty value is significant. */
const FREE_FORM = /^(?:labels|matchLabels|annotations|nodeSelector|data|binaryData|parameters|volumeAttributes)$/;

/**
 * Drops defaults and the empty values that mean nothing, and turns quantities into numbers. Returns `undefined` if nothing
 * is left.
 */
export function normalize(value: Value | undefined, path: Path): Value | undefined {
  const [parent, key] = [String(path.at(-2)), String(path.at(-1))];
  if (FREE_FORM.test(parent)) return value === undefined ? undefined : (value ?? "");
  const isQuantity = /^(?:requests|limits|capacity)$/.test(parent) || /^(?:sizeLimit|divisor)$/.test(key);
  if (isQuantity && !isMapping(value)) return quantityOf(value) ?? value ?? undefined;
  if (value == null || (!value && !POINTER_FIELDS.has(key)) || value === DEFAULTS.get(key)) return undefined;
  if (Array.isArray(value))
    return value.length > 0 ? value.map((item, index) => normalize(item, [...path, index]) ?? null) : undefined;
  if (!isMapping(value)) return value;
  const entries = childrenOf(withoutAlias(withoutEmptyServiceSelector(value))).flatMap(
    ([name, child]): [string | number, Value][] => {
      const normalized =
        name === "imagePullPolicy" && child === pullPolicyOf(value) ? undefined : normalize(child, [...path, name]);
      return normalized === undefined ? [] : [[name, normalized]];
    },
  );
  // A volume without a source defaults to `emptyDir: {}`.
  if (parent === "volumes" && entries.length === 1 && entries[0]?.[0] === "name" && path.at(-3) === "spec")
    entries.push(["emptyDir", {}]);
  return entries.length > 0 || isEmptySignificant(path) ? Object.fromEntries(entries) : undefined;
}

/** A Service's selector is a plain map, so an empty one is the same as none. */
function withoutEmptyServiceSelector(value: Mapping): Mapping {
  const isEmpty = value.kind === "Service" && childrenOf(mappingAt(value, "spec", "selector")).length === 0;
  return isEmpty ? mappingAt(without(value, ["spec", "selector"])) : value;
}

/** A Pod's `serviceAccount` is the old name of `serviceAccountName`. */
function withoutAlias(value: Mapping): Mapping {
  const { serviceAccount, ...rest } = value;
  return serviceAccount && "containers" in value ? { serviceAccountName: serviceAccount, ...rest } : value;
}

function pullPolicyOf(container: Mapping): string {
  return /:(?!latest(?:@|$))[\w.-]+(?:@|$)/.test(textAt(container, "image") ?? "") ? "IfNotPresent" : "Always";
}

/** The server moves a Secret's `stringData` into its `data`. */
export function asStored(body: Mapping): Mapping {
  if (body.kind !== "Secret" || !isMapping(body.stringData)) return body;
  const encoded = Object.entries(body.stringData).map(
    ([key, text]) => [key, Buffer.from(textAt(text) ?? "").toString("base64")] as const,
  );
  return { ...body, data: { ...mappingAt(body, "data"), ...Object.fromEntries(encoded) } };
}

/** Maps a path in the stored object back to the manifest, where a Secret's `data` key may be under `stringData`. */
export function asWritten(body: Mapping, path: Path): Path {
  const [root, key] = path;
  return body.kind === "Secret" &&
    root === "data" &&
    key !== undefined &&
    Object.hasOwn(mappingAt(body, "stringData"), key)
    ? ["stringData", key]
    : path;
}
