// Evaluates helmfile's templates, and traces the YAML that they print back to their lines.
import { posix } from "node:path";
import { LIMITS } from "../../../limits.js";
import { Document, sizeErrorIn } from "../../../manifest/document.js";
import { type Origin, originAt, originIn } from "../../../manifest/origin.js";
import { redactStrictly } from "../../../manifest/redact.js";
import { rangesOf } from "../../../manifest/split.js";
import type { TracedValue } from "../../../manifest/traced-value.js";
import type { Mapping, Value } from "../../../manifest/value.js";
import { SourceFile } from "../../../source/file.js";
import { RenderError } from "../../../units/not-checked.js";
import { code } from "../../../words.js";
import type { Inputs } from "../inputs.js";
import { causeIn, PLACEHOLDER, placeholder, unresolvedAt } from "../unknown.js";
import { parseState } from "../yaml.js";
import { answerTo } from "./answers.js";
import { evaluatorIn, type Outcome } from "./batch.js";
import { eitherOf } from "./either.js";
import { MARK, translate } from "./translate.js";

/** What a template sees. */
export interface Scope {
  /** The folder that its paths are relative to, and whose `_*.tpl` files define its named templates. */
  readonly folder: string;
  readonly data: Mapping;
  readonly inputs: Inputs;
}

/** A file, or the part of one between two `---` lines. */
export interface Part {
  readonly file: SourceFile;
  readonly start: number;
  readonly text: string;
}

type Parse = (text: string) => Value;

/** For a setting such as a release's name. */
export async function renderSetting(text: string, origin: () => Origin, scope: Scope): Promise<string> {
  if (!text.includes("{{")) return text;
  const [first = "", second = first] = await outputsOf(text, false, scope, origin);
  return first === second ? first : placeholder("branch", text);
}

/** The YAML documents that a part prints. Without a scope, it is no template. */
export async function documentsFrom(part: Part, parse: Parse, scope?: Scope): Promise<TracedValue[]> {
  const { file, start, text } = part;
  if (!scope || !text.includes("{{")) return documentsIn(part, parse, (origin) => origin);
  const originOfLine = (line = 1): Origin => {
    const lines = text.split("\n");
    return originAt(
      file,
      start + (line > lines.length ? 0 : [...lines.slice(0, line - 1), ""].join("\n").length),
      true,
    );
  };
  const [first = [], second] = (await outputsOf(text, true, scope, originOfLine)).map((output) =>
    printedDocuments(output, part, parse),
  );
  if (!second) return first;
  const nothing: TracedValue = { value: null, trace: () => originOfLine() };
  return Array.from({ length: Math.max(first.length, second.length) }, (_, index) =>
    eitherOf(first[index] ?? nothing, second[index] ?? nothing, parse === parseState),
  );
}

/** Gives one output, or two if a condition is not known: with all such conditions true, and with all of them false. */
async function outputsOf(
  text: string,
  marks: boolean,
  { folder, data, inputs }: Scope,
  originOfLine: (line?: number) => Origin,
): Promise<string[]> {
  const evaluate = inputs.tree.sandbox.once(evaluatorIn);
  const helpers = /\b(?:include|template|tpl)\b/.test(text) ? inputs.glob(posix.join(folder, "_*.tpl")) : [];
  const definitions = helpers.map((path) => translate(inputs.read(path)?.text ?? "").definitions);
  const template = [translate(text, marks).whole, ...definitions].join("");
  const answers: Mapping = {};

  async function outcomeFor(assumes: boolean): Promise<Outcome> {
    let stops = false;
    for (let round = 0; round < LIMITS.helmfileRounds; round++) {
      const outcome = await evaluate({ template, data, answers: { ...answers }, assumes, stops }).catch(
        (error: unknown) => {
          if (!(error instanceof RenderError) || error.type !== "failed") throw error;
          throw unresolvedAt(originOfLine(), `Helm did not finish with the helmfile's templates, as ${error.message}`);
        },
      );
      const { error, questions = [] } = outcome;
      for (const question of questions) answers[question] = answerTo(question, folder, inputs);
      // The placeholder for an answer that is still to come may be what made it fail.
      if (error && !stops && template.includes("ssa-lint.ask")) stops = true;
      else if (questions.length === 0) return outcome;
      else stops = false;
    }
    throw unresolvedAt(originOfLine(), `this template reads files more than ${LIMITS.helmfileRounds} levels deep`);
  }

  const first = await outcomeFor(true);
  const outcomes = first.guessed ? [first, await outcomeFor(false)] : [first];
  const { error } = outcomes.find((outcome) => outcome.error) ?? {};
  if (error)
    throw unresolvedAt(originOfLine(error.line), `Helm cannot evaluate this template${causeOf(error.message)}`);
  const outputs = outcomes.flatMap(({ text = "", refused }) => (refused ? [] : text));
  if (outputs.length === 0) throw unresolvedAt(originOfLine(), "this template calls `fail`");
  return outputs;
}

/** The rest of Helm's message quotes the translated template and the values. */
function causeOf(message: string): string {
  const cause = /function "\w+" not defined|error calling (?!tpl|include)\w+|wrong type for value/.exec(message)?.[0];
  return cause ? `: ${code(redactStrictly(cause))}` : "";
}

function printedDocuments(output: string, { file, start }: Part, parse: Parse): TracedValue[] {
  const marks: { printed: number; source: number }[] = [];
  let removed = 0;
  const text = output.replace(MARK, (mark, source: string, offset: number) => {
    marks.push({ printed: offset - removed, source: Number(source) });
    removed += mark.length;
    return "";
  });
  function inSource(origin: Origin): Origin {
    const { printed, source } = marks.findLast((mark) => mark.printed <= origin.start) ?? { printed: 0, source: -1 };
    const offset = Math.min(file.text.length, start + (source < 0 ? -source - 1 : source + origin.start - printed));
    const own = originAt(file, offset, origin.isSensitive);
    const isAsWritten = file.text.startsWith(text.slice(origin.start, origin.keyEnd), offset);
    const end = offset + (isAsWritten ? origin.keyEnd - origin.start : 0);
    return { ...own, keyEnd: end, end };
  }
  return documentsIn({ file: SourceFile.fromText(file.path, text), start: 0, text }, parse, inSource);
}

function documentsIn({ file, start, text }: Part, parse: Parse, inSource: (origin: Origin) => Origin): TracedValue[] {
  const sizeError = sizeErrorIn(text);
  if (sizeError) throw unresolvedAt(inSource(originAt(file, start, true)), `this file ${sizeError}`);
  return rangesOf(text).flatMap(([from, to]) => {
    const document = new Document(file, start + from, text.slice(from, to), parse);
    const { error, value } = document;
    if (!error && (value === null || typeof value === "object"))
      return value === null ? [] : { value, trace: (path) => inSource(originIn(document, path)) };
    // A placeholder on a line of its own stands for YAML.
    const unknown = new RegExp(`(?<=^ *)${PLACEHOLDER}`, "m").exec(document.text);
    const offset = unknown?.index ?? Math.max(0, Math.min(error?.offset ?? 0, document.text.trimEnd().length - 1));
    const reason = unknown
      ? `the YAML on this line ${causeIn(unknown[0]) ?? ""}`
      : `this does not parse: ${error?.message ?? "it is not a map"}`;
    throw unresolvedAt(inSource(originAt(file, start + from + offset, true)), reason);
  });
}
