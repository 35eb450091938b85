// Predicts conflicts and resets from a snapshot, and corrects the rules' findings with what it shows.
import { asKubectlApply, isInstalledOnce } from "../../check/chart-crd.js";
import type { CheckResult } from "../../check/check.js";
import type { Problem } from "../../check/problem.js";
import { schemaOf } from "../../check/schema.js";
import { groupBy, lazy } from "../../collections.js";
import { asClientSide } from "../../deployers/helm-method.js";
import { Schema } from "../../kubernetes/schema.js";
import { REPLICAS } from "../../kubernetes/workloads.js";
import { isSamePath, type Path, startsWith } from "../../manifest/value.js";
import { hasKnownNamespace } from "../../units/destination.js";
import { hasRealValues } from "../../units/made-up-values.js";
import { identityOf, type Manifest } from "../../units/unit.js";
import { code } from "../../words.js";
import { mergeObservations } from "../merge-observations.js";
import { type ContestedField, type Result, resultsOf, type Unverified, unverified } from "../observation.js";
import { afterHandover, handoversOfScaledWorkload } from "./handover.js";
import { liveHelmMethodOf, turnsOutClientSide, underClientSide } from "./helm-release.js";
import { predictLeftBehind } from "./left-behind.js";
import { asLastApplied, withClientSideAdvice } from "./live-applier.js";
import type { LiveObject } from "./live-object.js";
import type { Snapshot } from "./load.js";
import { predictContestedFields } from "./predict.js";

export function checkSnapshot(snapshot: Snapshot, checked: CheckResult): { problems: Problem[]; use: SnapshotUse } {
  const affectedObjects = checked.affectedObjects.filter(({ unit }) => hasRealValues(unit));
  const liveObjects = new Map(
    affectedObjects.flatMap((manifest) => {
      const liveObject = liveObjectOf(manifest, snapshot, checked);
      return liveObject ? [[manifest, liveObject] as const] : [];
    }),
  );
  const whyMissing = missingObjectExplainer(snapshot);
  const results = affectedObjects.flatMap((manifest): Result[] => {
    const liveObject = liveObjects.get(manifest);
    return liveObject ? resultsIn(liveObject, checked) : resultsOf(whyMissing(manifest), []);
  });
  const copies = groupBy(liveObjects.keys(), copyKeyOf);
  const handovers = [...liveObjects.values()].flatMap((liveObject) => handoversOfScaledWorkload(liveObject, checked));
  const corrected = [...checked.problems, ...handovers].flatMap((problem) => {
    const liveObject = problem.manifest && liveObjects.get(problem.manifest);
    if (!liveObject) return problem;
    const { manifest } = liveObject;
    const lastApplied = asLastApplied(liveObject);
    if (lastApplied && liveHelmMethodOf(liveObject) !== "client-side")
      return withClientSideAdvice(problem, liveObject, lastApplied, checked);
    const judged = turnsOutClientSide(liveObject) ? underClientSide(problem, manifest, checked) : [problem];
    return judged.flatMap((each) =>
      afterHandover(each, liveObject, spansClusters(copies.get(copyKeyOf(manifest)) ?? [])),
    );
  });
  const { file, takenAt, lastWrite, unreadable, records } = snapshot;
  const distinct = (manifests: Iterable<Manifest>): number => new Set([...manifests].map(identityOf)).size;
  return {
    problems: mergeObservations(
      corrected,
      { results: withoutRepeats(results, corrected), isLive: false, evidence: "snapshot", server: "the snapshot" },
      checked,
    ),
    use: {
      file,
      takenAt,
      lastWrite,
      objects: records.size,
      checked: distinct(affectedObjects),
      covered: distinct(liveObjects.keys()),
      unreadable: [...new Set(unreadable.map(({ kind }) => kind))],
    },
  };
}

function copyKeyOf(manifest: Manifest): string {
  return `${manifest.file} ${identityOf(manifest)}`;
}

/** Two overlays or deployers that make the same object are meant for two clusters, and a snapshot shows only one. */
function spansClusters(copies: readonly Manifest[]): boolean {
  const deployers = copies.flatMap(
    ({ sourceRoot, applySettings: { keys, declaredBy } }) => keys ?? `${sourceRoot} ${declaredBy?.file ?? ""}`,
  );
  return new Set(deployers).size > 1 || copies.some(({ applySettings }) => applySettings.declaredBy?.servesAllClusters);
}

function liveObjectOf(manifest: Manifest, snapshot: Snapshot, checked: CheckResult): LiveObject | undefined {
  const { apiVersion, kind } = manifest;
  // A custom kind may be cluster-scoped, which only the snapshot shows, so also look without a namespace.
  const identity = [manifest, { ...manifest, namespace: "" }]
    .map(identityOf)
    .find((candidate) => snapshot.records.has(candidate));
  if (identity === undefined) return undefined;
  const schema =
    Schema.ofBuiltIn(apiVersion, kind) ?? snapshot.schemaOf(apiVersion, kind) ?? schemaOf(manifest, checked);
  const record = snapshot.records.get(identity)?.(schema);
  return record && { manifest, before: checked.baseVersionOf(manifest), record, identity, schema };
}

function resultsIn(liveObject: LiveObject, { claimsOn }: CheckResult): Result[] {
  const { manifest, before } = liveObject;
  const predictFor = (version: Manifest, earlier: Manifest | undefined): ContestedField[] => {
    const upgraded = turnsOutClientSide(liveObject) ? asClientSide(version) : version;
    const sent = isInstalledOnce(version) ? { ...version, applySettings: asKubectlApply(version) } : upgraded;
    const own = { ...liveObject, manifest: sent, before: earlier };
    // Users delete `replicas` or a controller's field so that the live value stays, so that is not reported.
    const isMeantToStay = (path: Path): boolean =>
      isSamePath(path, REPLICAS) || claimsOn(manifest).some((claim) => startsWith(path, claim.path));
    return [...predictContestedFields(own), ...predictLeftBehind(own).filter(({ path }) => !isMeantToStay(path))].map(
      (contested) => ({
        ...contested,
        manifest: version,
      }),
    );
  };
  return resultsOf(predictFor(manifest, before), before ? predictFor(before, before) : []);
}

/** Explains why an object may be missing from the snapshot. Without such a reason, the object is taken to be new. */
function missingObjectExplainer({ unreadable, records }: Snapshot): (manifest: Manifest) => Unverified[] {
  const sameNameObjects = lazy(() => groupBy(records.keys(), (identity) => identity.replace(/\/[^/]*/, "")));
  return (manifest) => {
    const { groupKind, name, namespace } = manifest;
    if (unreadable.some((entry) => entry.kind === groupKind && (entry.namespace ?? namespace) === namespace))
      return [unverified(manifest, `its export could not read ${code(groupKind)}`)];
    // `kubectl apply --namespace` may send it anywhere.
    const hasNoNamespace = namespace === "default" && !hasKnownNamespace(manifest);
    const elsewhere = hasNoNamespace ? sameNameObjects().get(`${groupKind}/${name}`)?.[0].split("/")[1] : undefined;
    return elsewhere ? [unverified(manifest, `it names no namespace, and is in ${code(elsewhere)} there`)] : [];
  };
}

/** Drops an uncertain prediction about a field that a rule reports already. */
function withoutRepeats(results: readonly Result[], problems: readonly Problem[]): Result[] {
  const byManifest = groupBy(problems, ({ manifest }) => manifest);
  return results.filter(({ observation }) => {
    if (observation.outcome === "unknown" || !observation.doubt) return true;
    return !byManifest
      .get(observation.manifest)
      ?.some(({ outcome, path }) => outcome && path?.length && startsWith(observation.path, path));
  });
}

/** The snapshot's age and coverage. */
export interface SnapshotUse {
  readonly file: string;
  readonly takenAt?: string;
  /** For kubectl's output, which does not say when it was taken. */
  readonly lastWrite?: string;
  readonly objects: number;
  /** The objects that were looked up, and those that were found. */
  readonly checked: number;
  readonly covered: number;
  readonly unreadable: readonly string[];
}
