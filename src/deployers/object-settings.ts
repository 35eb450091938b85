// An object's annotations can tell its deployer to treat it differently from the rest.
import { APPLIERS } from "../appliers/appliers.js";
import { groupKindOf } from "../kubernetes/kinds.js";
import { type Mapping, mappingAt, textAt } from "../manifest/value.js";
import type { ApplySettings } from "../units/apply-settings.js";
import { createdOnly } from "./deployer.js";
import { deployerOf, DEPLOYERS } from "./deployers.js";

export function settingsForObject(inherited: ApplySettings, body: Mapping, isFromChart: boolean): ApplySettings {
  const settings = withKind(withAnnotations(inherited, body, isFromChart), body);
  const normalization = deployerOf({ applySettings: inherited })?.normalizationFor?.(inherited, isFromChart);
  return normalization ? { ...settings, ...normalization } : settings;
}

function withKind(settings: ApplySettings, body: Mapping): ApplySettings {
  const groupKind = groupKindOf(textAt(body, "apiVersion") ?? "", textAt(body, "kind") ?? "");
  const isDeleted = (name: string): boolean => name === "*" || name === textAt(body, "metadata", "name");
  const isRecreated =
    APPLIERS[settings.applier].recreatesKinds?.includes(groupKind) === true ||
    (groupKind === "Job.batch" && settings.recreatedJobs?.some(isDeleted));
  return isRecreated ? { ...settings, recreates: true } : settings;
}

function withAnnotations(inherited: ApplySettings, body: Mapping, isFromChart: boolean): ApplySettings {
  const isUncertain = inherited.isAssumed || inherited.isGuess === true || inherited.inferred !== undefined;
  if (isUncertain && !textAt(body, "metadata", "name"))
    return { ...inherited, applier: "create", reason: "it has `generateName`, which only a create takes" };
  const annotations = mappingAt(body, "metadata", "annotations");
  const labels = mappingAt(body, "metadata", "labels");
  if (Object.keys(annotations).length + Object.keys(labels).length === 0) return inherited;

  const object = { body, annotations, labels, isFromChart };
  // Where the applier is not known, an annotation is itself the best sign of it, so every deployer is asked.
  const candidates = isUncertain ? DEPLOYERS : [deployerOf({ applySettings: inherited })];
  if (candidates.some((deployer) => deployer?.isHook?.(object, inherited)))
    return createdOnly(inherited, "a hook is created anew each time");
  for (const deployer of candidates) {
    const own = deployer?.settingsFor?.(object, inherited);
    if (own) return own;
  }
  return inherited;
}
