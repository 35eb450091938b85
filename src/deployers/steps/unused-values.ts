// A values file for an environment that no step deploys shows that something else installs the chart too.
import { posix } from "node:path";
import type { Chart } from "../../render/helm/chart.js";
import type { Tree } from "../../run/context.js";
import type { DeployStep } from "./step.js";

const DEPLOYED_ENVIRONMENT =
  /^(?=.*values).*(?<![a-z])(?:prod|production|prd|live|stage|staging|stg|uat|qa)(?![a-z]).*\.ya?ml$/i;

export function valuesFilesOf(steps: readonly DeployStep[]): Set<string> {
  return new Set(
    steps
      .flatMap(({ targets }) => targets)
      .flatMap((target) => (target.type === "chart" ? target.values : []))
      .flatMap((source) => ("path" in source ? (source.path ?? []) : [])),
  );
}

export function hasUnusedValues({ folder }: Chart, used: ReadonlySet<string>, { revision, reads }: Tree): boolean {
  return [...revision.filesIn(folder).keys()]
    .filter((name) => DEPLOYED_ENVIRONMENT.test(name) && !/^(?:templates|charts)\//.test(name))
    .map((name) => posix.join(folder, name))
    .some((path) => reads(path) && !used.has(path));
}
