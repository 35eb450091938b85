// Finds an object that its deployer reaches before something that it needs: a hook's account, or a resource's CRD.
import { groupBy } from "../collections.js";
import { orderOf } from "../deployers/deployers.js";
import { comparePlaces, type DeployOrder, type DeployType } from "../deployers/order.js";
import { CRD, definedKindOf, isCustomKind, kindOf } from "../kubernetes/kinds.js";
import { type PodReference, referencesOfPod } from "../kubernetes/pod-references.js";
import type { Path } from "../manifest/value.js";
import type { RuleSet } from "../rules/rule-set.js";
import { applierOf } from "../units/apply-settings.js";
import { type Manifest, titleOf } from "../units/unit.js";
import { downgradeIfUncertain, locationOf, type ObjectCheck, type Problem, problemAt } from "./problem.js";

/** The kinds for which a deployer waits when they are hooks, each with the path of its pod's `spec`. */
const AWAITED = new Map<string, Path>([
  ["Job.batch", ["spec", "template", "spec"]],
  ["Pod", ["spec"]],
]);

/** A template with one of these may print something else for an install than it did here. */
const DEPENDS_ON_CLUSTER = /\.Is(?:Install|Upgrade)\b|\.Release\.Revision\b|\blookup\b/;

/** A resource is often printed only where the cluster serves its kind, and a helper may hold that test. */
const MAY_ASK_FOR_KIND = /\.Capabilities\b|\{\{-?\s*(?:else )?if\b[^}]*\binclude\b/;

const ONLY_NEW_CLUSTERS = "A cluster that has it already is not affected.";

export interface Need extends PodReference {
  /** The objects of the same deploy that have that name. */
  readonly providers: readonly [Manifest, ...Manifest[]];
}

/** What a hook needs, as far as its own deploy creates that. */
export function needsOf(hook: Manifest): Need[] {
  const pod = AWAITED.get(hook.groupKind);
  if (!pod || applierOf(hook).mode !== "create" || !orderOf(hook)) return [];
  const distinct = groupBy(referencesOfPod(hook.body, pod), ({ kind, name }) => `${kind}/${name}`);
  return [...distinct.values()].flatMap(([reference]) => {
    const [first, ...others] = hook.unit
      .named(reference.kind, reference.name)
      .filter((other) => other.namespace === hook.namespace && isDeployedWith(hook, other));
    return first ? { ...reference, providers: [first, ...others] as const } : [];
  });
}

/** A HelmRelease's objects share a unit with others, and plain files show no deploy at all. */
function isDeployedWith(object: Manifest, other: Manifest): boolean {
  return object.unit.type !== "plain" || object.applySettings.declaredBy
    ? object.applySettings.declaredBy?.id === other.applySettings.declaredBy?.id
    : false;
}

/** Whether the deploy itself has created one of the providers each time that it runs the hook. */
export function isCreatedInTime(hook: Manifest, { providers }: Need, deploy: DeployType): boolean {
  const order = orderOf(hook);
  return (order?.placesOf(hook, deploy) ?? []).every((place) =>
    providers.some((provider) =>
      order
        ?.placesOf(provider, deploy)
        // Helm cleans up hooks once all those of their phase have run.
        .some(
          (own) =>
            comparePlaces(own, place) <= 0 &&
            (own.phase === place.phase || !order.cleansUpEachPhase || !order.isCleanedUp(provider)),
        ),
    ),
  );
}

function templateMatches(object: Manifest, pattern: RegExp): boolean {
  const { file, isThirdParty } = object.trace(["kind"]);
  return isThirdParty === true || pattern.test(file.text);
}

export const checkHookOrder: ObjectCheck = (hook, { rules }) => {
  const order = AWAITED.has(hook.groupKind) ? orderOf(hook) : undefined;
  if (!order) return [];
  const isLeftByInstall = ({ providers }: Need): boolean =>
    providers.some((provider) => order.placesOf(provider, "install").length > 0 && !order.isCleanedUp(provider));
  const failures = needsOf(hook).flatMap((need): { need: Need; deploy: DeployType }[] => {
    if (!isCreatedInTime(hook, need, "install")) return [{ need, deploy: "install" }];
    return isCreatedInTime(hook, need, "upgrade") || isLeftByInstall(need) ? [] : [{ need, deploy: "upgrade" }];
  });
  const [failure] = failures.filter(
    ({ need }) => ![hook, ...need.providers].some((each) => templateMatches(each, DEPENDS_ON_CLUSTER)),
  );
  if (!failure) return [];
  const problem = hookProblem(hook, failure.need, failure.deploy, order, rules);
  // A deployer in the repository has most likely installed it long ago.
  return [
    downgradeIfUncertain(
      problem,
      failure.deploy === "install" && hook.applySettings.declaredBy ? ONLY_NEW_CLUSTERS : undefined,
    ),
  ];
};

export function hookProblem(
  hook: Manifest,
  need: Need,
  says: DeployType | "new",
  order: DeployOrder,
  rules: RuleSet,
): Problem {
  const [provider] = need.providers;
  return problemAt(rules.get("deploy-order"), hook, need.path, {
    says,
    snippet: says === "new" ? says : undefined,
    bindings: { needed: titleOf(provider), annotations: order.adviceToGoFirst(hook) },
    related: [locationOf(provider, ["kind"], `${titleOf(provider)} is declared here.`)],
  });
}

export const checkCrdOrder: ObjectCheck = (object, { rules }) => {
  const order = isCustomKind(object.groupKind) ? orderOf(object) : undefined;
  if (!order?.resolvesKindsFirst) return [];
  const crds = object.unit
    .mentioning(kindOf(CRD), [object.kind])
    .filter((crd) => definedKindOf(crd.body) === object.groupKind && isDeployedWith(object, crd));
  const [crd] = crds;
  const [place] = order.placesOf(object, "install");
  if (!crd || !place || crds.some(({ isChartCrd }) => isChartCrd)) return [];
  // A hook's kind is looked up only when it runs.
  const isInTime = (each: Manifest): boolean =>
    order.placesOf(each, "install").some((own) => comparePlaces(own, place) < 0);
  if (place.phase !== "main" && crds.some(isInTime)) return [];
  if (templateMatches(object, DEPENDS_ON_CLUSTER) || templateMatches(object, MAY_ASK_FOR_KIND)) return [];
  const problem = problemAt(rules.get("deploy-order"), object, [], {
    says: "crd",
    snippet: "crd",
    related: [locationOf(crd, ["kind"], "Its CRD is declared here.")],
  });
  const isOptional = object.applySettings.declaredBy ?? object.unit.valuesOverride ?? object.unit.valuesFiles?.[0];
  return [downgradeIfUncertain(problem, isOptional ? ONLY_NEW_CLUSTERS : undefined)];
};
