// Rehearses an upgrade: renders a chart as an install, and then as the upgrades that follow it.
import { lazy, memoizeWeakly } from "../../../collections.js";
import { isSameValue, type Mapping, textAt } from "../../../manifest/value.js";
import type { Sandbox } from "../../../run/sandbox.js";
import type { Rehearsal } from "../../../units/rehearsal.js";
import type { Branch } from "../branches.js";
import { type HelmDocument, helmOf, type Release, splitOutput } from "../command.js";
import { type ChartCopy, chartCopyOf } from "../copy.js";
import { runInCluster } from "./in-cluster.js";
import { versionPatternOf, withLaterClock, withRaisedVersions, withSecondRevision } from "./later-copy.js";
import { ASKS_IF_UPGRADE, LOOKUP, sourcesOf, VOLATILE } from "./sources.js";
import { fixedPartsOf } from "./stakes.js";

/** A render that has succeeded. */
export interface Rendering {
  readonly release: Release;
  /** It is false for a release that `isUpgrade`, if the chart refuses an upgrade without a cluster. */
  readonly isUpgrade: boolean;
  readonly copy: ChartCopy;
  /** The arguments of `helm template`, without the chart's path. */
  readonly args: readonly string[];
  readonly documents: readonly HelmDocument[];
  readonly reached: ReadonlySet<Branch>;
  readonly sandbox: Sandbox;
}

export interface Upgrade {
  readonly rehearsalOf: (body: Mapping) => Rehearsal | undefined;
  /** What the upgrade to the same version prints beyond the documents of the rendering. */
  readonly added: readonly HelmDocument[];
  readonly reached: ReadonlySet<Branch>;
}

export const versionsIn = memoizeWeakly(({ contents }: ChartCopy) => versionPatternOf(contents.contents));

/** The copies for the upgrades. A deployer without a cluster renders revision 1 every time. */
const laterCopiesOf = memoizeWeakly((sandbox: Sandbox) =>
  memoizeWeakly(({ contents, leftOut }: ChartCopy) => {
    const copiesFor = (hasCluster: boolean): Record<"same" | "raised", () => ChartCopy> => {
      const later = lazy(() =>
        withLaterClock(hasCluster ? withSecondRevision(contents.contents) : contents.contents, leftOut),
      );
      return {
        same: lazy(() => chartCopyOf({ ...contents, contents: later() }, sandbox, leftOut)),
        raised: lazy(() => chartCopyOf({ ...contents, contents: withRaisedVersions(later()) }, sandbox, leftOut)),
      };
    };
    return { "in-cluster": copiesFor(true), offline: copiesFor(false) };
  }),
);

/** Throws a `RenderError` if the install or an upgrade does not render. */
export async function rehearse(rendering: Rendering, raisesVersions: boolean): Promise<Upgrade> {
  const { release, isUpgrade, copy, args, documents, sandbox } = rendering;
  const sources = sourcesOf(copy.contents.contents);
  const hasCluster = release.upgrades === "in-cluster";
  const usesStandIn = hasCluster && sources.has(LOOKUP);
  const copies = laterCopiesOf(sandbox)(copy)[release.upgrades ?? "offline"];
  const installArgs = args.filter((arg) => arg !== "--is-upgrade");
  const upgradeArgs = hasCluster ? installArgs.toSpliced(1, 0, "--is-upgrade") : installArgs;
  const printed = objectsIn(documents);
  const identityOf = identityIn(release.namespace);
  const runOffline = (all: readonly string[]): Promise<string> => sandbox.run(helmOf(sandbox), all);
  const run = (all: readonly string[], installed: readonly Mapping[]): Promise<string> =>
    usesStandIn
      ? runInCluster(all, { release, installed, printed, lookedUp: sources.lookedUp }, sandbox)
      : runOffline(all);

  async function upgradeFrom(installed: readonly Mapping[]): Promise<Upgrade> {
    async function upgradeToSame(): Promise<{ documents: readonly HelmDocument[]; reached: ReadonlySet<Branch> }> {
      if (!usesStandIn && !sources.has(VOLATILE) && isUpgrade === hasCluster) return { documents, reached: new Set() };
      const tracked = usesStandIn && release.tracksBranches ? copies.same().instrumented() : undefined;
      const text = await run([...upgradeArgs, tracked?.folder ?? copies.same().folder()], installed);
      const { output, reached } = tracked?.read(text) ?? { output: text, reached: new Set<Branch>() };
      return { documents: splitOutput(output), reached };
    }
    const [same, raisedOutput] = await Promise.all([
      upgradeToSame(),
      raisesVersions ? run([...upgradeArgs, copies.raised().folder()], installed) : "",
    ]);
    const [before, upgraded, raised] = [installed, objectsIn(same.documents), objectsIn(splitOutput(raisedOutput))].map(
      (objects) => new Map(objects.map((body) => [identityOf(body), body])),
    );
    const ids = new Set(documents.map(({ id }) => id));
    return {
      rehearsalOf(body) {
        const identity = identityOf(body);
        const first = before?.get(identity);
        return first && { installed: first, upgraded: upgraded?.get(identity), raised: raised?.get(identity) };
      },
      added: same.documents.filter(({ id }) => !ids.has(id)),
      reached: same.reached,
    };
  }

  const needsInstall = isUpgrade && sources.has(ASKS_IF_UPGRADE);
  const installed = needsInstall ? objectsIn(splitOutput(await runOffline([...installArgs, copy.folder()]))) : printed;
  const upgrade = await upgradeFrom(installed);
  // With a server, Helm 4 gives a chart other `.Capabilities` than without one. That must not pass for a change.
  const isInDoubt =
    usesStandIn &&
    sources.has(/\.Capabilities\b/) &&
    installed.some((body) => altersFixedPart(upgrade.rehearsalOf(body)));
  return isInDoubt ? upgradeFrom(objectsIn(splitOutput(await run([...installArgs, copy.folder()], [])))) : upgrade;
}

function altersFixedPart(rehearsal: Rehearsal | undefined): boolean {
  return (
    rehearsal?.upgraded !== undefined &&
    !isSameValue(fixedPartsOf(rehearsal.installed), fixedPartsOf(rehearsal.upgraded))
  );
}

export function objectsIn(documents: readonly HelmDocument[]): Mapping[] {
  return documents.flatMap(({ document }) => document.objects().map(({ body }) => body));
}

/** An object without a namespace goes into that of the release. */
function identityIn(namespace: string): (body: Mapping) => string {
  return (body) =>
    [textAt(body, "kind"), textAt(body, "metadata", "namespace") || namespace, textAt(body, "metadata", "name")].join(
      "/",
    );
}
