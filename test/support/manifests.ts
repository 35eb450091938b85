// Small valid objects, with the line that tests point at always in the same place.

interface Names {
  name?: string;
  namespace?: string;
}

interface Workload extends Names {
  apiVersion?: string;
  kind?: string;
  replicas?: number | null;
  image?: string;
}

/** `spec` is on line 4 and `replicas`, if given, on line 5. */
export function deployment(workload: Workload = {}): string {
  const { apiVersion = "apps/v1", kind = "Deployment", name = "web", namespace, replicas, image = "web:1" } = workload;
  return lines(
    ...header(apiVersion, kind, { name, namespace }),
    "spec:",
    ...entries({ replicas }, "  "),
    `  selector: {matchLabels: {app: ${name}}}`,
    "  template:",
    `    metadata: {labels: {app: ${name}}}`,
    `    spec: {containers: [{name: main, image: "${image}"}]}`,
  );
}

/** `scaleTargetRef` is on line 5. Any other option is a field of the `spec`. */
export function autoscaler(options: Names & { apiVersion?: string; target?: object; [field: string]: unknown } = {}) {
  const { apiVersion = "autoscaling/v2", name = "web", namespace, target, ...spec } = options;
  const scaleTargetRef = { apiVersion: "apps/v1", kind: "Deployment", name, ...target };
  return lines(
    ...header(apiVersion, "HorizontalPodAutoscaler", { name, namespace }),
    "spec:",
    ...entries({ scaleTargetRef, maxReplicas: 10, ...spec }, "  "),
  );
}

/** `aggregationRule` is on line 4 and `rules`, if given, on line 5. */
export function aggregatedRole({ name = "viewer", rules }: { name?: string; rules?: object[] | null } = {}): string {
  return lines(
    ...header("rbac.authorization.k8s.io/v1", "ClusterRole", { name }),
    "aggregationRule: {clusterRoleSelectors: [{matchLabels: {team: shop}}]}",
    ...entries({ rules }, ""),
  );
}

/** `names` is on line 6, `versions` on line 8, and the properties on line 13. */
export function crd({ property = "size", shortNames = ["wd"] } = {}): string {
  return lines(
    ...header("apiextensions.k8s.io/v1", "CustomResourceDefinition", { name: "widgets.example.com" }),
    "spec:",
    "  group: example.com",
    `  names: {kind: Widget, plural: widgets, shortNames: [${shortNames.join(", ")}]}`,
    "  scope: Namespaced",
    "  versions:",
    "    - name: v1",
    "      served: true",
    "      storage: true",
    "      schema:",
    `        openAPIV3Schema: {type: object, properties: {${property}: {type: string}}}`,
  );
}

export function volumeClaim(name = "uploads"): string {
  return lines(
    ...header("v1", "PersistentVolumeClaim", { name }),
    "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}",
  );
}

/** The Deployment `web` with another selector, which is on line 5 and which no update may change. */
export function reselected(workload: Workload = {}): string {
  return deployment(workload).replaceAll("{app: ", "{tier: ");
}

export function joinDocuments(...documents: string[]): string {
  return documents.join("---\n");
}

export function lines(...texts: string[]): string {
  return texts.map((text) => `${text}\n`).join("");
}

function header(apiVersion: string, kind: string, { name, namespace }: Names): string[] {
  const metadata = namespace ? `{name: ${name}, namespace: ${namespace}}` : `{name: ${name}}`;
  return [`apiVersion: ${apiVersion}`, `kind: ${kind}`, `metadata: ${metadata}`];
}

function entries(fields: object, indent: string): string[] {
  return Object.entries(fields).flatMap(([key, value]) =>
    value === undefined ? [] : `${indent}${key}: ${JSON.stringify(value)}`,
  );
}
