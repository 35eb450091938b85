// Answers what a template asks through the functions that read files or parse text.
import { posix } from "node:path";
import { compareText } from "../../../collections.js";
import { ParseError } from "../../../manifest/parse.js";
import { rangesOf } from "../../../manifest/split.js";
import type { Value } from "../../../manifest/value.js";
import { type Inputs, pathFrom } from "../inputs.js";
import { causeIn, placeholder } from "../unknown.js";
import { parseValues } from "../yaml.js";
import { translate } from "./translate.js";

/** A question is a function's name and its argument. Paths are relative to `folder`. */
export function answerTo(question: string, folder: string, inputs: Inputs): Value {
  const [, name, argument = ""] = /^(\w+) (.*)$/s.exec(question) ?? [];
  if (name === "tpl") return translate(argument).whole;
  const unknown = placeholder("file", argument);
  if (name === "fromYaml") {
    try {
      const documents = rangesOf(argument).map((range) => parseValues(argument.slice(...range)));
      return documents.find((value) => value !== null) ?? null;
    } catch (error) {
      if (error instanceof ParseError) return unknown;
      throw error;
    }
  }
  const { revision } = inputs.tree;
  const path = causeIn(argument) ? undefined : pathFrom(folder, argument);
  if (path === undefined) return unknown;
  if (name === "readFile") return inputs.read(path)?.text ?? unknown;
  if (name === "isFile") return inputs.read(path) !== undefined;
  if (name === "isDir") return revision.hasFolder(path);
  if (!revision.hasFolder(path)) return unknown;
  const names = new Set([...revision.filesIn(path).keys()].map((below) => below.replace(/\/.*/s, "")));
  const entries = [...names]
    .sort(compareText)
    .map((Name) => ({ Name, IsDir: revision.hasFolder(posix.join(path, Name)) }));
  return name === "readDirEntries"
    ? entries
    : entries.flatMap(({ Name, IsDir }) => (IsDir ? [] : posix.join(argument, Name)));
}
