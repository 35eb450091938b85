// Two deployers may declare one object for one cluster, and a change to one of them shows that only beside the other.
import type { Deployment } from "../deployers/deploy-job.js";
import type { Survey } from "../deployers/discovery.js";
import { interestIn } from "../source/path-set.js";
import { clusterOf } from "../units/destination.js";
import type { Unit } from "../units/unit.js";
import { filesOfNamesakes } from "./affected-files.js";

/** What the other deployments to the same clusters make, if they read a namesake of an object in the subjects. */
export async function rivalsOf(
  { recipes, context }: Survey,
  isWanted: (id: string) => boolean,
  subjects: readonly string[],
): Promise<Unit[]> {
  const deployments = recipes.filter((recipe): recipe is Deployment => "plans" in recipe);
  const clustersOf = ({ plans }: Deployment): string[] =>
    plans.flatMap(({ declaredBy }) => clusterOf(declaredBy) ?? []);
  const clusters = new Set(deployments.filter(({ id }) => isWanted(id)).flatMap(clustersOf));
  const neighbours = deployments.filter(
    (other) => !isWanted(other.id) && clustersOf(other).some((cluster) => clusters.has(cluster)),
  );
  if (neighbours.length === 0) return [];
  const interest = interestIn(filesOfNamesakes(subjects, context));
  const cooked = await Promise.all(neighbours.filter((other) => other.dependsOn(interest)).map(({ cook }) => cook()));
  return cooked.flatMap(({ units }) => units);
}
