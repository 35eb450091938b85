// Rewrites one of helmfile's templates so that Helm can evaluate it. Both use Go templates and Sprig, but helmfile has
// functions of its own, and fails on a missing key. So those become calls of the helpers in helpers.ts.
import { isTooDeep, TOO_DEEP } from "../../../render/go-template/pipeline.js";
import { type Action, actionsIn } from "../../../render/helm/templates.js";
import { SourceFile } from "../../../source/file.js";
import { RenderError } from "../../../units/not-checked.js";
import { callOf, FUNCTIONS } from "./helpers.js";

/** In the output, the offset of the source that printed what follows. An action's offset is negative, and one lower. */
export const MARK = /\ue000(-?\d+)\ue001/g;

const markOf = (offset: number): string => `\ue000${offset}\ue001`;

/** Finer than the tokens of pipeline.ts, since the action is written out again: `$a,$b:=` has four, and `' '` is one. */
const TOKEN = /"(?:[^"\\]|\\.)*"|`[^`]*`|'(?:[^'\\]|\\.)*'|\)(?:\.[\p{L}\d_]+)*|:=|[(|,=]|[^\s()|,=:"`']+|\S/gu;

const FIELDS = /^(\$[\p{L}\d_]*|\)|)((?:\.[\p{L}_][\p{L}\d_]*)+)$/u;

/** Each template gets its data as `.dot`, beside the state of the evaluation. Only `range` can make any value the dot. */
const PROLOGUE = "$ssaRun := .run }}{{ $ := .dot }}{{ range list .dot";

/** The result has the same lines as the text. With `marks`, its output says which part of the text printed what. */
export function translate(text: string, marks = false): { whole: string; definitions: string } {
  const blocks: string[] = [];
  const isMarked = (): boolean => marks && !blocks.includes("define") && !blocks.includes("block");
  const between = (from: number, to: number): string =>
    isMarked()
      ? text.slice(from, to).replace(/\S.*/g, (line, offset: number) => markOf(from + offset) + line)
      : text.slice(from, to);

  function actionsFor({ start, text: content }: Action): string {
    if (isTooDeep(content)) throw new RenderError(TOO_DEEP, "unresolved");
    const tokens = content.match(TOKEN) ?? [];
    const prefix = tokens[0] === "else" ? `${tokens.shift() ?? ""} ` : "";
    const [keyword = "", name = ""] = tokens;
    if (["", "break", "continue"].includes(keyword)) return prefix + keyword || '""';
    if (keyword === "end") return ["define", "block"].includes(blocks.pop() ?? "") ? "end }}{{ end" : "end";
    if (!prefix && ["if", "with", "range", "define", "block"].includes(keyword)) blocks.push(keyword);
    if (["if", "with", "range"].includes(keyword))
      return `${prefix}${keyword} ${statementOf(tokens.slice(1), keyword === "range" ? "items" : "condition")}`;
    if (keyword === "define") return `define ${name} }}{{ ${PROLOGUE}`;
    const mark = isMarked() ? `"${markOf(-start - 1)}" }}{{ ` : "";
    if (keyword !== "template" && keyword !== "block") return mark + statementOf(tokens, "output");
    const call = `${mark}${keyword} ${name} (dict "run" $ssaRun "dot" ${pipelineOf(tokens.slice(2)) || "nil"})`;
    return keyword === "block" ? `${call} }}{{ ${PROLOGUE}` : call;
  }

  let [body, definitions, end] = ["", "", 0];
  for (const action of actionsIn(SourceFile.fromText("", text))) {
    const written = text.slice(action.start, action.end);
    const [open, close] = [/^\{\{-\s/.test(written) ? "{{-" : "{{", /\s-\}\}$/.test(written) ? "-}}" : "}}"];
    const [wasDefining, before] = [blocks[0] === "define", between(end, action.start)];
    const actions = actionsFor(action);
    if (wasDefining || blocks[0] === "define") {
      // Go allows `define` only at the top, which the prologue's `range` is not. Its lines stay behind, empty.
      definitions += `${wasDefining ? before : ""}${open} ${actions} ${close}`;
      body += `${wasDefining ? "" : before}${open} ""${lineBreaksOf(wasDefining ? before + written : written)} ${close}`;
    } else body += `${before}${open} ${actions}${lineBreaksOf(written).slice(lineBreaksOf(actions).length)} ${close}`;
    end = action.end;
  }
  return { whole: `{{ ${PROLOGUE} }}${body}${between(end, text.length)}{{ end }}${definitions}`, definitions };
}

function lineBreaksOf(text: string): string {
  return text.replace(/[^\n]/g, "");
}

/** `helper` gets the count of unknown values that were read before the pipeline, to tell whether that reads one too. */
function statementOf(tokens: string[], helper: "output" | "condition" | "items"): string {
  const declaration = declarationOf(tokens);
  return declaration + callOf(helper, ["$ssaRun.reads", pipelineOf(tokens)]);
}

/** Takes `$name :=` or `$key, $value :=` from the start of the tokens. */
function declarationOf(tokens: string[]): string {
  const length = tokens[1] === "," ? 4 : Number(tokens[1] === ":=" || tokens[1] === "=") * 2;
  return tokens.splice(0, length).join(" ") + (length > 0 ? " " : "");
}

/** Takes the tokens up to a closing bracket, and turns `a | f b` into `(f b a)`. */
function pipelineOf(tokens: string[]): string {
  let piped: string[] = [];
  do {
    const words: string[] = [];
    for (let next = tokens[0]; next !== undefined && next !== "|" && !next.startsWith(")"); next = tokens[0])
      words.push(operandOf(tokens, words.length === 0));
    const [first = "", ...args] = words;
    piped = [commandOf(first, [...args, ...piped])];
  } while (tokens[0] === "|" && tokens.shift());
  return piped.join("");
}

function commandOf(first: string, args: readonly string[]): string {
  const rewrite = FUNCTIONS.get(first);
  if (rewrite) return rewrite(args);
  return args.length > 0 || (/^[a-zA-Z]\w*$/.test(first) && first !== "nil")
    ? `(${[first, ...args].join(" ")})`
    : first;
}

function operandOf(tokens: string[], isCommand: boolean): string {
  let token = tokens.shift() ?? "";
  let owner: string | undefined;
  if (token === "(") {
    const declaration = declarationOf(tokens);
    owner = `(${declaration}${pipelineOf(tokens)})`;
    token = tokens.shift() ?? "";
  }
  const [, variable = "", fields] = FIELDS.exec(token) ?? [];
  if (fields) {
    const keys = fields.slice(1).split(".");
    return callOf("field", [`(list "${keys.join('" "')}")`, owner ?? (variable || ".")]);
  }
  if (token === "." || token.startsWith("$")) return callOf("same", [token]);
  return owner ?? (isCommand ? token : commandOf(token, []));
}
