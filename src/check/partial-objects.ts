// Recognizes documents that are not meant to be a whole object of a cluster, so that nothing is missed in them.
import { groupOf, isCustomKind } from "../kubernetes/kinds.js";
import { Schema } from "../kubernetes/schema.js";
import { containersOf } from "../kubernetes/workloads.js";
import { isPlaceholder } from "../manifest/placeholders.js";
import { childrenOf, listAt, mappingAt, textAt, valueAt } from "../manifest/value.js";
import type { Manifest } from "../units/unit.js";

/** The API groups of files that look like objects, but that a tool reads and no API server gets. */
const TOOL_GROUPS =
  /(?:^|\.)(?:config\.k8s\.io|config\.kubernetes\.io|(?:kubeadm|kops|audit|apiserver)\.k8s\.io|kind\.x-k8s\.io|backstage\.io|eksctl\.io|k3d\.io|kpt\.dev|(?:cli|chainsaw)\.kyverno\.io|kuttl\.dev|meta\.pkg\.crossplane\.io|score\.dev|grizzly\.grafana\.com|ctlptl\.dev|(?:kapp|kbld|vendir)\.k14s\.io|kots\.io|deploy\.cloud\.google\.com)$/;

/** The paths of patches, and of what a test expects to find, as with KUTTL and Chainsaw. */
const NEVER_APPLIED = /(?:^|[^a-z])(?:patch(?:es)?|asserts?|expected)[^a-z]/i;

/** Whether a kind with no schema at hand is one that a cluster serves, so that its metadata is Kubernetes' own. */
export function hasObjectMetadata({ groupKind, body }: Manifest): boolean {
  if (!isCustomKind(groupKind) || isPlaceholder(groupKind) || TOOL_GROUPS.test(groupOf(groupKind))) return false;
  // Other tools add fields such as `description` or `region`.
  const schema = Schema.ofType("meta.v1.ObjectMeta");
  return Object.keys(mappingAt(body, "metadata")).every((key) => schema?.child(key));
}

/** Whether it is the input of a later step, which may still set or replace any of its values. */
export function isInputOfLaterStep({ unit, file, body, applySettings }: Manifest): boolean {
  if (unit.isUnbuilt || body.sops !== undefined) return true;
  if (textAt(body, "metadata", "annotations", "config.kubernetes.io/local-config") === "true") return true;
  return unit.type === "plain" && !applySettings.declaredBy && NEVER_APPLIED.test(file);
}

/** Whether the repository asks for patches that could not be applied to it here. */
export function awaitsPatches({ unit, lacksPatches = false }: Manifest): boolean {
  return lacksPatches || unit.isUnbuilt === true || unit.overlays === "unbuilt";
}

/** A base often leaves fields to its overlays. It seldom has a bad value for them to replace. */
export function doubtAboutOverlays(manifest: Manifest, needsWholeObject = false): string | undefined {
  if (awaitsPatches(manifest)) return "That does not happen if a patch that could not be applied here corrects it.";
  return manifest.unit.overlays && needsWholeObject ? "That does not happen if an overlay corrects it." : undefined;
}

/** Whether it plainly sets only some of an object's fields, as a server-side apply or a base can. */
export function isPartial(manifest: Manifest): boolean {
  const { body } = manifest;
  const annotation = (key: string): string => textAt(body, "metadata", "annotations", key) ?? "";
  return (
    awaitsPatches(manifest) ||
    manifest.applySettings.patchedKinds?.includes(manifest.kind) === true ||
    annotation("kustomize.toolkit.fluxcd.io/ssa").toLowerCase() === "merge" ||
    /^(?=.*ServerSideApply=true).*Validate=false/.test(annotation("argocd.argoproj.io/sync-options")) ||
    Object.keys(body).every((key) => ["apiVersion", "kind", "metadata", "status"].includes(key)) ||
    lacksEssentials(manifest)
  );
}

/** One missing part is a mistake. Without two of those that every such object has, it was never meant to be whole. */
function lacksEssentials({ body, kind }: Manifest): boolean {
  // Whoever means to set nothing in `spec` leaves it out.
  if (body.spec !== undefined && childrenOf(body.spec).length === 0) return false;
  const lacks = (...path: string[]): boolean => valueAt(body, ["spec", ...path]) === undefined;
  const containers = containersOf(body);
  const lacksImage = containers.length === 0 || containers.some((each) => valueAt(each, ["image"]) === undefined);
  switch (kind) {
    case "Deployment":
    case "StatefulSet":
    case "DaemonSet":
    case "ReplicaSet":
      return lacks("selector") && (lacksImage || lacks("template", "metadata", "labels"));
    case "Job":
      return lacksImage && lacks("template", "spec", "restartPolicy");
    case "CronJob":
      return (
        lacks("jobTemplate") ||
        (lacks("schedule") && (lacksImage || lacks("jobTemplate", "spec", "template", "spec", "restartPolicy")))
      );
    case "Service":
      return lacks("ports") && lacks("selector");
    case "HorizontalPodAutoscaler":
      return lacks("scaleTargetRef") && (lacks("maxReplicas") || lacks("metrics"));
    case "PersistentVolumeClaim":
      return lacks("accessModes") && lacks("resources");
    case "PersistentVolume":
      return lacks("accessModes") && lacks("capacity");
    case "APIService":
      return lacks("group") && lacks("version");
    case "MutatingWebhookConfiguration":
    case "ValidatingWebhookConfiguration":
      return listAt(body, "webhooks").every((webhook) =>
        [["sideEffects"], ["clientConfig", "service", "name"], ["clientConfig", "url"]].every(
          (path) => !valueAt(webhook, path),
        ),
      );
    case "CustomResourceDefinition":
      return lacks("group") && lacks("names");
    default:
      return false;
  }
}
