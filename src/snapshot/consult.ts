// Checks the objects of a change against a snapshot, and lets it sharpen what the rules found.
import type { Analysis } from "../check/check.js";
import { byHand, isInstalledOnce } from "../check/chart-crd.js";
import { type Clash, gapIn, type Result, resultsOf } from "../check/observation.js";
import type { Verdict } from "../check/problem.js";
import { shapeOf } from "../check/schema.js";
import { withTestimony } from "../check/testimony.js";
import { isServerSide } from "../kubernetes/appliers.js";
import { spell } from "../kubernetes/field-path.js";
import { Shape } from "../kubernetes/shape.js";
import { identityOf, type Manifest } from "../manifest/unit.js";
import { isSamePath, type Path, startsWith, valueAt } from "../manifest/value.js";
import type { SnapshotUse } from "../report/finding.js";
import { code } from "../words.js";
import type { Snapshot } from "./load.js";
import { keepersOf, predictClashes, predictLeftovers, type Situation } from "./predict.js";

export function consult(snapshot: Snapshot, analysis: Analysis): { verdicts: Verdict[]; use: SnapshotUse } {
  const concerned = analysis.concerned.filter(({ unit }) => !unit.trial);
  const situations = new Map(
    concerned.flatMap((manifest) => {
      const situation = situationOf(manifest, snapshot, analysis);
      return situation ? [[manifest, situation] as const] : [];
    }),
  );
  const results = concerned.flatMap((manifest): Result[] => {
    const situation = situations.get(manifest);
    return situation ? resultsIn(situation, analysis) : resultsOf(gapsAround(manifest, snapshot), []);
  });
  const sharpened = analysis.verdicts.flatMap((verdict) => {
    const situation = verdict.problem.manifest && situations.get(verdict.problem.manifest);
    return situation ? afterHandover(verdict, situation) : verdict;
  });
  const { file, takenAt, lastWrite, unreadable, records } = snapshot;
  const distinct = (manifests: Iterable<Manifest>): number => new Set([...manifests].map(identityOf)).size;
  return {
    verdicts: withTestimony(
      sharpened,
      { results, isLive: false, evidence: "snapshot", server: "the snapshot" },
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
    const sent = isInstalledOnce(version) ? { ...version, deployer: byHand(version) } : version;
    const own = { ...situation, manifest: sent, before: earlier };
    // That a controller's field or the count outlives its line is the point of deleting the line.
    const isMeant = (path: Path): boolean =>
      isSamePath(path, ["spec", "replicas"]) || claimsOn(manifest).some((claim) => startsWith(path, claim.path));
    return [...predictClashes(own), ...predictLeftovers(own).filter(({ path }) => !isMeant(path))].map((clash) => ({
      ...clash,
      manifest: version,
    }));
  };
  return resultsOf(predictFor(manifest, before), before ? predictFor(before, before) : []);
}

function gapsAround(manifest: Manifest, { unreadable }: Snapshot): ReturnType<typeof gapIn>[] {
  const gap = unreadable.find(
    ({ kind, namespace }) => kind === manifest.groupKind && (namespace ?? manifest.namespace) === manifest.namespace,
  );
  return gap ? [gapIn(manifest, `its export could not read ${code(gap.kind)}`)] : [];
}

/** Once another manager owns the count, dropping it is safe. */
function afterHandover(verdict: Verdict, situation: Situation): Verdict[] {
  const { problem } = verdict;
  const { manifest, before, record } = situation;
  const { path = [], removal, rule } = problem;
  const isHandover = rule.id === "replicas-handover";
  if (!(isHandover || removal?.firstStep) || !isServerSide(manifest.deployer.applier)) return [verdict];
  const [keeper] = keepersOf(path, situation);
  const live = record.owners.flatMap(({ fields }) => fields).find(({ field }) => spell(field) === spell(path))?.mark;
  // Flux and Argo CD take a count that differs back within minutes, so its owner in the snapshot may be long gone.
  const isContested =
    ["flux", "argocd-ssa"].includes(manifest.deployer.applier) &&
    live !== valueAt((isHandover ? before : manifest)?.body, path);
  if (!keeper || isContested) return [verdict];
  const help = `Delete ${code(String(path.at(-1)))}. That is safe, as the snapshot shows that ${code(keeper.name)} owns the count already.`;
  return isHandover ? [] : [{ ...verdict, problem: { ...problem, help, removal: { isSafe: true } } }];
}
