// Builds small GitOps repositories, and reads the plan of a change to one.
import { stringify } from "yaml";
import { lintChange, REPOSITORY } from "./deployers.js";
import { joinDocuments } from "./manifests.js";

export function resource(type: string, name: string, rest: object = {}, metadata: object = {}): string {
  const [apiVersion, kind] = type.split(" ");
  return stringify({ apiVersion, kind, metadata: { name, ...metadata }, ...rest }, { aliasDuplicateObjects: false });
}

const IN_SHOP = { namespace: "shop" };
const STORAGE = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };

export function claim(name: string, metadata: object = {}, spec: object = {}): string {
  return resource("v1 PersistentVolumeClaim", name, { spec: { ...STORAGE, ...spec } }, { ...IN_SHOP, ...metadata });
}

export function settings(name: string, mode = "fast", metadata: object = {}): string {
  return resource("v1 ConfigMap", name, { data: { mode } }, { ...IN_SHOP, ...metadata });
}

export function namespace(name: string): string {
  return resource("v1 Namespace", name);
}

function podsOf(image: string, pod: object = {}) {
  const labels = { app: image };
  const spec = { containers: [{ name: "main", image: `example.com/${image}:1` }], ...pod };
  return { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } };
}

export function workload(name: string, pod: object = {}): string {
  return resource("apps/v1 Deployment", name, { spec: podsOf(name, pod) }, IN_SHOP);
}

export function database(name: string, spec: object = {}, image = "postgres"): string {
  const volumeClaimTemplates = [{ metadata: { name: "data" }, spec: STORAGE }];
  const whole = { serviceName: "db", ...podsOf(image), volumeClaimTemplates, ...spec };
  return resource("apps/v1 StatefulSet", name, { spec: whole }, IN_SHOP);
}

export function sync(name: string, spec: object = {}): string {
  const sourceRef = { kind: "GitRepository", name: "flux-system" };
  const whole = { interval: "10m", path: `./${name}`, prune: true, sourceRef, ...spec };
  return resource("kustomize.toolkit.fluxcd.io/v1 Kustomization", name, { spec: whole }, { namespace: "flux-system" });
}

/** A cluster's folder, whose first Kustomization deploys the folder itself. */
export function fluxCluster(folder: string, ...others: string[]) {
  return { [`${folder}/sync.yaml`]: joinDocuments(sync("flux-system", { path: `./${folder}` }), ...others) };
}

export function release(name: string, spec: object = {}): string {
  const sourceRef = { kind: "GitRepository", name: "flux-system", namespace: "flux-system" };
  const whole = { interval: "10m", chart: { spec: { chart: "./chart", sourceRef } }, ...spec };
  return resource("helm.toolkit.fluxcd.io/v2 HelmRelease", name, { spec: whole }, IN_SHOP);
}

export const PRUNES = { syncPolicy: { automated: { prune: true } } };
export const CASCADES = { finalizers: ["resources-finalizer.argocd.argoproj.io"] };

export function appSpec(path: string, spec: object = PRUNES) {
  const destination = { name: "in-cluster", namespace: "shop" };
  return { project: "default", source: { repoURL: REPOSITORY, path }, destination, ...spec };
}

export function app(name: string, spec: object = PRUNES, metadata: object = {}): string {
  const type = "argoproj.io/v1alpha1 Application";
  return resource(type, name, { spec: appSpec(name, spec) }, { namespace: "argocd", ...metadata });
}

export function stepsOf({ plan }): string[] {
  return plan.map(({ action, object }) => `${action} ${object.kind}/${object.name}`);
}

/** The steps, and each error and warning as "severity rule Kind/name file". */
export async function planOfChange(base, change, request = {}) {
  const report = await lintChange(base, change, request);
  const flagged = report.findings.filter(({ severity }) => severity !== "notice");
  return {
    report,
    flagged,
    steps: stepsOf(report),
    findings: flagged.map(
      ({ severity, rule, object, file }) => `${severity} ${rule} ${object?.kind}/${object?.name} ${file}`,
    ),
  };
}
