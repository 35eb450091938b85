import { APPLIERS } from "../../appliers/appliers.js";
import { groupOf } from "../../kubernetes/kinds.js";
import { isEncryptedObject } from "../../kubernetes/sops.js";
import { isPlaceholder } from "../../manifest/placeholders.js";
import { type Path, valueAt } from "../../manifest/value.js";
import type { Claim } from "../../rules/claims.js";
import type { Manifest } from "../../units/unit.js";
import { code } from "../../words.js";
import { type Observation, unverified } from "../observation.js";
import type { DynamicClient } from "./dynamic-client.js";

export const HOLDS_PLACEHOLDER = "it holds a placeholder for another tool";

const RBAC = "rbac.authorization.k8s.io";

/** API groups that every supported server offers only in their stable versions, however it is configured. */
const STABLE_GROUP =
  /^(?:|apps|autoscaling|batch|extensions|policy|(?:apiextensions|apiregistration|rbac\.authorization)\.k8s\.io)$/;

/** Returns the result for an object that cannot be sent to the server, or for which the answer would mean nothing. */
export function resultWithoutRequest(manifest: Manifest, objects: DynamicClient): Observation | undefined {
  const { body, apiVersion, kind, groupKind, name, namespace } = manifest;
  if (isEncryptedObject(body)) return unverified(manifest, "it is encrypted with SOPS");
  // Capitals and underscores are valid in the name of a role or a binding.
  const isValidRbacName = groupOf(groupKind) === RBAC && /^[a-z\d][\w:.-]*$/i.test(name);
  if ((looksLikePlaceholder(name) && !isValidRbacName) || looksLikePlaceholder(namespace))
    return unverified(manifest, HOLDS_PLACEHOLDER);
  if (objects.resourceOf(manifest)?.verbs.includes("patch"))
    return objects.canAddress(manifest)
      ? undefined
      : unverified(manifest, "its name or namespace cannot be part of a URL");

  const isStable = STABLE_GROUP.test(groupOf(groupKind)) || groupKind === "Ingress.networking.k8s.io";
  const served = objects.resourceOf(manifest) ? [] : objects.builtInVersionsOf(kind);
  return isStable && served.length > 0 && !isPlaceholder(apiVersion)
    ? unservedVersion(manifest, served)
    : { ...unverified(manifest, `that server has no ${code(`${apiVersion} ${kind}`)}`), lacksDefinition: true };
}

export function unservedVersion(manifest: Manifest, served: readonly string[]): Observation {
  const reason = `no matches for kind "${manifest.kind}" in version "${manifest.apiVersion}"; it is served as ${served.join(", ")}`;
  return { outcome: "rejected", manifest, path: ["apiVersion"], field: ".apiVersion", reason };
}

function looksLikePlaceholder(text: string): boolean {
  return isPlaceholder(text) || /^[A-Z][A-Z\d-]+$/.test(text);
}

/** The live fields that kapp's default rules carry over, beyond those that the server keeps by itself. */
export function rebasedFields({ applySettings, groupKind, body }: Manifest, claims: readonly Claim[]): Path[] {
  if (!APPLIERS[applySettings.applier].hasRebaseRules) return [];
  const binding = groupKind === "PersistentVolumeClaim" ? ["storageClassName", "volumeMode", "volumeName"] : [];
  const isOmitted = (path: Path): boolean => valueAt(body, path) === undefined;
  return [
    ...claims.flatMap(({ spec, path }) => (spec.kapp === "kept" || (spec.kapp && isOmitted(path)) ? [path] : [])),
    ...binding.map((name) => ["spec", name]).filter(isOmitted),
  ];
}
