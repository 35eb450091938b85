// Sorts the text of a build's files into names, which a Kustomize error may quote, and values, which may be secret and
// are redacted from it.
import { inputsOfFile, inputsOfObject, inputsOfText, joinInputs } from "../../manifest/inputs.js";
import type { Inputs } from "../../manifest/redact.js";
import { isReadable, textOf } from "../files.js";
import type { Staged } from "./build-directory.js";
import { type Kustomization, type KustomizationGraph, pathFrom } from "./graph.js";
import { isGeneratorInput, referencesIn } from "./references.js";

export function inputsOfBuild(staged: ReadonlyMap<Kustomization, Staged>, graph: KustomizationGraph): Inputs {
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
