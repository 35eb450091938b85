// An object can tell its deployer to treat it differently from the rest.
import { listAt, type Mapping, mappingAt, textAt, type Value } from "../manifest/value.js";
import type { Deployer } from "./deployer.js";

export function syncOptionsIn(options: readonly Value[]): Set<string> {
  return new Set(options.flatMap((option) => textAt(option)?.split(",") ?? []).map((option) => option.trim()));
}

/** Argo CD's options mean the same on an Application and on an object. */
export function withSyncOptions<Known extends Pick<Deployer, "applier">>(
  deployer: Known,
  options: ReadonlySet<string>,
): Known {
  const isForced = options.has("Force=true");
  const applier =
    options.has("Replace=true") || (deployer.applier === "replace" && !options.has("Replace=false"))
      ? isForced
        ? "create"
        : "replace"
      : options.has("ServerSideApply=true")
        ? "argocd-ssa"
        : options.has("ServerSideApply=false") || options.has("Replace=false")
          ? "argocd"
          : deployer.applier;
  return { ...deployer, applier, ...(isForced && { recreates: true }) };
}

export function deployerOfObject(deployer: Deployer, body: Mapping): Deployer {
  const marks = { ...mappingAt(body, "metadata", "labels"), ...mappingAt(body, "metadata", "annotations") };
  if (Object.keys(marks).length === 0) return deployer;
  const mark = (name: string): string => textAt(marks, name)?.toLowerCase() ?? "";
  const { applier, declaredBy } = deployer;
  // Where the applier is not known, an annotation is itself the best sign of it.
  const isOpen = deployer.isAssumed || deployer.isGuess === true;
  const isArgo = applier.startsWith("argocd") || declaredBy?.groupKind.endsWith(".argoproj.io") === true;
  const once = (why: string): Deployer => ({ ...deployer, applier: "create", reason: `${deployer.reason}; ${why}` });

  const runsHelmHooks = isOpen || isArgo || applier.startsWith("helm") || declaredBy?.kind === "HelmRelease";
  if ((runsHelmHooks && mark("helm.sh/hook")) || ((isArgo || isOpen) && mark("argocd.argoproj.io/hook")))
    return once("a hook is created anew each time");
  if ((applier === "flux" && declaredBy?.kind !== "HelmRelease") || isOpen) {
    const isLeftAlone =
      ["ifnotpresent", "ignore"].includes(mark("kustomize.toolkit.fluxcd.io/ssa")) ||
      mark("kustomize.toolkit.fluxcd.io/reconcile") === "disabled";
    if (isLeftAlone) return once("Flux is told not to update it");
    if (mark("kustomize.toolkit.fluxcd.io/force") === "enabled") return { ...deployer, recreates: true };
  }
  if (applier === "kapp" || isOpen) {
    const strategy = mark("kapp.k14s.io/update-strategy");
    if (["always-replace", "skip"].includes(strategy) || "kapp.k14s.io/versioned" in marks)
      return once("kapp is told not to update it");
    if (strategy === "fallback-on-replace") return { ...deployer, recreates: true };
  }
  const options = syncOptionsIn(listAt([marks["argocd.argoproj.io/sync-options"] ?? null]));
  if (isArgo) return options.size > 0 ? withSyncOptions(deployer, options) : deployer;
  return isOpen && options.has("Force=true") ? { ...deployer, recreates: true } : deployer;
}
