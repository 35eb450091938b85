// What the Flux Operator deletes: `apply` and `uninstall` in its internal/controller/resourceset_controller.go.
import { textAt } from "../../../manifest/value.js";
import { type Manifest, titleOf } from "../../../units/unit.js";
import { deletes, leaves, type Pruning } from "../../pruning.js";
import { operatorAnnotationOf } from "./build.js";

const PRUNE = "fluxcd.controlplane.io/prune";

export function resourceSetPruning(set: Manifest | undefined): Pruning {
  const title = set ? `Flux's ${titleOf(set)}` : "The Flux Operator";
  const isSuspended = set && operatorAnnotationOf(set.body, "reconcile")?.toLowerCase() === "disabled";
  return {
    title,
    onRemoval: deletes(
      `${title} prunes it.`,
      isSuspended ? "It is suspended, so this happens once it is resumed." : undefined,
    ),
    onDeletion: isSuspended
      ? leaves(`${title} is suspended, so deleting it deletes nothing else.`)
      : deletes(`${title} is deleted, and takes its objects with it.`),
    protectionOf: ({ body }) =>
      ["annotations", "labels"].some((map) => textAt(body, "metadata", map, PRUNE)?.toLowerCase() === "disabled")
        ? `It has \`${PRUNE}: disabled\`.`
        : undefined,
    adviceToKeep: () => `give it the annotation \`${PRUNE}: disabled\``,
    adviceToKeepAll: "give the ResourceSet the annotation `fluxcd.controlplane.io/reconcile: disabled`",
  };
}
