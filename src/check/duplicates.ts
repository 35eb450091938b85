import { posix } from "node:path";
import { compareText, groupBy, memoize } from "../collections.js";
import { meaningOf } from "../kubernetes/meaning.js";
import { identityOf, type Manifest, type Unit } from "../manifest/unit.js";
import { isSameValue, textAt, valueAt, without } from "../manifest/value.js";
import { environmentOf } from "../source/environments.js";
import type { ObjectCheck } from "./context.js";
import { pointerTo, problemAt } from "./problem.js";

/** Objects with the same answer are applied to one cluster. Copies in different folders are different environments. */
function destinationOf({ unit, home, deployer: { declaredBy } }: Manifest): string {
  if (!declaredBy || declaredBy.kind === "ApplicationSet")
    return unit.type === "plain" ? `${posix.dirname(home)} ${environmentOf(home) ?? ""}` : unit.id;
  const { body } = declaredBy;
  const cluster =
    textAt(body, "spec", "destination", "server") ??
    textAt(body, "spec", "destination", "name") ??
    JSON.stringify(valueAt(body, ["spec", "kubeConfig"]) ?? "");
  // Deployers that were themselves applied together run in one cluster.
  return `${destinationOf(declaredBy)} ${environmentOf(declaredBy.file) ?? ""} ${cluster}`;
}

/** Finds the declarations of an object that would overwrite each other. */
export function twinsIn(units: readonly Unit[]): (manifest: Manifest) => readonly Manifest[] {
  const deployed = memoize((kind: string) =>
    groupBy(
      units.flatMap((unit) => unit.ofKind(kind)),
      identityOf,
    ),
  );
  const byDestination = memoize((copies: readonly Manifest[]) => groupBy(copies, destinationOf));
  return (manifest) => {
    const copies = deployed(manifest.kind).get(identityOf(manifest)) ?? [];
    return copies.length > 1 ? (byDestination(copies).get(destinationOf(manifest)) ?? []) : [];
  };
}

export const checkDuplicates: ObjectCheck = (manifest, { rules, twinsOf }) => {
  if (manifest.deployer.applier === "create") return [];
  const contentOf = ({ body }: Manifest): ReturnType<typeof meaningOf> =>
    meaningOf(without(without(body, ["metadata", "namespace"]), ["apiVersion"]), []);
  const twins = twinsOf(manifest).toSorted((a, b) => compareText(a.file, b.file));
  // The finding goes on the later one, unless the run is not about that one.
  const other = twins.find(
    (twin, index) =>
      (index < twins.indexOf(manifest) || !twin.isSubject) &&
      twin.deployer.applier !== "create" &&
      twin !== manifest &&
      !isSameValue(contentOf(twin), contentOf(manifest)),
  );
  return other
    ? [
        problemAt(rules.get("object-declared-twice"), manifest, [], {
          related: [pointerTo(other, ["kind"], "The other declaration is here.")],
        }),
      ]
    : [];
};
