// Checks the objects of a change against a snapshot, and lets it sharpen what the rules found.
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
import { identityOf, type Manifest } from "../../units/unit.js";
import { code } from "../../words.js";
import { mergeObservations } from "../merge-observations.js";
import { type ContestedField, type Result, resultsOf, type Unverified, unverified } from "../observation.js";
import { afterHandover, unseenHandovers } from "./handover.js";
import { turnsOutClientSide, underClientSide } from "./helm-release.js";
import { predictLeftBehind } from "./left-behind.js";
import type { LiveObject } from "./live-object.js";
import type { Snapshot } from "./load.js";
import { predictContestedFields } from "./predict.js";

export function checkSnapshot(snapshot: Snapshot, checked: CheckResult): { problems: Problem[]; use: SnapshotUse } {
  const affectedObjects = checked.affectedObjects.filter(({ unit }) => !unit.valuesOverride);
  const situations = new Map(
    affectedObjects.flatMap((manifest) => {
      const liveObject = liveObjectOf(manifest, snapshot, checked);
      return liveObject ? [[manifest, liveObject] as const] : [];
    }),
  );
  const gapsAround = gapFinder(snapshot);
  const results = affectedObjects.flatMap((manifest): Result[] => {
    const liveObject = situations.get(manifest);
    return liveObject ? resultsIn(liveObject, checked) : resultsOf(gapsAround(manifest), []);
  });
  const copies = groupBy(situations.keys(), copyKeyOf);
  const unseen = [...situations.values()].flatMap((liveObject) => unseenHandovers(liveObject, checked));
  const sharpened = [...checked.problems, ...unseen].flatMap((problem) => {
    const liveObject = problem.manifest && situations.get(problem.manifest);
    if (!liveObject) return problem;
    const { manifest } = liveObject;
    const judged = turnsOutClientSide(liveObject) ? underClientSide(problem, manifest, checked) : [problem];
    return judged.flatMap((each) =>
      afterHandover(each, liveObject, spansClusters(copies.get(copyKeyOf(manifest)) ?? [])),
    );
  });
  const { file, takenAt, lastWrite, unreadable, records } = snapshot;
  const distinct = (manifests: Iterable<Manifest>): number => new Set([...manifests].map(identityOf)).size;
  return {
    problems: mergeObservations(
      sharpened,
      { results: withoutRepeats(results, sharpened), isLive: false, evidence: "snapshot", server: "the snapshot" },
      checked.rules,
    ),
    use: {
      file,
      takenAt,
      lastWrite,
      objects: records.size,
      checked: distinct(affectedObjects),
      covered: distinct(situations.keys()),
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
  // Whether a custom kind has namespaces is for the cluster to say.
  const identity = [manifest, { ...manifest, namespace: "" }]
    .map(identityOf)
    .find((candidate) => snapshot.records.has(candidate));
  if (identity === undefined) return undefined;
  const shape =
    Schema.ofBuiltIn(apiVersion, kind) ?? snapshot.schemaOf(apiVersion, kind) ?? schemaOf(manifest, checked);
  const record = snapshot.records.get(identity)?.(shape);
  return record && { manifest, before: checked.baseVersionOf(manifest), record, identity, shape };
}

function resultsIn(liveObject: LiveObject, { claimsOn }: CheckResult): Result[] {
  const { manifest, before } = liveObject;
  const predictFor = (version: Manifest, earlier: Manifest | undefined): ContestedField[] => {
    const upgraded = turnsOutClientSide(liveObject) ? asClientSide(version) : version;
    const sent = isInstalledOnce(version) ? { ...version, applySettings: asKubectlApply(version) } : upgraded;
    const own = { ...liveObject, manifest: sent, before: earlier };
    // That a controller's field or the count outlives its line is the point of deleting the line.
    const isMeant = (path: Path): boolean =>
      isSamePath(path, REPLICAS) || claimsOn(manifest).some((claim) => startsWith(path, claim.path));
    return [...predictContestedFields(own), ...predictLeftBehind(own).filter(({ path }) => !isMeant(path))].map(
      (clash) => ({
        ...clash,
        manifest: version,
      }),
    );
  };
  return resultsOf(predictFor(manifest, before), before ? predictFor(before, before) : []);
}

/** An object that is simply not there is new, and conflicts with nobody. */
function gapFinder({ unreadable, records }: Snapshot): (manifest: Manifest) => Unverified[] {
  const sameNameObjects = lazy(() => groupBy(records.keys(), (identity) => identity.replace(/\/[^/]*/, "")));
  return (manifest) => {
    const { groupKind, name, namespace } = manifest;
    if (unreadable.some((gap) => gap.kind === groupKind && (gap.namespace ?? namespace) === namespace))
      return [unverified(manifest, `its export could not read ${code(groupKind)}`)];
    // `kubectl apply --namespace` may send it anywhere.
    const isUnplaced = namespace === "default" && !hasKnownNamespace(manifest);
    const elsewhere = isUnplaced ? sameNameObjects().get(`${groupKind}/${name}`)?.[0].split("/")[1] : undefined;
    return elsewhere ? [unverified(manifest, `it names no namespace, and is in ${code(elsewhere)} there`)] : [];
  };
}

/** A guess adds nothing to a rule's finding about the same field. */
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
