// Objects that the old deployer may delete before the new one has them. All that takes one route is one finding.
import { groupBy } from "../../collections.js";
import { mayHoldData } from "../../units/stored-data.js";
import type { Changes } from "../changes.js";
import { keyOfCluster } from "../clusters.js";
import { nameOf } from "../inventory.js";
import { rootCauseOf, type Step } from "../step.js";
import { type Harm, namesOf } from "./harm.js";

export function harmOfMoves(steps: readonly Step[], all: Changes): Harm[] {
  const takesObjectsAlong = ({ object, inventory }: Step): boolean =>
    all.declaredBy(object, inventory).some(({ pruning }) => pruning.onDeletion?.deletes);
  const byRoute = groupBy(
    steps.filter(({ action, mayDelete }) => action === "move" && mayDelete),
    ({ inventory, successor }) => [inventory.id, keyOfCluster(inventory.cluster), successor?.inventory.id].join("\n"),
  );
  return [...byRoute.values()].flatMap((group): Harm[] => {
    const ranked = group.toSorted((a, b) => Number(mayHoldData(b.object)) - Number(mayHoldData(a.object)));
    const [first = group[0]] = ranked;
    const { inventory: from, successor, cause } = first;
    if (!successor) return [];
    const words = {
      objects: namesOf(ranked),
      isOne: group.length === 1,
      from: nameOf(from),
      to: nameOf(successor.inventory),
      holdsData: mayHoldData(first.object),
      deployers: namesOf(group.filter(takesObjectsAlong)),
      keep: from.pruning.adviceToKeep?.(first.object) ?? "",
      keepAll: from.generatedBy?.adviceToKeepAll ?? from.pruning.adviceToKeepAll ?? "",
      adopt: successor.inventory.pruning.adviceToAdopt ?? "",
    };
    const says = cause ? "deployerDeleted" : "default";
    return [{ rule: "changes-hands", says, step: rootCauseOf(first), words, doubt: first.doubt }];
  });
}
