// Fixtures for the deployers that files declare.
import { stringify } from "yaml";
import { lintFiles, SCALED } from "./deployers.js";

/** Plain files, a base with two overlays, and a chart whose autoscaler is off by default. */
export const MANIFESTS = {
  "k8s/web.yaml": SCALED,
  "app/base/kustomization.yaml": "resources: [web.yaml]",
  "app/base/web.yaml": SCALED,
  "app/staging/kustomization.yaml": "resources: [../base]",
  "app/prod/kustomization.yaml": "resources: [../base]",
};

export function workflow(job: object, rest: object = {}) {
  return { ".github/workflows/ship.yml": stringify({ on: "push", ...rest, jobs: { ship: job } }, { lineWidth: 0 }) };
}

export function running(...steps: (string | object)[]) {
  return workflow({ steps: steps.map((step) => (typeof step === "string" ? { run: step } : step)) });
}

/** "k8s: kubectl-client" for each way in which a file of the repository says that something is applied. */
export async function appliersIn(files, request = {}) {
  const units = (await lintFiles(files, request)).units();
  return [...new Set(units.flatMap(({ unit, applier, deployer }) => (deployer ? `${unit}: ${applier}` : [])))].sort();
}

/** "deploy.sh:2 partial" for each file that has a gap. */
export function gapsOf({ coverage }) {
  return coverage
    .filter(({ status }) => status === "partial" || status === "unchecked")
    .map(({ file, lines, status }) => `${[file, ...(lines ?? []).map(([first]) => first)].join(":")} ${status}`);
}
