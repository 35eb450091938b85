import { createHash } from "node:crypto";
import { lazy } from "../../collections.js";
import type { Detected } from "../../deployers/deployer.js";
import type { Manifest } from "../../manifest/unit.js";
import type { Value } from "../../manifest/value.js";
import { code } from "../../words.js";
import { withUsers } from "../kustomize/recipe.js";
import { unitOf } from "../output.js";
import { type Obstacle, obstacleFrom, type Recipe, type RenderContext } from "../rendering.js";
import type { Source } from "./sources.js";

/** What one deployer object makes of this repository. */
export interface Deployment extends Recipe {
  readonly declaredBy: Manifest;
  readonly detected: Detected;
  readonly sources: readonly Source[];
}

export interface Discovery {
  readonly deployments: readonly Deployment[];
  readonly obstacles: readonly Obstacle[];
}

export interface Plan {
  readonly declaredBy: Manifest;
  readonly detected: Detected;
  readonly namespace: string;
  readonly sources: readonly Source[];
  /** All in the deployer's spec that bears on the result. Deployers that agree in it make one unit. */
  readonly settings: Value;
  /** Other files that the result depends on. */
  readonly inputs?: readonly string[];
}

export function deploymentOf(
  { declaredBy, detected, namespace, sources, settings, inputs = [] }: Plan,
  context: RenderContext,
): Deployment {
  const home = sources[0]?.folder ?? declaredBy.file;
  const id = `${home} #${createHash("sha256").update(JSON.stringify(settings)).digest("hex").slice(0, 12)}`;
  const label = code(home);
  return {
    id,
    declaredBy,
    detected,
    sources,
    dependsOn: (interest) =>
      [declaredBy.file, ...inputs].some(interest.hasFile) || sources.some((source) => source.dependsOn(interest)),
    cook: lazy(async () => {
      const parts = await Promise.all(
        sources.map((source) =>
          source.inflate().catch((error: unknown) => ({
            outputs: undefined,
            obstacles: [
              obstacleFrom(error, source.layer?.declaration.trace([]) ?? declaredBy.trace(["kind"]), {
                id: home,
                label,
              }),
            ],
          })),
        ),
      );
      const obstacles = parts.flatMap((part) => part.obstacles);
      if (parts.every(({ outputs }) => !outputs)) return { units: [], obstacles };
      const type = sources.some(({ layer }) => layer)
        ? "kustomize"
        : sources.some(({ isChart }) => isChart)
          ? "helm"
          : "stream";
      const deployer = context.deployerAt(home, detected);
      return {
        units: [
          unitOf(
            { id, label, type, namespace },
            home,
            withUsers(
              parts.flatMap(({ outputs }) => outputs ?? []),
              context.usersOf,
            ),
            deployer,
          ),
        ],
        obstacles,
      };
    }),
  };
}

export function unresolved(
  declaration: Pick<Manifest, "trace">,
  path: readonly (string | number)[],
  reason: string,
): Obstacle {
  return { type: "unresolved", origin: declaration.trace(path), reason };
}
