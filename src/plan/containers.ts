// A Namespace takes its objects along and a CRD its resources, whoever deploys them and however they are protected.
import { CRD, definedKindOf, kindOf } from "../kubernetes/kinds.js";
import { filesThatMayDependOn } from "../scope/dependents.js";
import { pathSetOf } from "../source/path-set.js";
import { hasKnownNamespace } from "../units/destination.js";
import { NAMESPACE } from "../units/stored-data.js";
import { identityOf, type Manifest } from "../units/unit.js";
import type { Changes } from "./changes.js";
import { type Contents, type Deployed, type Inventory, objectsIn } from "./inventory.js";

/** The objects of the base that go when `container` is deleted from the cluster of `from`. Most kinds contain none. */
export async function containedIn(container: Manifest, from: Inventory, all: Changes): Promise<Deployed[]> {
  if (container.groupKind !== NAMESPACE && container.groupKind !== CRD) return [];
  const files = pathSetOf(filesThatMayDependOn(container, all.trees.base));
  const mayHoldSome = (other: Inventory): boolean =>
    from.type === "declared"
      ? other.type === "declared" &&
        all.mayBeSameCluster(from.cluster, other.cluster) &&
        (other.isSelected || other.dependsOn(files))
      : other === from;
  const inventories = all.pairs.flatMap(({ base }) => (base && mayHoldSome(base) ? base : []));
  const found = await Promise.all(
    inventories.map(async (inventory) =>
      membersIn(await inventory.contents(), container, all).map((object) => ({ object, inventory })),
    ),
  );
  return found.flat();
}

function membersIn(contents: Contents | undefined, container: Manifest, { identify }: Changes): Manifest[] {
  if (container.groupKind === CRD) {
    const groupKind = definedKindOf(container.body) ?? "";
    return contents?.index.ofKind(kindOf(groupKind)).filter((object) => object.groupKind === groupKind) ?? [];
  }
  const isNamespaced = (object: Manifest): boolean => identify(object) === identityOf(object);
  return objectsIn(contents?.documents).filter(
    (object) => object.namespace === container.name && hasKnownNamespace(object) && isNamespaced(object),
  );
}
