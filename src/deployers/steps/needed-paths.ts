// The paths that a step fails without, so that a change which removes one is reported.
import { isKnown } from "../../shell/words.js";
import type { Revision } from "../../source/revision.js";
import type { DeployerPath } from "../../units/deployer-path.js";
import { pathsMatching } from "./files.js";
import type { DeployStep, Target } from "./step.js";

const MAY_BE_WRITTEN = "The deploy fails, unless an earlier step writes it.";

export function pathsNeededBy({ targets, title, origin }: DeployStep, revision: Revision): DeployerPath[] {
  return targets
    .flatMap(pathsOf)
    .filter(({ path }) => isKnown(path))
    .map(({ type, path }) => ({
      type,
      path,
      exists: pathsMatching(path, revision).length > 0,
      // A step has no name, so it is paired with the base's by the path alone.
      deployer: `${origin.file.path} ${path}`,
      title,
      source: "",
      doubt: MAY_BE_WRITTEN,
      origin: () => origin,
    }));
}

function pathsOf(target: Target): Pick<DeployerPath, "type" | "path">[] {
  if (target.type === "unknown") return [];
  if (target.type !== "chart") return [{ type: "path", path: target.path }];
  return target.values.flatMap((each) => (each.type === "file" ? { type: "values file", path: each.path } : []));
}
