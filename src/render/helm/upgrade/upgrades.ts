// Decides which renders of a chart are followed by a render of its upgrade, and shares the results among them.
import { memoizeWeakly } from "../../../collections.js";
import type { Mapping } from "../../../manifest/value.js";
import { asRenderError, type NotChecked, ProgramError, RenderError } from "../../../units/not-checked.js";
import type { UpgradeRenders } from "../../../units/upgrade-renders.js";
import { type Chart, resolveSource } from "../chart.js";
import type { Release } from "../command.js";
import type { ChartCopy } from "../copy.js";
import { isDeliberate, lacksValue, placeOfFailure, reasonOf } from "../failure.js";
import { renderUpgrade, type FirstRender, type Upgrade, versionsIn } from "./render-upgrade.js";
import { ASKS_IF_UPGRADE, LOOKUP, callsOf } from "./template-calls.js";
import { type Risk, riskOf, VOLUME } from "./risks.js";

export interface WithUpgrades extends Pick<FirstRender, "documents" | "reached"> {
  /** By the body that the documents have. */
  readonly upgrades: ReadonlyMap<Mapping, UpgradeRenders>;
  /** Says so if an upgrade that was worth rendering did not render. */
  readonly notChecked: readonly NotChecked[];
}

/** The upgrade that has been rendered for each risk, or why it did not render. */
const upgradesOf = memoizeWeakly<ChartCopy, Map<string, Promise<Upgrade | RenderError>>>(() => new Map());

/** The charts that refused an upgrade without a cluster, with values that someone wrote. */
const refusing = new WeakSet<ChartCopy>();

/** A chart that refuses an upgrade costs three renders. For each trial of the search, the install alone will do. */
export function startsAsUpgrade(copy: ChartCopy, { isUpgrade, isTrial }: Release): boolean {
  return isUpgrade && !(isTrial && refusing.has(copy));
}

/** Whether an upgrade may have failed only because `lookup` did not find what the install makes. */
export function mayLackLiveObjects(reason: string, copy: ChartCopy, { upgrades }: Release): boolean {
  if (upgrades !== "in-cluster" || !(isDeliberate(reason) || lacksValue(reason))) return false;
  const calls = callsOf(copy.contents.contents);
  return calls.has(LOOKUP) && calls.has(ASKS_IF_UPGRADE);
}

/**
 * If the render is an install that took the place of a failed upgrade, that upgrade must now work with what the install
 * made. Otherwise this throws its `ProgramError`.
 */
export async function withUpgrades(chart: Chart, render: FirstRender, values: Mapping): Promise<WithUpgrades> {
  const { release, isUpgrade, copy, documents, reached } = render;
  const wasRefused = !isUpgrade && startsAsUpgrade(copy, release);
  if (wasRefused && !release.isTrial) refusing.add(copy);
  const risks = release.upgrades ? risksIn(chart, render, values) : new Map<Mapping, Risk>();
  const known = upgradesOf(copy);
  const open = [...risks.values()].filter(({ key }) => !known.has(key));
  const raisesVersions = open.some(({ mayHoldVersion }) => mayHoldVersion);
  const lookups = { missed: 0 };
  const own =
    open.length > 0 || wasRefused
      ? renderUpgrade(render, raisesVersions, () => lookups.missed++).catch(asRenderError)
      : undefined;
  if (own) for (const { key } of open) known.set(key, own);

  const upgrade = await own;
  // A real cluster may have what `lookup` missed, such as a Secret that the user creates. And a Helm that cannot use the
  // lookup server fails outside the templates. Neither says anything against the chart.
  if (wasRefused && lookups.missed === 0 && upgrade instanceof ProgramError && upgrade.output.includes("/templates/"))
    throw upgrade;
  const upgrades = new Map<Mapping, UpgradeRenders>();
  let failure = upgrade instanceof RenderError ? upgrade : undefined;
  for (const [body, { key }] of risks) {
    const shared = await known.get(key);
    if (shared instanceof RenderError) failure ??= shared;
    const renders = shared instanceof RenderError ? undefined : shared?.rendersOf(body);
    if (renders) upgrades.set(body, renders);
  }
  const notChecked = failure ? [notRendered(chart, failure)] : [];
  // Whichever render ends first is followed by the upgrade, so objects that only the upgrade prints are left out to keep
  // the result the same from run to run. Their lines then do not count as reached.
  if (!upgrade || upgrade instanceof RenderError || (!wasRefused && upgrade.added.length > 0))
    return { documents, reached, upgrades, notChecked };
  return {
    documents: [...documents, ...upgrade.added],
    reached: new Set([...reached, ...upgrade.reached]),
    upgrades,
    notChecked,
  };
}

/** Helm's message is left out, because it may quote a Secret that `lookup` read. */
function notRendered(chart: Chart, failure: RenderError): NotChecked {
  const place = failure instanceof ProgramError ? placeOfFailure(chart, reasonOf(failure)) : undefined;
  const reason = "it does not render with the objects that the install makes";
  return { type: "upgrade", origin: place ?? chart.metadata.trace(["name"]), reason };
}

/** A packed subchart is not the user's to fix, so its objects have no risk. */
function risksIn(chart: Chart, { release, copy, documents }: FirstRender, values: Mapping): Map<Mapping, Risk> {
  const facts = {
    values,
    calls: callsOf(copy.contents.contents),
    versions: versionsIn(copy),
    hasCluster: release.upgrades === "in-cluster",
    hasVolume: documents.some(({ document }) => VOLUME.test(document.text)),
  };
  const risks = new Map<Mapping, Risk>();
  for (const { source, document } of documents) {
    const { file, prefix } = resolveSource(chart, source);
    if (!file || !source.includes("/templates/") || document.kind === "CustomResourceDefinition") continue;
    if (release.checksUpgradeOf?.(file) === false) continue;
    for (const { body } of document.objects()) {
      const risk = riskOf(body, { file, prefix }, facts);
      if (risk)
        risks.set(body, {
          ...risk,
          key: `${release.upgrades ?? ""} ${release.name} ${release.namespace} ${risk.key}`,
        });
    }
  }
  return risks;
}
