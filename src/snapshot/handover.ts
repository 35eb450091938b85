// Whether it is safe to drop a count depends on who owns it, which only a snapshot shows.
import type { Verdict } from "../check/problem.js";
import { isServerSide } from "../kubernetes/appliers.js";
import { spell } from "../kubernetes/field-path.js";
import { isDeployTool } from "../kubernetes/managed-fields.js";
import { valueAt } from "../manifest/value.js";
import { code } from "../words.js";
import { keepersOf } from "./left-behind.js";
import type { Situation } from "./standing.js";

export function afterHandover(verdict: Verdict, situation: Situation): Verdict[] {
  const { problem } = verdict;
  const { manifest, before, record } = situation;
  const { applier } = manifest.deployer;
  const { path = [], removal, rule } = problem;
  const isHandover = rule.id === "replicas-handover";
  if (!(isHandover || removal?.firstStep) || !isServerSide(applier)) return [verdict];
  const live = record.owners.flatMap(({ fields }) => fields).find(({ field }) => spell(field) === spell(path))?.mark;
  const keepers = keepersOf(path, situation);
  if (keepers.length === 0 && isHandover && live !== undefined) {
    const message = `${problem.message} In the snapshot, no other manager would keep it.`;
    return [{ ...verdict, problem: { ...problem, message, evidence: "snapshot" } }];
  }
  // Flux and Argo CD take a count that differs back within minutes. An autoscaler then writes again; a person does not.
  const isTakenBack =
    ["flux", "argocd-ssa"].includes(applier) && live !== valueAt((isHandover ? before : manifest)?.body, path);
  const keeper = keepers.find(({ name }) => !isTakenBack || !isDeployTool(name));
  if (!keeper) return [verdict];
  const help = `Delete ${code(String(path.at(-1)))}. That is safe, as the snapshot shows that ${code(keeper.name)} owns the count already.`;
  return isHandover ? [] : [{ ...verdict, problem: { ...problem, help, removal: { isSafe: true } } }];
}
