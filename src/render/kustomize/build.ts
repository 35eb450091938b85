// Runs `kustomize build` on one root, and explains its errors.
import { join, relative, resolve } from "node:path";
import { lazy } from "../../collections.js";
import type { Document } from "../../manifest/document.js";
import { inputsOfFile, inputsOfObject, inputsOfText, joinInputs } from "../../manifest/inputs.js";
import type { Origin } from "../../manifest/origin.js";
import { type Inputs, redactStrictly } from "../../manifest/redact.js";
import { itemsOf, type TracedValue } from "../../manifest/traced-value.js";
import { type Mapping, textAt } from "../../manifest/value.js";
import type { Sources } from "../../run/cache/tracked-files.js";
import type { Sandbox } from "../../run/sandbox.js";
import { relativePath } from "../../source/folders.js";
import { type NotChecked, ProgramError, RenderError } from "../../units/not-checked.js";
import { code } from "../../words.js";
import { isReadable, textOf } from "../files.js";
import { withPlaceOfValue } from "../hidden-value.js";
import type { RenderedDocument, RenderOutput } from "../rendered-document.js";
import type { BuildDirectory, Staged } from "./build-directory.js";
import { kustomizeIn, runKustomize, sourcesOf } from "./command.js";
import { entryOf } from "./entry.js";
import { contentsOf } from "./field-setters.js";
import { type Kustomization, type KustomizationGraph, pathFrom } from "./graph.js";
import { explainsAll, originsByName, withoutOriginAnnotation } from "./origins.js";
import { addsNoObjects, isGeneratorInput, referencesIn } from "./references.js";
import { traceBuilt } from "./trace.js";

const NOT_FOUND =
  /no matches|no resource|nothing selected|does not (?:exist|match)|not find|failed to find|is empty|no.* found/;

export async function build(root: Kustomization, directory: BuildDirectory, sandbox: Sandbox): Promise<RenderOutput> {
  // A missing program is reported before any fault in the files.
  kustomizeIn(sandbox);
  const staged = await directory.stageAll(root);
  directory.finish(staged);
  const unit = { id: root.folder, label: code(root.folder) };
  const notChecked = [...staged.values()]
    .flatMap((kustomization) => kustomization.notChecked)
    .map((entry) => (entry.type === "failed" ? { ...entry, unit } : entry));
  const isEmpty = [...staged.values()].every(({ content }) => addsNoObjects(content));
  if (isEmpty && root.declaration.value !== null) return { outputs: [], notChecked };

  const documentsAt = (place: string): Promise<readonly Document[]> => {
    const sources = (): Sources => sourcesOf([...staged.keys()], directory.graph);
    const inputs = directory.hasDownloads(staged)
      ? undefined
      : { digest: () => directory.digestOf(staged, place), sources };
    return runKustomize({ prepare: () => directory.writeOut(staged, place), inputs }, sandbox).catch(
      (error: unknown) => {
        throw error instanceof ProgramError ? renderErrorOf(error, notChecked, staged, directory.graph) : error;
      },
    );
  };
  const lacksPatches = [...staged.values()].some((kustomization) => kustomization.lacksPatches);
  const sourceAt = (body: Mapping, place: string): ReturnType<RenderedDocument["sourceOf"]> => {
    const path = relativePath(directory.placeOf("."), place);
    const entry = lazy(() => entryOf(body, place, path, root, staged, directory));
    return {
      body,
      lacksPatches,
      file: directory.graph.revision.files.get(path)?.path ?? entry().file,
      trace: (field) => traceBuilt(body, field, entry(), root, directory.graph),
    };
  };

  const rootFolder = directory.placeOf(root.folder);
  // The objects of a chart, a plugin or a remote base are in no file of the repository.
  const hasSubstitutes = [...staged.values()].some(({ substitutes }) => substitutes.size > 0);
  const origins = hasSubstitutes ? undefined : originsByName([...staged.keys()], directory.graph);
  const documents = origins && (await documentsAt(rootFolder));
  if (documents && explainsAll(origins, documents)) {
    // Look up the object as it was built, because a deployer may have substituted variables in the name in `body`.
    const outputs = documents.map((document): RenderedDocument => ({
      document,
      sourceOf: (body, index) =>
        sourceAt(body, directory.placeOf(origins(document.objects()[index]?.body ?? body) ?? root.folder)),
    }));
    return { outputs, notChecked };
  }
  // Build with origin annotations. Only the outermost kustomization can turn them on, and the root's file may be
  // another build's base, so wrap the root in a new kustomization.
  const outer = directory.placeForOwn(root.folder);
  const wrapper = { resources: [relative(outer, rootFolder)], buildMetadata: ["originAnnotations"] };
  directory.add(join(outer, "kustomization.yaml"), JSON.stringify(wrapper));
  const sourceOf: RenderedDocument["sourceOf"] = (annotated) => {
    const { body, path } = withoutOriginAnnotation(annotated);
    return sourceAt(body, path === undefined ? rootFolder : resolve(outer, path));
  };
  return { outputs: (await documentsAt(outer)).map((document) => ({ document, sourceOf })), notChecked };
}

function renderErrorOf(
  error: ProgramError,
  notChecked: readonly NotChecked[],
  staged: ReadonlyMap<Kustomization, Staged>,
  graph: KustomizationGraph,
): RenderError {
  const reason = reasonOf(error);
  // A "not found" error is probably caused by a resource that was left out, so report that instead.
  const missingCause = NOT_FOUND.test(reason)
    ? (notChecked.find(({ type }) => type === "failed" || type === "remote") ?? notChecked[0])
    : undefined;
  if (missingCause && missingCause.type !== "plugin") {
    const { type, origin, content, remedy } = missingCause;
    return new RenderError(missingCause.reason, type, origin, content, remedy);
  }
  const shown = redactStrictly(reason, inputsOfBuild(staged, graph));
  const kustomizations = [...staged.keys()];
  const files = kustomizations
    .flatMap((kustomization) => graph.pathsOf(kustomization))
    .flatMap((path) => graph.revision.files.get(path) ?? []);
  return new RenderError(
    withPlaceOfValue(shown, reason, files),
    "failed",
    placeOfFailure(reason, kustomizations, graph),
  );
}

/**
 * Shortens Kustomize's error, which wraps the cause in every step that led to it. The result may quote a whole object.
 */
function reasonOf({ output }: ProgramError): string {
  return output
    .replace(/^[^]*?^[Ee]rror: /m, "")
    .replace(/^.*(?:recursed accumulation of path|couldn't make target for path) '[^']*': /s, "")
    .replace(/^(?:accumulating (?:resources|components): |accumulation err='|accumulateDirectory: "?)+/, "")
    .replace(/'?: (?:must build at directory|got file '|evalsymlink failure).*/s, "")
    .replace(/\s+/g, " ");
}

/**
 * The kustomization's line that an error is about: the entry for the file that it names, or a patch that has no target.
 */
function placeOfFailure(
  reason: string,
  kustomizations: readonly Kustomization[],
  graph: KustomizationGraph,
): Origin | undefined {
  const [, kind, name] =
    /(?:for Id|target for patch) (\w+)\.\S*\/(\S+?)\.(?:\[noNs\]|[\w-]+)(?:[;:\s]|$)/.exec(reason) ?? [];
  const isUnmatched = ({ value }: TracedValue): boolean =>
    kind !== undefined && textAt(value, "kind") === kind && textAt(value, "metadata", "name") === name;
  for (const kustomization of kustomizations) {
    const { declaration } = kustomization;
    const named = referencesIn(declaration.value).find(({ target }) => reason.includes(`'${target}'`));
    const patch = ["patches", "patchesStrategicMerge"]
      .flatMap((key) => itemsOf(declaration, key))
      .find((entry) => contentsOf(entry, kustomization, graph).some(isUnmatched));
    const place = named ? declaration.trace(named.at) : patch?.trace([]);
    if (place) return place;
  }
  return undefined;
}

function inputsOfBuild(staged: ReadonlyMap<Kustomization, Staged>, graph: KustomizationGraph): Inputs {
  return joinInputs(
    [...staged].flatMap(([kustomization, { substitutes }]) => {
      const { folder, declaration } = kustomization;
      const generatorFiles = referencesIn(declaration.value).flatMap(({ at, target }) =>
        isGeneratorInput(at) ? pathFrom(folder, target) : [],
      );
      const files = graph.linksOf(kustomization).files.flatMap((path) => {
        const file = graph.revision.files.get(path);
        if (!file || !isReadable(file)) return [];
        return generatorFiles.includes(path) ? inputsOfText(textOf(file)) : inputsOfFile(file);
      });
      const fromCharts = [...substitutes.values()].flatMap(({ outputs = [] }) => outputs);
      return [
        { names: [folder], values: [] },
        inputsOfObject(declaration.value),
        ...files,
        ...fromCharts.map(({ document }) => inputsOfObject(document.value)),
      ];
    }),
  );
}
