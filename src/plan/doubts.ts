// Why an object that the head's render lacks may be deployed all the same.
import type { BothRevisions } from "../deployers/render-jobs.js";
import { textOf } from "../render/files.js";
import type { Tree } from "../run/context.js";
import type { Manifest } from "../units/unit.js";
import type { Pair } from "./pairs.js";

const QUESTION_TO_CLUSTER = /\.Capabilities\.APIVersions\b|\blookup\s/g;

export function doubtAboutInventory({ base, head }: Pair, tree: Tree): string | undefined {
  if (base?.isGuess) return "Only the cluster knows whether this folder is deployed.";
  if (base && head && base.chartName !== head.chartName)
    return "The chart has a new name, and nothing here shows what its releases are called.";
  if (base && head && base.cluster.destination !== head.cluster.destination)
    return "That holds if the new destination is the same cluster as the old one.";
  if (head?.valuesFiles?.some(tree.isTouched)) return "Another values file that is layered with this one may keep it.";
  return undefined;
}

/** The render has no cluster to answer a template's questions. */
export function doubtAboutTemplate({ file }: Manifest, trees: Required<BothRevisions<Tree>>): string | undefined {
  const questionsIn = ({ revision }: Tree): number => {
    const template = /(?:^|\/)templates\//.test(file) ? revision.files.get(file) : undefined;
    return template ? (textOf(template).match(QUESTION_TO_CLUSTER)?.length ?? 0) : 0;
  };
  return questionsIn(trees.head) > questionsIn(trees.base)
    ? "Its template now asks what the cluster has, so it may still be printed there."
    : undefined;
}
