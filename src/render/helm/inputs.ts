// Sorts the text of a chart and its values into names, which a Helm error may quote, and values, which may be secret
// and are redacted from it.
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

/** How many levels of nested archives are read. */
const MAX_ARCHIVE_DEPTH = 3;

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
  if (depth === MAX_ARCHIVE_DEPTH || textOf(file) === "") return [];
  try {
    return inputsOfFiles(filesInArchive(file.readBytes()), depth + 1);
  } catch (error) {
    // If the archive cannot be read here, Helm cannot read it either, and so cannot quote its contents.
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
  // A template can read any other file with `.Files.Get`, so its contents count as values.
  const values = /(?:^|\/)values\.yaml$/.test(path) ? tracedValueIn(file).value : null;
  return values === null ? inputsOfText(text) : inputsOfValues(values);
}

/**
 * Matches the code before a string literal that is a template's name, a key or an error message, and so no password.
 */
const NAME_OR_MESSAGE =
  /\b(?:include|template|define|required|fail|printf|hasKey|get)\b[^"`|]*$|\b(?:index|dig) [^|()]*$/;

/**
 * In a Secret's template, only the template code may be quoted. The text around it and one-word literals may be secret.
 */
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
