import { createHash } from "node:crypto";
import { lazy } from "../collections.js";
import type { Declaration } from "../manifest/traced-value.js";
import { type Path, textAt } from "../manifest/value.js";
import { combine, type Recipe, type Rendering } from "../render/job.js";
import { kustomizeCook } from "../render/kustomize/job.js";
import type { Source } from "../render/manifest-source.js";
import { type Output, unitOf, withUsers } from "../render/rendered-document.js";
import type { RenderContext } from "../run/context.js";
import type { Deployer, Detected } from "../units/apply-settings.js";
import { type Obstacle, obstacleFrom } from "../units/not-checked.js";
import type { Manifest } from "../units/unit.js";
import { code } from "../words.js";

export interface Plan {
  readonly declaredBy: Manifest;
  /** Its own name, which differs from the deployer's for an ApplicationSet's Application. */
  readonly name: string;
  readonly detected: Detected;
  readonly namespace: string;
  readonly sources: readonly Source[];
  /** All in the deployer's spec that bears on the result. Deployers that agree in it make one unit. */
  readonly settings: unknown;
  /** Other files that the result depends on. */
  readonly inputs?: readonly string[];
}

/** What one deployer, or several that agree, make of this repository. */
export interface Deployment extends Recipe, Pick<Plan, "detected" | "sources"> {
  readonly plans: readonly [Plan, ...Plan[]];
}

export interface Discovery {
  readonly deployments: readonly Deployment[];
  /** The folders that were asked for, whether or not they exist. */
  readonly paths: readonly string[];
  readonly obstacles: () => readonly Obstacle[];
}

export function deploymentOf(plan: Plan, context: RenderContext, twins: readonly Plan[] = []): Deployment {
  const { declaredBy, detected, namespace, sources, settings } = plan;
  const plans = [plan, ...twins] as const;
  const home = sources[0]?.folder ?? declaredBy.file;
  const summary = JSON.stringify([settings, namespace, sources.map(({ release }) => release)]);
  const id = `${home} #${createHash("sha256").update(summary).digest("hex").slice(0, 12)}`;
  const files = plans.flatMap((each) => [each.declaredBy.file, ...(each.inputs ?? [])]);
  const keys = plans.map((each) => `${each.declaredBy.home} ${each.declaredBy.namespace} ${each.name}`);
  return {
    id,
    plans,
    detected,
    sources,
    dependsOn: (interest) => files.some(interest.hasFile) || sources.some((source) => source.dependsOn(interest)),
    cook: lazy(() => cook(plan, { id, home }, { ...context.deployerAt(home, detected), keys }, context)),
  };
}

async function cook(
  { declaredBy, namespace, sources }: Plan,
  { id, home }: { id: string; home: string },
  deployer: Deployer,
  context: RenderContext,
): Promise<Rendering> {
  const label = code(home);
  const parts = await Promise.all(
    sources.map(async (source): Promise<Rendering & { outputs?: readonly Output[] }> => {
      try {
        return { units: [], ...(await source.inflate()) };
      } catch (error) {
        const obstacle = obstacleFrom(error, declaredBy.trace(["kind"]), { id: home, label });
        // What a kustomization that fails builds on can still be checked.
        if (source.layer) return kustomizeCook({ ...context, deployerAt: () => deployer })(source.layer);
        return { units: [], obstacles: [obstacle] };
      }
    }),
  );
  if (parts.every(({ outputs }) => !outputs)) return combine(parts);
  const type = sources.some(({ layer }) => layer)
    ? "kustomize"
    : sources.some(({ release }) => release)
      ? "helm"
      : "stream";
  const outputs = withUsers(
    withoutOverridden(
      parts.map((part) => part.outputs ?? []),
      namespace,
    ),
    context.usersOf,
  );
  return combine([
    { units: [unitOf({ id, label, type, namespace }, home, outputs, deployer)], obstacles: [] },
    ...parts,
  ]);
}

/** Of an object that several sources hold, Argo CD deploys the last. */
function withoutOverridden(bySource: readonly (readonly Output[])[], namespace: string): Output[] {
  if (bySource.length < 2) return bySource.flat();
  const keyOf = ({ document }: Output): string =>
    JSON.stringify(
      document
        .objects()
        .map(({ body }) => [
          body.kind,
          textAt(body, "metadata", "name"),
          textAt(body, "metadata", "namespace") ?? namespace,
        ]),
    );
  const lastSource = new Map(bySource.flatMap((outputs, index) => outputs.map((output) => [keyOf(output), index])));
  return bySource.flatMap((outputs, index) => outputs.filter((output) => lastSource.get(keyOf(output)) === index));
}

/** A deployer's path that leads nowhere. */
export function unresolved({ trace }: Pick<Declaration, "trace">, at: Path, folder: string): Obstacle {
  return { type: "unresolved", origin: trace(at), reason: `the path ${code(folder)} is not in this repository` };
}
