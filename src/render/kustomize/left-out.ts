// Works out which files would have a say in a part that a build left out, such as a remote base. An edit to one of
// them was not checked, while an edit to an object that was built beside it was.
import { lazy } from "../../collections.js";
import { itemsOf, type TracedValue } from "../../manifest/traced-value.js";
import { listAt, mappingAt, textAt, type Value } from "../../manifest/value.js";
import type { NotChecked } from "../../units/not-checked.js";
import { textOf } from "../files.js";
import type { RenderOutput } from "../rendered-document.js";
import { contentsOf } from "./field-setters.js";
import { isComponent, type Kustomization, type KustomizationGraph, pathFrom } from "./graph.js";
import { PATCH_LISTS } from "./patches.js";

/** The settings that apply to every object that a kustomization collects. */
const APPLY_TO_ALL = [
  ...["namespace", "namePrefix", "nameSuffix", "commonLabels", "commonAnnotations", "labels"],
  ...["components", "transformers", "replacements", "replicas"],
];

export function patchesOf({ declaration }: Kustomization): TracedValue[] {
  return PATCH_LISTS.flatMap((key) => itemsOf(declaration, key));
}

export function withInputs(output: RenderOutput, root: Kustomization, graph: KustomizationGraph): RenderOutput {
  const inputsOf = ({ origin, inputs }: NotChecked): Map<string, string> => {
    const owners = graph
      .closureOf(root)
      .filter((member) => graph.pathsOf(member).includes(origin.file.path) || chartFolderHolds(member, origin, graph));
    const above = graph
      .closureOf(root)
      .filter((member) => graph.closureOf(member).some((each) => owners.includes(each)));
    const components = above.flatMap((member) => graph.linksOf(member).bases.filter(isComponent));
    const isBuilt = builtObjectsIn(output, graph.closureOf(root));
    const texts = new Map<string, string>();
    for (const [path, text] of [
      ...[...above, ...components].flatMap((member) => transformationsOf(member, output, isBuilt, graph)),
      ...owners.flatMap((owner) => generatorInputsOf(owner, origin, graph)),
      ...(inputs?.() ?? []),
    ])
      texts.set(path, (texts.get(path) ?? "") + text);
    return texts;
  };
  return {
    ...output,
    notChecked: output.notChecked.map((entry) => ({ ...entry, inputs: lazy(() => inputsOf(entry)) })),
  };
}

function chartFolderHolds(owner: Kustomization, { file }: NotChecked["origin"], graph: KustomizationGraph): boolean {
  return graph.linksOf(owner).charts.some(({ folder }) => file.path.startsWith(`${folder}/`));
}

type IsBuilt = (kind: string | undefined, name: string | undefined) => boolean;

/** Finds an object by the name that it had before the build added prefixes, suffixes and a generator's hash to it. */
function builtObjectsIn({ outputs }: RenderOutput, members: readonly Kustomization[]): IsBuilt {
  const built = outputs.flatMap(({ document }) => document.objects().map(({ body }) => body));
  const affixes = members
    .flatMap(({ declaration }) => ["namePrefix", "nameSuffix"].flatMap((key) => textAt(declaration.value, key) ?? []))
    .sort((a, b) => b.length - a.length);
  const wasNamed = (body: Value, name: string): boolean => {
    const now = textAt(body, "metadata", "name") ?? "";
    const added = affixes.reduce((rest, affix) => rest.replace(affix, ""), now.replace(name, ""));
    const mayHaveHash = /^(?:ConfigMap|Secret)$/.test(textAt(body, "kind") ?? "");
    return now.includes(name) && (added === "" || (mayHaveHash && /^-[a-z\d]{10}$/.test(added)));
  };
  return (kind, name) =>
    name !== undefined && built.some((body) => (kind ?? body.kind) === body.kind && wasNamed(body, name));
}

/** The name of an image in a build's output, without its tag or digest. */
const IMAGE_NAME = /(?<=(?:image|imageName|repository): ["']?)(?:[\w.-]+:\d+\/)?[\w./${}-]+/g;

/** What a kustomization does to the objects below it, apart from the patches and images that name a built object. */
function transformationsOf(
  kustomization: Kustomization,
  { outputs }: RenderOutput,
  isBuilt: IsBuilt,
  graph: KustomizationGraph,
): [path: string, says: string][] {
  const { folder, declaration } = kustomization;
  const isApplied = (patch: TracedValue): boolean =>
    Object.keys(mappingAt(patch.value, "target")).length > 0
      ? isBuilt(textAt(patch.value, "target", "kind"), textAt(patch.value, "target", "name"))
      : contentsOf(patch, kustomization, graph).every(({ value }) =>
          isBuilt(textAt(value, "kind"), textAt(value, "metadata", "name")),
        );
  const images = new Set(outputs.flatMap(({ document }) => document.text.match(IMAGE_NAME) ?? []));
  const isUsed = (image: Value): boolean =>
    images.has((textAt(image, "newName") ?? textAt(image, "name") ?? "").replace(/[:@][^/]*$/, ""));

  const patches = patchesOf(kustomization).filter((patch) => !isApplied(patch));
  const settings = [
    APPLY_TO_ALL.map((key) => mappingAt(declaration.value)[key]),
    patches.map(({ value }) => value),
    listAt(declaration.value, "images").filter((image) => !isUsed(image)),
  ];
  const patchFiles = patches.flatMap(({ value }) => textAt(value) ?? textAt(value, "path") ?? []);
  return [
    [graph.fileOf(folder)?.path ?? folder, JSON.stringify(settings)],
    ...textsOf(
      patchFiles.map((path) => pathFrom(folder, path)),
      graph,
    ),
  ];
}

/** The values of a chart, or the configuration of a plugin, if that is the part that was left out. */
function generatorInputsOf(
  owner: Kustomization,
  { file, start }: NotChecked["origin"],
  graph: KustomizationGraph,
): [path: string, says: string][] {
  const { charts, plugins } = graph.linksOf(owner);
  const isAt = ({ trace }: TracedValue, key: string): boolean =>
    trace([key]).file === file && trace([key]).start === start;
  return [
    ...charts
      .filter(({ declaration }) => isAt(declaration, "version") || isAt(declaration, "name"))
      .flatMap(({ declaration, valuesFiles }): [string, string][] => [
        [file.path, JSON.stringify(declaration.value)],
        ...textsOf(valuesFiles, graph),
      ]),
    ...plugins
      .filter((plugin) => isAt(plugin, "kind"))
      .flatMap((plugin) => textsOf([file.path, ...graph.filesNamedBy(plugin, owner.folder)], graph)),
  ];
}

function textsOf(paths: readonly string[], { revision }: KustomizationGraph): [path: string, text: string][] {
  return paths.flatMap((path) => {
    const file = revision.files.get(path);
    return file ? [[path, textOf(file)]] : [];
  });
}
