import { lintIn } from "./cli.js";
import { autoscaler, deployment } from "./manifests.js";
import { CHART, object } from "./objects.js";
import { createChange } from "./repo.js";
import { toolPath } from "./tools.js";

export const TEMPLATE = "chart/templates/web.yaml";

export const helm3 = (): string => toolPath("helm3");

export function blocksIn(help: string, language: string): string[] {
  return Array.from(help.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "gs")), (match) => match[1]);
}

export const commandsIn = (help: string): string => blocksIn(help, "sh").join("");

/** The write that a HorizontalPodAutoscaler makes. */
export function scaleTo(count: number, workload: string, namespace: string): string {
  return `kubectl patch ${workload} -n ${namespace} --subresource=scale --field-manager=kube-controller-manager --type=merge -p '{"spec":{"replicas":${count}}}'`;
}

/** A Deployment that is named after its release. `line` stands where `replicas` does. */
export function template(line = ""): string {
  return deployment()
    .replace("metadata: {name: web}", "metadata:\n  name: {{ .Release.Name }}-web")
    .replace("spec:\n", () => `spec:\n  ${line.trim()}\n`)
    .replace("web:1", "web:{{ .Values.tag }}");
}

export function chart(line: string, folder = "chart"): Record<string, string> {
  return {
    [`${folder}/Chart.yaml`]: CHART,
    [`${folder}/values.yaml`]: "tag: 1\n",
    [`${folder}/templates/web.yaml`]: template(line),
    [`${folder}/templates/hpa.yaml`]: autoscaler({ target: { name: "{{ .Release.Name }}-web" } }),
  };
}

export function helmRelease(namespace: string, { version = "v2", more = "" } = {}): string {
  return object(
    `helm.toolkit.fluxcd.io/${version} HelmRelease`,
    `{name: demo, namespace: ${namespace}}`,
    "spec:",
    "  chart: {spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}}}",
    `  ${more}`,
  );
}

export async function findingsOfChange(base, change, request = {}) {
  return (await lintIn(createChange(base, change), { base: "main", ...request })).findings;
}
