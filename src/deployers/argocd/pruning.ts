// What Argo CD deletes: `pruneObject` in its sync context, `autoSync` and `shouldBeDeleted` in its application
// controller, and `deleteInCluster` in its ApplicationSet controller.
import { CRD } from "../../kubernetes/kinds.js";
import { listAt, textAt, valueAt } from "../../manifest/value.js";
import { type Manifest, titleOf } from "../../units/unit.js";
import { helmHookOf, isKeptByHelm, listInAnnotation } from "../helm-pruning.js";
import { type Decision, deletes, type Hook, leaves, type Pruning } from "../pruning.js";

export const RESOURCES_FINALIZER = "resources-finalizer.argocd.argoproj.io";

export function applicationPruning(application: Manifest | undefined): Pruning {
  if (!application) {
    const onRemoval = leaves("Argo CD deletes it only if its Application prunes, which is off by default.");
    return { title: "Argo CD", onRemoval, hookOf };
  }
  const title = `Argo CD's ${titleOf(application)}`;
  const policy = valueAt(application.body, ["spec", "syncPolicy"]);
  const isSet = (key: string, value: boolean): boolean => valueAt(policy, ["automated", key]) === value;
  const prunes = isSet("prune", true) && !isSet("enabled", false);
  const optionsOf = (object: Manifest): unknown[] => [
    ...listInAnnotation(object, "argocd.argoproj.io/sync-options"),
    ...listAt(policy, "syncOptions"),
  ];
  return {
    title,
    onRemoval: prunes ? deletes(`${title} prunes it.`) : leaves(`${title} does not prune by itself.`),
    whenEmpty:
      prunes && !isSet("allowEmpty", true)
        ? leaves(`${title} skips a sync that would prune all its objects.`)
        : undefined,
    prunesFirst: !listAt(policy, "syncOptions").includes("PruneLast=true"),
    onDeletion: afterDeleting(application, title),
    protectionOf(object, event) {
      const name = event === "removal" ? "Prune" : "Delete";
      if (optionsOf(object).includes(`${name}=false`)) return `It has the sync option \`${name}=false\`.`;
      if (optionsOf(object).includes(`${name}=confirm`)) return "Argo CD deletes it only once a person confirms that.";
      if (event === "removal") return undefined;
      if (object.groupKind === CRD) return "Deleting an Application spares its CRDs.";
      return isKeptByHelm(object) ? "It has `helm.sh/resource-policy: keep`." : undefined;
    },
    hookOf,
    adviceToKeep: () => "give it the annotation `argocd.argoproj.io/sync-options: Prune=false,Delete=false`",
    adviceToKeepAll: `take the finalizer \`${RESOURCES_FINALIZER}\` off the Application`,
  };
}

function afterDeleting({ body }: Manifest, title: string): Decision {
  const cascades = listAt(body, "metadata", "finalizers").some(
    (finalizer) => textAt(finalizer)?.split("/")[0] === RESOURCES_FINALIZER,
  );
  return cascades
    ? deletes(`${title} is deleted, and its finalizer deletes its objects.`)
    : leaves(`${title} is deleted, and has no finalizer that deletes its objects.`);
}

/** Argo CD cannot tell an install from an upgrade, so it runs Helm's hooks for either in every sync. */
function hookOf(object: Manifest): Hook | undefined {
  const phases = listInAnnotation(object, "argocd.argoproj.io/hook");
  const helmHook = phases.length === 0 ? helmHookOf(object) : undefined;
  if (phases.length === 0 && !helmHook) return undefined;
  const runs = helmHook
    ? helmHook.runsOnInstall || helmHook.runsOnUpgrade
    : phases.some((phase) => ["PreSync", "Sync", "PostSync"].includes(phase));
  const policies = ["argocd.argoproj.io", "helm.sh"].flatMap((prefix) =>
    listInAnnotation(object, `${prefix}/hook-delete-policy`),
  );
  return {
    runsOnInstall: runs,
    runsOnUpgrade: runs,
    stays: !policies.includes("HookSucceeded") && helmHook?.stays !== false,
    isDeletedFirst: policies.length === 0 || policies.some((policy) => /^before-?hook-?creation$/i.test(policy)),
  };
}

/** The objects of an ApplicationSet are the Applications that it generates. */
export function applicationSetPruning(set: Manifest): Pruning {
  const title = `Argo CD's ${titleOf(set)}`;
  const policy = textAt(set.body, "spec", "syncPolicy", "applicationsSync") ?? "sync";
  const advice =
    "set `syncPolicy.preserveResourcesOnDeletion: true` on the ApplicationSet, with no finalizer in its template";
  return {
    title,
    onRemoval: ["create-only", "create-update"].includes(policy)
      ? leaves(`${title} is told to delete no Application.`)
      : deletes(`${title} no longer generates it.`),
    onDeletion: deletes(`${title} is deleted, and owns it.`),
    adviceToKeepAll: advice,
    generatesDeployers: true,
  };
}
