// An object can tell its deployer to treat it differently from the rest.
import { type Mapping, mappingAt, textAt } from "../manifest/value.js";
import { type ApplySettings, type DeployerName, toolOf } from "../units/apply-settings.js";

/** `isFromChart`: under Flux, it is then the Helm controller that applies it. */
export function deployerOfObject(deployer: ApplySettings, body: Mapping, isFromChart: boolean): ApplySettings {
  const annotations = mappingAt(body, "metadata", "annotations");
  const labels = mappingAt(body, "metadata", "labels");
  if (!textAt(body, "metadata", "name") && (deployer.isAssumed || deployer.isGuess))
    return { ...deployer, applier: "create", reason: "it has `generateName`, which only a create takes" };
  if (Object.keys(annotations).length + Object.keys(labels).length === 0) return deployer;
  const mark = (name: string): string => textAt(name in annotations ? annotations : labels, name)?.toLowerCase() ?? "";
  const tool = toolOf(deployer);
  // Where the applier is not known, an annotation is itself the best sign of it.
  const mayBe = (candidate: DeployerName): boolean =>
    tool === candidate || deployer.isAssumed || deployer.isGuess === true;
  const once = (why: string): ApplySettings => ({
    ...deployer,
    applier: "create",
    reason: `${deployer.reason}; ${why}`,
  });

  const runsHelmHooks =
    mayBe("helm") ||
    mayBe("helm-release") ||
    mayBe("argocd") ||
    (tool === "flux" && isFromChart && !deployer.declaredBy);
  const isHelmHook = (textAt(annotations, "helm.sh/hook") ?? "crd-install") !== "crd-install";
  if ((runsHelmHooks && isHelmHook) || (mayBe("argocd") && "argocd.argoproj.io/hook" in annotations))
    return once("a hook is created anew each time");
  if (mayBe("flux")) {
    const isLeftAlone =
      ["ifnotpresent", "ignore"].includes(mark("kustomize.toolkit.fluxcd.io/ssa")) ||
      mark("kustomize.toolkit.fluxcd.io/reconcile") === "disabled";
    if (isLeftAlone) return once("Flux is told not to update it");
    if (mark("kustomize.toolkit.fluxcd.io/force") === "enabled") return { ...deployer, recreates: true };
  }
  if (mayBe("kapp")) {
    const strategy = textAt(annotations, "kapp.k14s.io/update-strategy") ?? "";
    if (["always-replace", "skip"].includes(strategy) || "kapp.k14s.io/versioned" in annotations)
      return once("kapp is told not to update it");
    if (strategy === "fallback-on-replace") return { ...deployer, recreates: true };
  }
  const options = textAt(annotations, "argocd.argoproj.io/sync-options")?.split(/\s*,\s*/) ?? [];
  if (tool === "argocd") return withSyncOptions(deployer, options, textAt(body, "kind") ?? "");
  return mayBe("argocd") && options.includes("Force=true") ? { ...deployer, recreates: true } : deployer;
}

/** An object can turn server-side apply on or off, but not a replace off. Only an object can ask for force. */
function withSyncOptions(deployer: ApplySettings, options: readonly string[], kind: string): ApplySettings {
  const has = (option: string): boolean => options.some((written) => written.trim() === option);
  const told = (applier: ApplySettings["applier"], recreates = false): ApplySettings => ({
    ...deployer,
    applier,
    recreates,
    tool: "argocd",
    reason: applier === deployer.applier ? deployer.reason : `${deployer.reason}; the object has its own sync options`,
  });
  const isForced = has("Force=true");
  if (deployer.applier === "replace" || has("Replace=true")) {
    // Deleting one of these would take all that it holds along.
    const isRecreated = isForced && kind !== "Namespace" && kind !== "CustomResourceDefinition";
    return told(isRecreated ? "create" : "replace", isRecreated);
  }
  const isServerSide =
    !has("ServerSideApply=false") && (has("ServerSideApply=true") || deployer.applier === "argocd-ssa");
  // `kubectl apply --force` recreates an object whose patch is refused. A server-side apply never does.
  return isServerSide ? told("argocd-ssa") : told("argocd", isForced);
}
