import path from "node:path";
import { stringify } from "yaml";
import { headlines, lintIn } from "./cli.js";
import { autoscaler, deployment, joinDocuments, lines } from "./manifests.js";
import { PROJECT_ROOT } from "./paths.js";
import { createChange, createFolder } from "./repo.js";

export const REPOSITORY = "https://example.com/shop.git";
export const REPLICAS = { group: "apps", kind: "Deployment", jsonPointers: ["/spec/replicas"] };
export const RESPECT = { syncOptions: ["RespectIgnoreDifferences=true"] };

/** A workload with `replicas` on line 5, and its autoscaler. */
export const SCALED = joinDocuments(deployment({ replicas: 2 }), autoscaler());

export function object(apiVersion: string, kind: string, name: string, rest: object): string {
  return stringify({ apiVersion, kind, metadata: { name }, ...rest }, { version: "1.1", aliasDuplicateObjects: false });
}

export function fluxKustomization(spec: object, name = "web"): string {
  const sourceRef = { kind: "GitRepository", name: "flux-system" };
  return object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, { spec: { sourceRef, ...spec } });
}

export function fluxSource(kind: string, name: string, spec: object): string {
  return object("source.toolkit.fluxcd.io/v1", kind, name, { spec });
}

export function helmRelease(spec: object): string {
  return object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "web", { spec });
}

function applicationSpec({ source = undefined, ...spec }) {
  return { ...(source && { source: { repoURL: REPOSITORY, ...source } }), destination: { namespace: "shop" }, ...spec };
}

export function application(spec: object, name = "web"): string {
  return object("argoproj.io/v1alpha1", "Application", name, { spec: applicationSpec(spec) });
}

export function applicationSet(generators: object[], spec: object, rest: object = {}): string {
  const template = { metadata: { name: "web" }, spec: applicationSpec(spec) };
  return object("argoproj.io/v1alpha1", "ApplicationSet", "set", { spec: { generators, template, ...rest } });
}

export function configMap(name: string, data: object): string {
  return object("v1", "ConfigMap", name, { data });
}

export function kustomization(content: object): string {
  return stringify(content);
}

export function annotated(manifest: string, annotations: object): string {
  return manifest.replace(/^(metadata: \{.*)\}$/m, `$1, annotations: ${JSON.stringify(annotations)}}`);
}

export function job(image: string): string {
  const pod = { restartPolicy: "Never", containers: [{ name: "main", image }] };
  return lines(
    "apiVersion: batch/v1",
    "kind: Job",
    "metadata: {name: migrate}",
    `spec: {template: {spec: ${JSON.stringify(pod)}}}`,
  );
}

/** `replicas` is on line 5 of its template, whether or not `autoscaling` is on. */
export function chartIn(folder: string, metadata: object = {}) {
  return {
    [`${folder}/Chart.yaml`]: stringify({ apiVersion: "v2", name: "web", version: "1.0.0", ...metadata }),
    [`${folder}/values.yaml`]: "replicaCount: 2\nautoscaling: false\n",
    [`${folder}/templates/web.yaml`]: deployment({ replicas: 2 }).replace(
      "replicas: 2",
      "replicas: {{ .Values.replicaCount }}",
    ),
    [`${folder}/templates/hpa.yaml`]: `{{- if .Values.autoscaling }}\n${autoscaler()}{{- end }}\n`,
  };
}

export function scaledAt(file: string, severity = "error"): string {
  return `${file}:5 ${severity} autoscaled-replicas`;
}

export const WITHOUT_NAMESPACES = { config: path.join(PROJECT_ROOT, "test/fixtures/without-namespaces.yaml") };

/** Lets Flux deploy the builders' objects, which have no namespace, unless the files have their own configuration. */
export function requestFor(...revisions: object[]) {
  const text = JSON.stringify(revisions);
  return text.includes("kustomize.toolkit.fluxcd.io/v1") && !text.includes(".ssa-lint.y") ? WITHOUT_NAMESPACES : {};
}

export function lintFiles(files, request = {}) {
  return lintIn(createFolder(files), { ...requestFor(files), ...request });
}

export function lintChange(base, change, request = {}) {
  return lintIn(createChange(base, change), { base: "main", ...requestFor(base, change), ...request });
}

export async function findingsIn(files, request = {}) {
  return headlines(await lintFiles(files, request));
}

/** "web: flux" for each unit that a deployer is seen to cover. */
export function deployedUnits(report): string[] {
  return report.units().flatMap(({ unit, applier, deployer }) => (deployer ? `${unit}: ${applier}` : []));
}

/** The text of the line on which a finding starts. */
export function lineOf({ excerpt }): string {
  return excerpt.text.trim();
}
