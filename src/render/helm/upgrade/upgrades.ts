// Decides which renders of a chart are followed by a rehearsed upgrade, and shares the results among them.
import { memoizeWeakly } from "../../../collections.js";
import type { Mapping } from "../../../manifest/value.js";
import { ProgramError, RenderError } from "../../../units/not-checked.js";
import type { Rehearsal } from "../../../units/rehearsal.js";
import { type Chart, resolveSource } from "../chart.js";
import type { Release } from "../command.js";
import type { ChartCopy } from "../copy.js";
import { isDeliberate, lacksValue } from "../failure.js";
import { rehearse, type Rendering, type Upgrade, versionsIn } from "./rehearse.js";
import { ASKS_IF_UPGRADE, LOOKUP, sourcesOf } from "./sources.js";
import { type Stake, stakeOf, VOLUME } from "./stakes.js";

export interface Rehearsed extends Pick<Rendering, "documents" | "reached"> {
  /** By the body that the documents have. */
  readonly rehearsals: ReadonlyMap<Mapping, Rehearsal>;
}

/** The upgrade that has been rehearsed for each stake, or why it did not render. */
const upgradesOf = memoizeWeakly<ChartCopy, Map<string, Promise<Upgrade | RenderError>>>(() => new Map());

/** Whether an upgrade may have failed only because `lookup` did not find what the install makes. */
export function mayLackLiveObjects(reason: string, copy: ChartCopy, { upgrades }: Release): boolean {
  if (upgrades !== "in-cluster" || !(isDeliberate(reason) || lacksValue(reason))) return false;
  const sources = sourcesOf(copy.contents.contents);
  return sources.has(LOOKUP) && sources.has(ASKS_IF_UPGRADE);
}

/**
 * If the rendering is an install that took the place of a failed upgrade, that upgrade must now work. Otherwise this
 * throws its `ProgramError`.
 */
export async function withRehearsals(chart: Chart, rendering: Rendering, values: Mapping): Promise<Rehearsed> {
  const { release, isUpgrade, copy, documents, reached } = rendering;
  const wasRefused = release.isUpgrade && !isUpgrade;
  const stakes = release.upgrades ? stakesIn(chart, rendering, values) : new Map<Mapping, Stake>();
  const known = upgradesOf(copy);
  const open = [...stakes.values()].filter(({ key }) => !known.has(key));
  const raisesVersions = open.some(({ mayHoldVersion }) => mayHoldVersion);
  const own = open.length > 0 || wasRefused ? rehearse(rendering, raisesVersions).catch(asFailure) : undefined;
  if (own) for (const { key } of open) known.set(key, own);

  const upgrade = await own;
  // A Helm that cannot use the stand-in fails outside the templates, which says nothing against the chart.
  if (wasRefused && upgrade instanceof ProgramError && upgrade.output.includes("/templates/")) throw upgrade;
  const rehearsals = new Map<Mapping, Rehearsal>();
  for (const [body, { key }] of stakes) {
    const shared = await known.get(key);
    const rehearsal = shared instanceof RenderError ? undefined : shared?.rehearsalOf(body);
    if (rehearsal) rehearsals.set(body, rehearsal);
  }
  // Which render of a chart rehearses an upgrade is left to chance, so the others' objects must not depend on it. A
  // line counts as reached only if its object is checked.
  if (!upgrade || upgrade instanceof RenderError || (!wasRefused && upgrade.added.length > 0))
    return { documents, reached, rehearsals };
  return {
    documents: [...documents, ...upgrade.added],
    reached: new Set([...reached, ...upgrade.reached]),
    rehearsals,
  };
}

function asFailure(error: unknown): RenderError {
  if (error instanceof RenderError) return error;
  throw error;
}

/** A packed subchart is not the user's to fix, so its objects have no stake. */
function stakesIn(chart: Chart, { release, copy, documents }: Rendering, values: Mapping): Map<Mapping, Stake> {
  const circumstances = {
    values,
    sources: sourcesOf(copy.contents.contents),
    versions: versionsIn(copy),
    hasCluster: release.upgrades === "in-cluster",
    hasVolume: documents.some(({ document }) => VOLUME.test(document.text)),
  };
  const stakes = new Map<Mapping, Stake>();
  for (const { source, document } of documents) {
    const { file, prefix } = resolveSource(chart, source);
    if (!file || !source.includes("/templates/") || document.kind === "CustomResourceDefinition") continue;
    for (const { body } of document.objects()) {
      const stake = stakeOf(body, { file, prefix }, circumstances);
      if (stake)
        stakes.set(body, {
          ...stake,
          key: `${release.upgrades ?? ""} ${release.name} ${release.namespace} ${stake.key}`,
        });
    }
  }
  return stakes;
}
