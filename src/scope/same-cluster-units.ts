// Two deployers may declare one object for one cluster, and a change to one of them shows that only beside the other.
import type { DeployJob } from "../deployers/deploy-job.js";
import type { Survey } from "../deployers/discovery.js";
import { pathSetOf } from "../source/path-set.js";
import { clusterOf } from "../units/destination.js";
import type { Unit } from "../units/unit.js";
import { filesWithSameNames } from "./affected-files.js";

/** What the other deployments to the same clusters make, if they read a namesake of an object in the subjects. */
export async function sameClusterUnitsOf(
  { jobs, tree }: Survey,
  isWanted: (id: string) => boolean,
  subjects: readonly string[],
): Promise<Unit[]> {
  const deployed = jobs.filter((job): job is DeployJob => "specs" in job);
  const clustersOf = ({ specs }: DeployJob): string[] => specs.flatMap(({ declaredBy }) => clusterOf(declaredBy) ?? []);
  const clusters = new Set(deployed.filter(({ id }) => isWanted(id)).flatMap(clustersOf));
  const neighbours = deployed.filter(
    (other) => !isWanted(other.id) && clustersOf(other).some((cluster) => clusters.has(cluster)),
  );
  if (neighbours.length === 0) return [];
  const pathSet = pathSetOf(filesWithSameNames(subjects, tree));
  const rendered = await Promise.all(
    neighbours.filter((other) => other.dependsOn(pathSet)).map(({ render }) => render()),
  );
  return rendered.flatMap(({ units }) => units);
}
