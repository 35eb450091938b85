// Which parts of a chart and its values Helm's messages may repeat.
import { withoutCredentials } from "../../credentials.js";
import { inputsOfText, inputsOfValues, joinInputs } from "../../manifest/inputs.js";
import { type Inputs, NO_INPUTS } from "../../manifest/redact.js";
import { tracedValueIn } from "../../manifest/traced-value.js";
import { SourceFile } from "../../source/file.js";
import { RenderError } from "../../units/not-checked.js";
import { textOf } from "../files.js";
import { filesInArchive } from "./archive.js";
import type { Release } from "./command.js";
import type { Package } from "./package.js";
import { actionsIn } from "./templates.js";

/** Archives inside archives are followed this far. */
const DEEPEST_ARCHIVE = 3;

export function inputsOfChart(contents: Package["contents"], { name, namespace, values }: Release): Inputs {
  return joinInputs([
    { names: [name, namespace], values: [] },
    ...values.map(({ value }) => inputsOfValues(value)),
    ...inputsOfFiles(contents, 0),
  ]);
}

function inputsOfFiles(contents: Package["contents"], depth: number): Inputs[] {
  return [...contents].flatMap(([path, content]) => {
    const file = content instanceof SourceFile ? content : new SourceFile(path, () => Buffer.from(content));
    const inputs = path.endsWith(".tgz") ? inputsOfArchive(file, depth) : [inputsOfFile(path, file)];
    return [{ names: [path], values: [] }, ...inputs];
  });
}

function inputsOfArchive(file: SourceFile, depth: number): Inputs[] {
  if (depth === DEEPEST_ARCHIVE || textOf(file) === "") return [];
  try {
    return inputsOfFiles(filesInArchive(file.readBytes()), depth + 1);
  } catch (error) {
    // Helm's message is then about this very archive.
    if (error instanceof RenderError) return [];
    throw error;
  }
}

function inputsOfFile(path: string, file: SourceFile): Inputs {
  const text = textOf(file);
  if (/(?:^|\/)templates\//.test(path) && /\bkind"?: *"?Secret\b|\bstringData"?:/.test(text))
    return inputsOfSecretTemplate(file);
  if (/(?:^|\/)(?:templates\/|(?:Chart\.yaml|requirements\.yaml|values\.schema\.json)$)/.test(path))
    return { names: [withoutCredentials(text).replace(/\\[nt]/g, " "), withoutCredentials(text)], values: [] };
  if (/(?:^|\/)(?:crds|ci)\/|\.md$/.test(path)) return NO_INPUTS;
  // A template can read any other file with `.Files.Get`.
  const values = /(?:^|\/)values\.yaml$/.test(path) ? tracedValueIn(file).value : null;
  return values === null ? inputsOfText(text) : inputsOfValues(values);
}

/** A string that names a template or a key, or is a message, as opposed to a password that is written in the template. */
const NAME_OR_MESSAGE =
  /\b(?:include|template|define|required|fail|printf|hasKey|get)\b[^"`|]*$|\b(?:index|dig) [^|()]*$/;

/** The code may be shown, but not the text around it or a lone word in quotes. */
function inputsOfSecretTemplate(file: SourceFile): Inputs {
  const literals: string[] = [];
  const names = actionsIn(file).map(({ text }) =>
    text.replace(/"(?:[^"\\]|\\.)*"|`[^`]*`/g, (literal, offset: number) => {
      if (literal.includes(" ") || NAME_OR_MESSAGE.test(text.slice(Math.max(0, offset - 200), offset)))
        return literal.replace(/\\[nt]/g, " ");
      literals.push(literal.slice(1, -1));
      return "";
    }),
  );
  return joinInputs([{ names, values: literals }, inputsOfText(file.text.replace(/\{\{.*?(?:\}\}|$)/gs, ""))]);
}
