// Renders a chart as an install, and then as the upgrades that follow it.
import { lazy, memoizeWeakly } from "../../../collections.js";
import { isSameValue, type Mapping, textAt } from "../../../manifest/value.js";
import type { Sandbox } from "../../../run/sandbox.js";
import type { UpgradeRenders } from "../../../units/upgrade-renders.js";
import type { Branch } from "../branches.js";
import type { Helm } from "../cached-helm.js";
import { type HelmDocument, type Release, splitOutput } from "../command.js";
import { type ChartCopy, chartCopyOf } from "../copy.js";
import { runWithLookup } from "./with-lookup.js";
import { versionPatternOf, withLaterClock, withRaisedVersions, withSecondRevision } from "./next-release.js";
import { ASKS_IF_UPGRADE, LOOKUP, callsOf, VOLATILE } from "./template-calls.js";
import { fixedPartsOf } from "./risks.js";

/** A render that has succeeded. */
export interface FirstRender {
  readonly release: Release;
  /** It is false for a release that `isUpgrade`, if the chart refuses an upgrade without a cluster. */
  readonly isUpgrade: boolean;
  readonly copy: ChartCopy;
  /** The arguments of `helm template`, without the chart's path. */
  readonly args: readonly string[];
  readonly documents: readonly HelmDocument[];
  readonly reached: ReadonlySet<Branch>;
  readonly sandbox: Sandbox;
  readonly helm: Helm;
}

export interface Upgrade {
  readonly rendersOf: (body: Mapping) => UpgradeRenders | undefined;
  /** What the upgrade to the same version prints beyond the documents of the render. */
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

/**
 * Throws a `RenderError` if the install or an upgrade does not render. `onMiss` is called if `lookup` asks for an object
 * that the install does not make.
 */
export async function renderUpgrade(
  render: FirstRender,
  raisesVersions: boolean,
  onMiss: () => void,
): Promise<Upgrade> {
  const { release, isUpgrade, copy, args, documents, sandbox } = render;
  const calls = callsOf(copy.contents.contents);
  const hasCluster = release.upgrades === "in-cluster";
  const usesServer = hasCluster && calls.has(LOOKUP);
  const copies = laterCopiesOf(sandbox)(copy)[release.upgrades ?? "offline"];
  const installArgs = args.filter((arg) => arg !== "--is-upgrade");
  const upgradeArgs = hasCluster ? installArgs.toSpliced(1, 0, "--is-upgrade") : installArgs;
  const printed = objectsIn(documents);
  const identityOf = identityIn(release.namespace);
  const runOffline = render.helm.run;
  const run = (all: readonly string[], installed: readonly Mapping[]): Promise<string> =>
    usesServer
      ? runWithLookup(all, { release, installed, printed, lookedUp: calls.lookedUp, onMiss }, sandbox)
      : runOffline(all);

  async function upgradeFrom(installed: readonly Mapping[]): Promise<Upgrade> {
    async function upgradeToSame(): Promise<{ documents: readonly HelmDocument[]; reached: ReadonlySet<Branch> }> {
      if (!usesServer && !calls.has(VOLATILE) && isUpgrade === hasCluster) return { documents, reached: new Set() };
      const tracked = usesServer && release.tracksBranches ? copies.same().instrumented() : undefined;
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
      rendersOf(body) {
        const identity = identityOf(body);
        const first = before?.get(identity);
        return first && { installed: first, upgraded: upgraded?.get(identity), raised: raised?.get(identity) };
      },
      added: same.documents.filter(({ id }) => !ids.has(id)),
      reached: same.reached,
    };
  }

  const needsInstall = isUpgrade && calls.has(ASKS_IF_UPGRADE);
  const installed = needsInstall ? objectsIn(splitOutput(await runOffline([...installArgs, copy.folder()]))) : printed;
  const upgrade = await upgradeFrom(installed);
  // With a server, Helm 4 gives a chart other `.Capabilities` than without one. That must not pass for a change.
  const isInDoubt =
    usesServer && calls.has(/\.Capabilities\b/) && installed.some((body) => altersFixedPart(upgrade.rendersOf(body)));
  return isInDoubt ? upgradeFrom(objectsIn(splitOutput(await run([...installArgs, copy.folder()], [])))) : upgrade;
}

function altersFixedPart(upgrade: UpgradeRenders | undefined): boolean {
  return (
    upgrade?.upgraded !== undefined && !isSameValue(fixedPartsOf(upgrade.installed), fixedPartsOf(upgrade.upgraded))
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
