// The Applications are often in another repository, and then only Argo CD's annotations show who deploys this one.
// One annotation speaks for what an Application would deploy with it: a kustomization, a chart, or a folder's own files.
import { posix } from "node:path";
import { groupBy, lazy, memoize, memoizeWeakly } from "../../collections.js";
import { type Origin, originAt, originIn, placeOf } from "../../manifest/origin.js";
import { mappingAt, textAt } from "../../manifest/value.js";
import { candidatesIn, textOf } from "../../render/files.js";
import { type Chart, chartsOf, looksPublished } from "../../render/helm/chart.js";
import { isPublished } from "../../render/helm/renderer.js";
import { guardsAt } from "../../render/helm/templates.js";
import { graphOf, KUSTOMIZATION_NAMES } from "../../render/kustomize/graph.js";
import type { Tree } from "../../run/context.js";
import type { SourceFile } from "../../source/file.js";
import { isSample } from "../../source/samples.js";
import type { DetectedSettings } from "../../units/apply-settings.js";
import { code } from "../../words.js";
import { repositoryIndexOf } from "../repository-index.js";

const GROUP = "argocd.argoproj.io";
const NAMES = "sync-wave|sync-options|hook|hook-delete-policy|compare-options|tracking-id|instance";
const KEY = new RegExp(`^argocd\\.argoproj\\.io/(?:${NAMES})$`);
/** A JSON patch writes the slash as `~1`. */
const ON_A_LINE = new RegExp(`^[^#\\n]*?(argocd\\.argoproj\\.io(?:/|~1)(?:${NAMES}))(?![\\w-])`, "gm");

/** What carries these too is written for more than one deployer, or is a chart's output. */
const OF_HELM = /helm\.sh\/(?:hook|chart)\b/;
const OF_FLUX = /kustomize\.toolkit\.fluxcd\.io\/(?!v\d)/;

const INFERRED = {
  alternative: "argocd-ssa",
  doubt: "That does not happen if its Application, which is not in this repository, sets `ServerSideApply=true`.",
} as const;

interface Sign {
  readonly key: string;
  readonly origin: Origin;
}

function signsOnLines(file: SourceFile): Sign[] {
  return Array.from(textOf(file).matchAll(ON_A_LINE), ({ 1: key = "", index }) => ({
    key: key.replace("~1", "/"),
    origin: originAt(file, index),
  }));
}

const signIn = memoizeWeakly((file: SourceFile): Sign | undefined => {
  if (!textOf(file).includes(GROUP)) return undefined;
  if (KUSTOMIZATION_NAMES.includes(posix.basename(file.path))) return signsOnLines(file)[0];
  for (const document of candidatesIn(file).filter(({ text }) => text.includes(GROUP) && !OF_HELM.test(text)))
    for (const { body, path } of document.objects()) {
      // Projects annotate their CRDs for whoever installs them, and an Application's options are about its own objects.
      if (body.kind === "CustomResourceDefinition") continue;
      const isApplication = textAt(body, "kind")?.startsWith("Application") === true;
      for (const map of ["annotations", "labels"]) {
        const keys = Object.keys(mappingAt(body, "metadata", map));
        const key = keys.find((each) => KEY.test(each) && !(isApplication && each.endsWith("/compare-options")));
        if (!key) continue;
        // Every folder is searched in each run, and a key that is written once needs no parser to find its line.
        const offset = document.text.indexOf(key);
        if (offset >= 0 && offset === document.text.lastIndexOf(key))
          return { key, origin: originAt(file, document.start + offset) };
        return { key, origin: originIn(document, [...path, "metadata", map, key]) };
      }
    }
  return undefined;
});

function signAmong(files: readonly SourceFile[]): Sign | undefined {
  const marked = files.find((file) => signIn(file));
  const sign = marked && signIn(marked);
  return sign && !files.some((file) => OF_FLUX.test(textOf(file))) ? sign : undefined;
}

/** A chart that others install only offers the annotations. One of the team's own prints them whatever its values are. */
function signInChart(chart: Chart, { config }: Tree): Sign | undefined {
  if (looksPublished(chart) || isPublished(chart, config)) return undefined;
  const templates = [...chart.files].flatMap(([path, file]) => (/^templates\/[^_]*\.ya?ml$/.test(path) ? file : []));
  return templates
    .filter((file) => textOf(file).includes(GROUP) && !/helm\.sh\/hook|CustomResourceDefinition/.test(file.text))
    .flatMap(signsOnLines)
    .find(({ origin }) => guardsAt(origin.file, origin.start).length === 0);
}

/** Returns a function that takes a plain file, or the folder of a kustomization or a chart. */
export function settingsFromSignsIn(tree: Tree): (path: string) => DetectedSettings | undefined {
  const { revision } = tree;
  const { files } = repositoryIndexOf(tree);
  const hasAny = lazy(() => files.some(([, file]) => textOf(file).includes(GROUP)));
  const byFolder = lazy(() => groupBy(files, ([path]) => posix.dirname(path)));
  const ofFolder = memoize((folder: string) =>
    settingsOf(signAmong((byFolder().get(folder) ?? []).map(([, file]) => file))),
  );

  function ofRoot(folder: string): Sign | undefined {
    const [graph, chart] = [graphOf(revision), chartsOf(revision)(folder)];
    const root = graph.kustomizationAt(folder);
    if (chart || !root) return chart && signInChart(chart, tree);
    const paths = graph
      .closureOf(root)
      .flatMap((each) => [graph.fileOf(each.folder)?.path ?? "", ...graph.pathsOf(each)]);
    return signAmong(paths.flatMap((path) => revision.files.get(path) ?? []));
  }

  return memoize((path: string) => {
    if (!hasAny()) return undefined;
    const file = revision.files.get(path);
    if (!file) return settingsOf(ofRoot(path));
    // Examples lie side by side without being deployed together.
    return isSample(path) ? settingsOf(signAmong([file])) : ofFolder(posix.dirname(path));
  });
}

function settingsOf(sign: Sign | undefined): DetectedSettings | undefined {
  return sign && settingsShownBy(sign);
}

/** The base and the head get one object for an unchanged sign, and so see that its files are applied as before. */
const settingsShownBy = memoizeWeakly(({ key, origin }: Sign): DetectedSettings => {
  const reason = `${code(key)} in ${code(placeOf(origin))} shows Argo CD`;
  return { applier: "argocd", reason, inferred: INFERRED };
});
