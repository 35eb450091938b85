import { type Origin, placeOf } from "../manifest/origin.js";
import { environmentOf } from "../source/environments.js";
import type { DeclaredBy } from "../units/apply-settings.js";
import { destinationOf, hasKnownNamespace } from "../units/destination.js";
import { identityOf, type Manifest, titleOf } from "../units/unit.js";
import { code } from "../words.js";

/**
 * Describes a declaration that is a Kubernetes object. `cluster` is how the object names the cluster that it deploys to.
 * Two objects mean the same cluster by one name only if they are themselves applied together.
 */
export function declaredByObject(object: Manifest, cluster: string | undefined): DeclaredBy {
  const { file, sourceRoot, namespace, trace } = object;
  return {
    file,
    title: titleOf(object),
    id: identityOf(object),
    scope: `${sourceRoot} ${namespace}`,
    cluster: cluster === undefined ? undefined : `${destinationOf(object)} ${environmentOf(file) ?? ""} ${cluster}`,
    object: { name: object.name, namespace: hasKnownNamespace(object) ? namespace : undefined },
    origin: () => trace(["kind"]),
  };
}

/**
 * Describes a declaration that is a line of a file, such as a command. `name` tells it from the others in that file,
 * and must not change when lines move.
 */
export function declaredByLine(
  what: string,
  origin: Origin,
  { name, namespace }: { name: string; namespace?: string },
): DeclaredBy {
  const { file } = origin;
  const title = `${what} in ${code(placeOf(origin))}`;
  return { file: file.path, title, id: name, scope: file.path, namespace, origin: () => origin };
}

/** The name of the cluster for a declaration that names none. */
export const OWN_CLUSTER = '""';
