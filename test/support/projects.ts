import type { Files } from "./repo.js";

export type Project = "unit" | "render";

const CHART_OR_KUSTOMIZATION = /(^|\/)(Chart\.yaml|kustomization\.ya?ml|Kustomization)$/;

/** The project that can lint these files: a chart or a kustomization needs the programs of "render". */
export function projectFor(files: Files): Project {
  return Object.keys(files).some((name) => CHART_OR_KUSTOMIZATION.test(name)) ? "render" : "unit";
}
