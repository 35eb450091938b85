// Checks the objects of a change against a snapshot, and lets it sharpen what the rules found.
import { byHand, isInstalledOnce } from "../../check/chart-crd.js";
import type { Analysis } from "../../check/check.js";
import type { Verdict } from "../../check/problem.js";
import { shapeOf } from "../../check/schema.js";
import { groupBy, lazy } from "../../collections.js";
import { Shape } from "../../kubernetes/schema.js";
import { REPLICAS } from "../../kubernetes/workloads.js";
import { isSamePath, listAt, type Path, startsWith } from "../../manifest/value.js";
import { hasKnownNamespace } from "../../units/destination.js";
import { identityOf, type Manifest } from "../../units/unit.js";
import { code } from "../../words.js";
import { withTestimony } from "../merge-observations.js";
import { type Clash, type Gap, gapIn, type Result, resultsOf } from "../observation.js";
import { afterHandover, unseenHandovers } from "./handover.js";
import { asClientSide, turnsOutClientSide, underClientSide } from "./helm-release.js";
import { predictLeftBehind } from "./left-behind.js";
import type { Snapshot } from "./load.js";
import { predictClashes } from "./predict.js";
import type { Situation } from "./standing.js";

export function consult(snapshot: Snapshot, analysis: Analysis): { verdicts: Verdict[]; use: SnapshotUse } {
  const concerned = analysis.concerned.filter(({ unit }) => !unit.trial);
  const situations = new Map(
    concerned.flatMap((manifest) => {
      const situation = situationOf(manifest, snapshot, analysis);
      return situation ? [[manifest, situation] as const] : [];
    }),
  );
  const gapsAround = gapFinder(snapshot);
  const results = concerned.flatMap((manifest): Result[] => {
    const situation = situations.get(manifest);
    return situation ? resultsIn(situation, analysis) : resultsOf(gapsAround(manifest), []);
  });
  const copies = groupBy(situations.keys(), copyKeyOf);
  const unseen = [...situations.values()].flatMap((situation) => unseenHandovers(situation, analysis));
  const sharpened = [...analysis.verdicts, ...unseen].flatMap((verdict) => {
    const situation = verdict.problem.manifest && situations.get(verdict.problem.manifest);
    if (!situation) return verdict;
    const { manifest } = situation;
    const judged = turnsOutClientSide(situation) ? underClientSide(verdict, manifest, analysis) : [verdict];
    return judged.flatMap((each) =>
      afterHandover(each, situation, spansClusters(copies.get(copyKeyOf(manifest)) ?? [])),
    );
  });
  const { file, takenAt, lastWrite, unreadable, records } = snapshot;
  const distinct = (manifests: Iterable<Manifest>): number => new Set([...manifests].map(identityOf)).size;
  return {
    verdicts: withTestimony(
      sharpened,
      { results: withoutRepeats(results, sharpened), isLive: false, evidence: "snapshot", server: "the snapshot" },
      analysis.rules,
    ),
    use: {
      file,
      takenAt,
      lastWrite,
      objects: records.size,
      checked: distinct(concerned),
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
    ({ home, deployer: { keys, declaredBy } }) => keys ?? `${home} ${declaredBy?.file ?? ""}`,
  );
  // An ApplicationSet's cluster generator serves whichever clusters Argo CD knows.
  const servesAllClusters = ({ deployer }: Manifest): boolean =>
    JSON.stringify(listAt(deployer.declaredBy?.body, "spec", "generators")).includes('"clusters":');
  return new Set(deployers).size > 1 || copies.some(servesAllClusters);
}

function situationOf(manifest: Manifest, snapshot: Snapshot, analysis: Analysis): Situation | undefined {
  const { apiVersion, kind } = manifest;
  // Whether a custom kind has namespaces is for the cluster to say.
  const identity = [manifest, { ...manifest, namespace: "" }]
    .map(identityOf)
    .find((candidate) => snapshot.records.has(candidate));
  if (identity === undefined) return undefined;
  const shape = Shape.ofBuiltIn(apiVersion, kind) ?? snapshot.shapeOf(apiVersion, kind) ?? shapeOf(manifest, analysis);
  const record = snapshot.records.get(identity)?.(shape);
  return record && { manifest, before: analysis.counterpartOf(manifest), record, identity, shape };
}

function resultsIn(situation: Situation, { claimsOn }: Analysis): Result[] {
  const { manifest, before } = situation;
  const predictFor = (version: Manifest, earlier: Manifest | undefined): Clash[] => {
    const upgraded = turnsOutClientSide(situation) ? asClientSide(version) : version;
    const sent = isInstalledOnce(version) ? { ...version, deployer: byHand(version) } : upgraded;
    const own = { ...situation, manifest: sent, before: earlier };
    // That a controller's field or the count outlives its line is the point of deleting the line.
    const isMeant = (path: Path): boolean =>
      isSamePath(path, REPLICAS) || claimsOn(manifest).some((claim) => startsWith(path, claim.path));
    return [...predictClashes(own), ...predictLeftBehind(own).filter(({ path }) => !isMeant(path))].map((clash) => ({
      ...clash,
      manifest: version,
    }));
  };
  return resultsOf(predictFor(manifest, before), before ? predictFor(before, before) : []);
}

/** An object that is simply not there is new, and conflicts with nobody. */
function gapFinder({ unreadable, records }: Snapshot): (manifest: Manifest) => Gap[] {
  const namesakes = lazy(() => groupBy(records.keys(), (identity) => identity.replace(/\/[^/]*/, "")));
  return (manifest) => {
    const { groupKind, name, namespace } = manifest;
    if (unreadable.some((gap) => gap.kind === groupKind && (gap.namespace ?? namespace) === namespace))
      return [gapIn(manifest, `its export could not read ${code(groupKind)}`)];
    // `kubectl apply --namespace` may send it anywhere.
    const isUnplaced = namespace === "default" && !hasKnownNamespace(manifest);
    const elsewhere = isUnplaced ? namesakes().get(`${groupKind}/${name}`)?.[0].split("/")[1] : undefined;
    return elsewhere ? [gapIn(manifest, `it names no namespace, and is in ${code(elsewhere)} there`)] : [];
  };
}

/** A guess adds nothing to a rule's finding about the same field. */
function withoutRepeats(results: readonly Result[], verdicts: readonly Verdict[]): Result[] {
  const byManifest = groupBy(verdicts, ({ problem }) => problem.manifest);
  return results.filter(({ observation }) => {
    if (observation.outcome === "unknown" || !observation.doubt) return true;
    return !byManifest
      .get(observation.manifest)
      ?.some(({ problem: { outcome, path } }) => outcome && path?.length && startsWith(observation.path, path));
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
