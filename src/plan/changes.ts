// Finds the inventories that a change affects, and what each of them gains and loses.
import { posix } from "node:path";
import { memoize } from "../collections.js";
import type { ReleaseSetting } from "../deployers/pruning.js";
import type { BothRevisions, SelectedJobs } from "../deployers/render-jobs.js";
import { mayBecomeEqual } from "../manifest/placeholders.js";
import { candidatesIn } from "../render/files.js";
import { hasChart } from "../render/helm/chart.js";
import type { RenderResult } from "../render/job.js";
import type { Tree } from "../run/context.js";
import { ancestorsOf } from "../source/folders.js";
import { isSample } from "../source/samples.js";
import { keyOfCluster } from "./clusters.js";
import { type Difference, differenceOf, hasNewGap } from "./difference.js";
import { doubtAboutInventory } from "./doubts.js";
import type { Identify } from "./identity.js";
import { inventoriesOf, releasesOf } from "./inventories.js";
import type { Contents, Inventory } from "./inventory.js";
import { type Pair, type PairedInventories, pairInventories } from "./pairs.js";

export interface Change extends Pair, Difference {
  /** Its objects are deployed for the first time, and not upgraded. */
  readonly isInstall: boolean;
  /** The head leaves it with no object at all. */
  readonly isEmptied: boolean;
  /** Why it may be deployed differently from how it was rendered here. */
  readonly doubt?: string;
  /** The setting whose change makes the deployer uninstall the release first. */
  readonly reinstalledFor?: ReleaseSetting;
}

export interface Changes extends PairedInventories {
  readonly changes: readonly Change[];
  /** The inventories of the base whose deployer has turned to another cluster. */
  readonly abandoned: readonly Inventory[];
  readonly trees: Both<Tree>;
  readonly identify: Identify;
}

export type Both<Part> = Required<BothRevisions<Part>>;

export async function changesOf(
  jobs: Both<SelectedJobs>,
  rendered: Both<RenderResult>,
  identify: Identify,
): Promise<Changes> {
  const trees = { base: jobs.base.all.tree, head: jobs.head.all.tree };
  const [base, head] = await Promise.all([
    inventoriesOf(jobs.base, rendered.base),
    inventoriesOf(jobs.head, rendered.head),
  ]);
  const isAffected = ({ base, head }: Pair): boolean =>
    base?.isSelected === true ||
    head?.isSelected === true ||
    (base !== undefined && head !== undefined && (base.settings !== head.settings || movesCluster(base, head)));

  // Releases show only once their parent is rendered, and one may have moved to another parent.
  const parents = pairInventories(base, head).pairs.filter((pair) => isAffected(pair) || !pair.base || !pair.head);
  const releasesIn = async (side: "base" | "head"): Promise<Inventory[]> =>
    (await Promise.all(parents.flatMap((pair) => (pair[side] ? releasesOf(pair[side], trees[side]) : [])))).flat();
  const paired = pairInventories([...base, ...(await releasesIn("base"))], [...head, ...(await releasesIn("head"))]);

  // Many clusters share one render, which is compared once.
  const compare = memoize((before?: Contents) =>
    memoize((after?: Contents) => memoize((isSame: boolean) => differenceOf(before, after, isSame, identify))),
  );
  async function changeOf(pair: Pair): Promise<Change[]> {
    if (!isComparable(pair, trees)) return [];
    const [before, after] = await Promise.all([pair.base?.contents(), pair.head?.contents()]);
    const reinstalledFor = changedReleaseSetting(pair);
    const isSame = pair.base?.settings === pair.head?.settings && !reinstalledFor;
    const { removed, added, kept } = compare(before)(after)(isSame);
    // What did not render is neither removed nor added.
    const isWhole = (own?: Inventory, contents?: Contents, other?: Contents): boolean =>
      !own || (contents !== undefined && !hasNewGap(contents, other));
    return [
      {
        ...pair,
        kept,
        removed: isWhole(pair.head, after, before) ? removed : [],
        added: isWhole(pair.base, before, after) ? added : [],
        isEmptied:
          removed.length > 0 && after?.documents.every((document) => document.manifests().length === 0) === true,
        isInstall: reinstalledFor !== undefined || (!pair.base && !isInOldChart(pair.latest, trees.base)),
        doubt: doubtAboutInventory(pair, trees.head),
        reinstalledFor,
      },
    ];
  }
  const unread = { base: base.filter(({ isUnread }) => isUnread), head: head.filter(({ isUnread }) => isUnread) };
  const affected = paired.pairs.flatMap((pair): Pair[] => {
    const { base, head } = pair;
    if (!base || !head) return mayBeUnread(pair.latest, base ? unread.head : unread.base) ? [] : [pair];
    // In the cluster to which a deployer turns, all its objects are new.
    if (movesCluster(base, head)) return [{ head, latest: head }];
    return isAffected(pair) ? [pair] : [];
  });
  const changes = (await Promise.all(affected.map(changeOf))).flat();
  const abandoned = paired.pairs.flatMap(({ base, head }) => (base && head && movesCluster(base, head) ? base : []));
  return { ...paired, changes, abandoned, trees, identify };
}

/** A release that one side lacks may be in the part of its list that could not be read there. */
function mayBeUnread({ home }: Inventory, unread: readonly Inventory[]): boolean {
  return unread.some((other) => other.home.root === home.root);
}

function movesCluster(base: Inventory, head: Inventory): boolean {
  const [from, to] = [base.cluster.destination, head.cluster.destination];
  // An Application calls a cluster by its name or by its address, and a switch between the two mostly means the same one.
  const isRespelt = from !== undefined && to !== undefined && from.includes("://") !== to.includes("://");
  return keyOfCluster(base.home) === keyOfCluster(head.home) && from !== to && !isRespelt;
}

/** Whether what differs between the two sides would also happen to a cluster. */
function isComparable({ base, head, latest }: Pair, trees: Both<Tree>): boolean {
  const { type, folder, valuesFiles = [] } = latest;
  // Nobody upgrades from one version of a test's values to the next.
  if (valuesFiles.some((path) => isForTests(posix.relative(folder, path)) && trees.head.isTouched(path))) return false;
  if ((base && head) || type === "declared") return true;
  // A folder that only stops being a root, or a file that a kustomization now lists, is deployed as before.
  const { revision } = base ? trees.head : trees.base;
  const file = revision.files.get(folder);
  return type === "file" ? !file || candidatesIn(file).length === 0 : !revision.hasFolder(folder);
}

/** A new file in a chart's `crds/` is new only in an upgrade, unless the chart itself is new. */
function isInOldChart({ type, folder }: Inventory, { revision }: Tree): boolean {
  return type === "file" && ancestorsOf(folder).some((ancestor) => hasChart(revision, ancestor));
}

function changedReleaseSetting({ base, head }: Pair): ReleaseSetting | undefined {
  return head?.pruning.releaseSettings?.find(({ title, value }) => {
    const earlier = base?.pruning.releaseSettings?.find((setting) => setting.title === title)?.value;
    return value !== undefined && earlier !== undefined && value !== earlier && !mayBecomeEqual(value, earlier);
  });
}

function isForTests(pathInChart: string): boolean {
  return pathInChart.startsWith("ci/") || isSample(pathInChart);
}
