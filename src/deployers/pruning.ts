// What a deployer does with the objects that it no longer deploys.
import type { Path } from "../manifest/value.js";
import type { Manifest } from "../units/unit.js";

/** Whether objects are deleted, with the sentence that says why. */
export interface Decision {
  readonly deletes: boolean;
  readonly reason: string;
  /** What else must hold for the deletion to happen. */
  readonly doubt?: string;
}

/** The rules of one declaration, such as a Flux Kustomization, or of a tool that nothing in the repository declares. */
export interface Pruning {
  /** What messages call it, such as "Flux's Kustomization `apps`". */
  readonly title: string;
  /** For an object that leaves it. */
  readonly onRemoval: Decision;
  /** Replaces `onRemoval` when no object at all is left. */
  readonly whenEmpty?: Decision;
  /** For all its objects, when its declaration is deleted. */
  readonly onDeletion?: Decision;
  /** Why this object stays all the same. Deployers read that from the live object, so it is given as the base has it. */
  readonly protectionOf?: (object: Manifest, event: "removal" | "deletion") => string | undefined;
  readonly hookOf?: (object: Manifest) => Hook | undefined;
  /** The step that keeps an object alive when it is removed. It must reach the cluster first. */
  readonly adviceToKeep?: (object: Manifest) => string;
  /** The same for all its objects, when its declaration is deleted. */
  readonly adviceToKeepAll?: string;
  /** Its objects are declarations that it generates, so its own advice holds for their objects too. */
  readonly generatesDeployers?: boolean;
  /** It is Helm, or runs Helm, and so never deletes what came from a chart's `crds/`. */
  readonly sparesChartCrds?: boolean;
  /** It deletes what has left before it creates what is new. */
  readonly prunesFirst?: boolean;
  /** It refuses to deploy an object that exists but is not marked as its own. */
  readonly refusesUnowned?: boolean;
  /** What it needs in order to take over an object that exists already. */
  readonly adviceToAdopt?: string;
  /** Equal for two declarations that manage the same Helm release. */
  readonly releaseKey?: string;
  /** It installs a Helm release, and uninstalls it if one of these settings changes. */
  readonly releaseSettings?: readonly ReleaseSetting[];
}

export interface ReleaseSetting {
  /** What messages call it, such as "release name". */
  readonly title: string;
  /** Absent if it is not known, or does not count for this declaration. */
  readonly value?: string;
  readonly path: Path;
}

/** A hook is created anew each time that it runs, and is never pruned. */
export interface Hook {
  readonly runsOnInstall: boolean;
  readonly runsOnUpgrade: boolean;
  /** It stays in the cluster after it has run. */
  readonly stays: boolean;
  /** What the last run left is deleted before the next. */
  readonly isDeletedFirst: boolean;
  /** It runs before the upgrade prunes, so an ordinary object that has become this hook ends up deleted. */
  readonly runsBeforePruning?: boolean;
}

/** Whether an earlier deploy has run the hook and left its object behind. */
export function isLeftInCluster({ stays, runsOnInstall, runsOnUpgrade }: Hook): boolean {
  return stays && (runsOnInstall || runsOnUpgrade);
}

export const deletes = (reason: string, doubt?: string): Decision => ({ deletes: true, reason, doubt });

export const leaves = (reason: string): Decision => ({ deletes: false, reason });

/** For kubectl, and for any other applier that keeps no list of what it applied. */
export const NO_PRUNING: Pruning = { title: "kubectl", onRemoval: leaves("kubectl deletes nothing.") };

export const KUBECTL_PRUNING: Pruning = {
  title: "kubectl",
  onRemoval: deletes(
    "`kubectl apply --prune` deletes what has left the manifests.",
    "kubectl prunes it only if the command selects its labels and its kind.",
  ),
  adviceToKeep: () => "take `--prune` off the command for as long as the object exists",
};
