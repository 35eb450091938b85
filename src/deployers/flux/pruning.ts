// What Flux deletes: `deleteObjects` and `finalizerShouldDeleteResources` in kustomize-controller, and
// `ReleaseTargetChanged` and `reconcileDelete` in helm-controller.
import { isPlaceholder } from "../../manifest/placeholders.js";
import { textAt, valueAt } from "../../manifest/value.js";
import type { Tree } from "../../run/context.js";
import { type Manifest, titleOf } from "../../units/unit.js";
import { HELM_PRUNING } from "../helm-pruning.js";
import { type Decision, deletes, leaves, type Pruning, type ReleaseSetting } from "../pruning.js";
import { repositoryIndexOf } from "../repository-index.js";
import { helmReleaseNameOf } from "./chart-options.js";
import { isTakenOverByOperator } from "./instance.js";
import { chartChoiceOf } from "./release-chart.js";

/** Each can be an annotation or a label. */
const PROTECTIONS = [
  ["kustomize.toolkit.fluxcd.io/prune", "disabled"],
  ["kustomize.toolkit.fluxcd.io/reconcile", "disabled"],
  ["kustomize.toolkit.fluxcd.io/ssa", "Ignore"],
] as const;

const ONCE_RESUMED = "It is suspended, so this happens once it is resumed.";

function isSuspended({ body }: Manifest): boolean {
  return valueAt(body, ["spec", "suspend"]) === true;
}

function protectionOf({ body }: Manifest): string | undefined {
  const found = PROTECTIONS.find(([key, value]) =>
    ["annotations", "labels"].some((map) => textAt(body, "metadata", map, key)?.toLowerCase() === value.toLowerCase()),
  );
  return found && `It has \`${found.join(": ")}\`.`;
}

export function kustomizationPruning(kustomization: Manifest | undefined, tree: Tree): Pruning {
  const common = {
    protectionOf: (object: Manifest) =>
      isTakenOverByOperator(object, repositoryIndexOf(tree))
        ? "The Flux Operator manages it now."
        : protectionOf(object),
    adviceToKeep: () => "give it the annotation `kustomize.toolkit.fluxcd.io/prune: disabled`",
  };
  if (!kustomization) {
    const doubt = "Its Kustomization is not in this repository, and keeps it if that has `prune: false`.";
    return { ...common, title: "Flux", onRemoval: deletes("Flux prunes it.", doubt) };
  }
  const title = `Flux's ${titleOf(kustomization)}`;
  const prunes = valueAt(kustomization.body, ["spec", "prune"]);
  const doubt = isPlaceholder(prunes) ? "Its `prune` is a variable that is not known here." : undefined;
  return {
    ...common,
    title,
    onRemoval:
      prunes === true || doubt
        ? deletes(`${title} prunes it.`, doubt ?? (isSuspended(kustomization) ? ONCE_RESUMED : undefined))
        : leaves(`${title} does not prune.`),
    onDeletion: afterDeleting(kustomization, title),
    adviceToKeepAll: "set `deletionPolicy: Orphan` on the Kustomization, or `prune: false` before Flux 2.5",
  };
}

function afterDeleting(kustomization: Manifest, title: string): Decision {
  if (isSuspended(kustomization)) return leaves(`${title} is suspended, so deleting it deletes nothing else.`);
  const policy = textAt(kustomization.body, "spec", "deletionPolicy") ?? "MirrorPrune";
  const cascades =
    policy === "MirrorPrune"
      ? valueAt(kustomization.body, ["spec", "prune"]) === true
      : ["Delete", "WaitForTermination"].includes(policy);
  return cascades
    ? deletes(`${title} is deleted, and takes its objects with it.`)
    : leaves(`${title} is deleted, and leaves its objects behind.`);
}

export function releasePruning(release: Manifest | undefined, tree: Tree): Pruning {
  // helm-controller takes over existing objects by itself.
  const refusesUnowned = valueAt(release?.body, ["spec", "upgrade", "disableTakeOwnership"]) === true;
  const common = { ...HELM_PRUNING, adviceToAdopt: undefined, refusesUnowned };
  if (!release) return common;
  const title = `Flux's ${titleOf(release)}`;
  const runsNoHooks = (action: string): boolean => valueAt(release.body, ["spec", action, "disableHooks"]) === true;
  return {
    ...common,
    title,
    onRemoval: deletes(
      `The upgrade of ${title} deletes what has left the release.`,
      isSuspended(release) ? ONCE_RESUMED : undefined,
    ),
    onDeletion: isSuspended(release)
      ? leaves(`${title} is suspended, so deleting it does not uninstall the release.`)
      : deletes(`${title} is deleted, which uninstalls the release.`),
    hookOf(object) {
      const hook = HELM_PRUNING.hookOf?.(object);
      return (
        hook && {
          ...hook,
          runsOnInstall: hook.runsOnInstall && !runsNoHooks("install"),
          runsOnUpgrade: hook.runsOnUpgrade && !runsNoHooks("upgrade"),
        }
      );
    },
    adviceToKeepAll: "set `suspend: true` on the HelmRelease",
    releaseKey: `${textAt(release.body, "spec", "storageNamespace") ?? release.namespace}/${helmReleaseNameOf(release)}`,
    releaseSettings: releaseSettingsOf(release, tree),
  };
}

function releaseSettingsOf(release: Manifest, tree: Tree): ReleaseSetting[] {
  const { body, namespace } = release;
  const { local, remote } = chartChoiceOf(release, repositoryIndexOf(tree));
  const updatesInPlace = textAt(body, "spec", "upgrade", "chartNameChangeStrategy") === "InPlaceUpdate";
  const namespaceIn = (title: string, key: string): ReleaseSetting => ({
    title,
    value: textAt(body, "spec", key) ?? namespace,
    path: ["spec", key],
  });
  return [
    namespaceIn("target namespace", "targetNamespace"),
    namespaceIn("storage namespace", "storageNamespace"),
    {
      title: "release name",
      value: helmReleaseNameOf(release),
      path: ["spec", textAt(body, "spec", "releaseName") ? "releaseName" : "targetNamespace"],
    },
    {
      title: "chart's name",
      value: updatesInPlace ? undefined : (local?.name ?? remote?.name.split("/").at(-1)),
      path: valueAt(body, ["spec", "chartRef"]) ? ["spec", "chartRef"] : ["spec", "chart", "spec", "chart"],
    },
  ];
}
