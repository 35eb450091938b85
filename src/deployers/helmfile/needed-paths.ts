// The files and charts that helmfile fails without, so that a change which removes one is reported.
import { type Origin, originAt } from "../../manifest/origin.js";
import type { DeployerPath } from "../../units/deployer-path.js";
import type { RenderError } from "../../units/not-checked.js";
import type { Deployment } from "./deployments.js";
import type { Helmfile } from "./helmfiles.js";
import { pathFrom } from "./inputs.js";
import { settingIn } from "./layers.js";
import { MissingFile } from "./unknown.js";

export function pathsOfDeployment({ release, inputs, outcome }: Deployment): DeployerPath[] {
  const chart = pathFrom(release.scope.folder, release.chart);
  const exists = chart !== undefined && inputs.tree.revision.hasFolder(chart);
  const isNeeded = chart !== undefined && (exists || outcome.type === "unresolved");
  const origin = (): Origin => settingIn(release.layers, "chart")?.trace([]) ?? release.origin();
  return [
    ...inputs.paths.map((path) => needed("path", path, true, release.origin)),
    ...(isNeeded ? [needed("chart", chart, exists, origin)] : []),
    ...(outcome.type === "unresolved" ? missingIn(outcome.error) : []),
  ];
}

export function pathsOfFailure({ file, inputs }: Helmfile, error: RenderError): DeployerPath[] {
  return [...inputs.paths.map((path) => needed("path", path, true, () => originAt(file, 0))), ...missingIn(error)];
}

function missingIn(error: RenderError): DeployerPath[] {
  return error instanceof MissingFile ? [needed("path", error.path, false, () => error.origin)] : [];
}

function needed(type: DeployerPath["type"], path: string, exists: boolean, origin: () => Origin): DeployerPath {
  const doubt = "The deploy fails, unless a hook or an earlier step writes it.";
  // A path that never existed may well be generated, so each is paired with the base's by the path alone.
  return { type, path, exists, deployer: `helmfile ${path}`, title: "helmfile", source: "", doubt, origin };
}
