// Finds the objects that never match their manifest, however often they are deployed.
import { groupBy } from "../collections.js";
import { localDiffOf, restorerOf } from "../deployers/drift.js";
import { atomicDefaultsOf, type MissingDefault, missingDefaultsIn } from "../kubernetes/atomic-defaults.js";
import { droppedValuesIn } from "../kubernetes/dropped-values.js";
import { isSameValue, type Path, valueAt } from "../manifest/value.js";
import type { Manifest } from "../units/unit.js";
import { code, count, listOf } from "../words.js";
import { type ObjectCheck, problemAt } from "./problem.js";

function isCompared(manifest: Manifest, path: Path): boolean {
  return !manifest.applySettings.ignoreModeOf?.(manifest, path, manifest.applySettings.fieldManager);
}

function andOthers({ length }: readonly unknown[]): string {
  return length > 1 ? ` The same holds in ${count(length - 1, "more place")} in this object.` : "";
}

export const checkDroppedValues: ObjectCheck = (manifest, { rules }) => {
  const diff = localDiffOf(manifest);
  const paths = diff ? droppedValuesIn(manifest.body, manifest.groupKind) : [];
  const compared = paths.filter((path) => isCompared(manifest, path));
  return [...groupBy(compared, (path) => path.at(-1))].map(([key, group]) =>
    problemAt(rules.get("dropped-value"), manifest, group[0], {
      bindings: {
        isDeployerKnown: diff !== "either",
        written: code(`${key ?? ""}: ${JSON.stringify(valueAt(manifest.body, group[0]))}`),
        others: andOthers(group),
      },
      // A CRD that was created through `v1beta1` stores `true` here until a manifest says otherwise.
      removal: { isSafe: key !== "preserveUnknownFields" },
    }),
  );
};

export const checkAtomicDefaults: ObjectCheck = (manifest, { rules, definitionOf }) => {
  const diff = localDiffOf(manifest);
  if (!diff || diff === "legacy") return [];
  const defaults = atomicDefaultsOf(manifest.groupKind, manifest.apiVersion, definitionOf(manifest)?.body);
  const missing = (defaults ? missingDefaultsIn(manifest.body, defaults) : []).filter(
    ({ parent, key }) =>
      isCompared(manifest, [...parent, key]) &&
      // Nearly every chart's claim templates lack `apiVersion` and `kind`, which matters to few of their users.
      !(diff === "either" && parent[1] === "volumeClaimTemplates"),
  );
  const placeOf = ({ parent }: MissingDefault): string => parent.filter((step) => typeof step === "string").join(".");
  const reported = missing.filter((each) => diff !== "either" || !isLeftToChartsUser(manifest, each));
  return [...groupBy(reported, placeOf).values()].map((group) => {
    const items = [...groupBy(group, ({ parent }) => parent.join(".")).values()];
    const [first = group] = items;
    const line = ({ key, value }: MissingDefault): string => code(`${key}: ${JSON.stringify(value)}`);
    return problemAt(rules.get("default-in-atomic-list"), manifest, first[0].parent, {
      snippet: first[0].key,
      bindings: { isDeployerKnown: diff !== "either", defaults: listOf(first.map(line), 5), others: andOthers(items) },
    });
  });
};

/** Whoever gives a chart the item, or may give it a whole list such as a route's `matches`, can write out the default. */
function isLeftToChartsUser({ trace, unit }: Manifest, { parent, value }: MissingDefault): boolean {
  if (typeof value === "object") return true;
  // What the chart prints with its defaults reaches every user.
  if (!unit.valuesOverride && !unit.valuesFiles?.length) return false;
  const { file, start } = trace(parent);
  return /\bto(?:Yaml|Json)\b|\btplvalues\b/.test(file.lineText(file.positionAt(start).line));
}

const TIME_TO_LIVE = ["spec", "ttlSecondsAfterFinished"];

export const checkSelfDeletingJob: ObjectCheck = (manifest, { rules }) => {
  if (manifest.groupKind !== "Job.batch" || valueAt(manifest.body, TIME_TO_LIVE) == null) return [];
  const restorer = restorerOf(manifest);
  if (!restorer || (restorer === "unknown" && isNewInEachRelease(manifest))) return [];
  return [problemAt(rules.get("job-deletes-itself"), manifest, TIME_TO_LIVE, { says: restorer, snippet: restorer })];
};

/** A Job that differs from release to release needs its time to live, because Helm cannot update the old one. */
function isNewInEachRelease({ upgrade }: Manifest): boolean {
  if (!upgrade) return false;
  const { installed, upgraded, raised = installed } = upgrade;
  return [upgraded, raised].some((later) => !isSameValue(later?.spec, installed.spec));
}
