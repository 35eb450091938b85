// Finds the paths of the values that a template expression reads.
import { childrenOf, isMapping, type Mapping, type Path, type Value, valueAt } from "../../manifest/value.js";
import { parsePipeline, type Term } from "../go-template/pipeline.js";
import { type Action, actionsIn, guardsAt, type Template } from "./templates.js";

/** A place in a template, with the values that it is rendered with. */
export interface TemplatePosition {
  readonly template: Template;
  readonly offset: number;
  readonly values: Mapping;
}

/** Functions whose result is assumed to be truthy exactly when their last argument is. */
const TRANSPARENT =
  /^(?:default|required|toString|toYaml|toJson|quote|lower|upper|trim|int|int64|float64|len|deepCopy|n?indent|b64enc)$/;

export function literalOf(term: Term | undefined): Value | undefined {
  if (typeof term !== "string") return undefined;
  if (/^["`]/.test(term)) return term.slice(1, -1);
  if (term === "true" || term === "false") return term === "true";
  return /^-?\d+(?:\.\d+)?$/.test(term) ? Number(term) : undefined;
}

/** The expression that last set a variable before this place. */
export function assignmentOf(
  name: string,
  place: TemplatePosition,
): { term: Term; place: TemplatePosition; isReassignment: boolean } | undefined {
  for (const { start, text } of actionsIn(place.template.file).toReversed()) {
    if (start >= place.offset) continue;
    const [, keyword, names = "", operator, expression = ""] =
      /^(range |with |if )?((?:\$\w+[\s,]*)+)(:?=)([^]*)/.exec(text) ?? [];
    if (names.match(/\$\w+/g)?.at(-1) !== name) continue;
    const term = parsePipeline(expression);
    return {
      term: keyword === "range " ? ["first", term] : term,
      place: { ...place, offset: start },
      isReassignment: operator === "=",
    };
  }
  return undefined;
}

/**
 * The paths of the values that a term refers to. There can be several if its root is unknown, as `.` is inside a
 * `define`, because then only the end of the path can be matched.
 */
export function pathsOf(term: Term | undefined, place: TemplatePosition, depth = 0): Path[] {
  if (term === undefined || depth > 20) return [];
  if (typeof term === "string") return pathsOfWord(term, place, depth);
  const [name, ...args] = term;
  const below = (base: Term | undefined, keys: readonly Term[]): Path[] =>
    pathsOf(base, place, depth + 1)
      .map((path) => [...path, ...keys.map((key) => literalOf(key) as string | number)])
      .filter((path) => path.every((step) => typeof step === "string" || typeof step === "number"));
  if (name === "index" || name === "get") return below(args[0], args.slice(1));
  if (name === "hasKey") return below(args[0], args.slice(1));
  if (name === "dig") return below(args.at(-1), args.slice(0, -2));
  if (name === "first")
    return below(args[0], []).flatMap((path) =>
      childrenOf(valueAt(place.values, path))
        .slice(0, 1)
        .map(([key]) => [...path, key]),
    );
  if (name === "tpl" || name === "coalesce") return below(args[0], []);
  return typeof name === "string" && TRANSPARENT.test(name) ? below(args.at(-1), []) : [];
}

/** Every value that an action reads. The value of the whole expression comes first, and then those of its arguments. */
export function valuesReadBy({ text }: Action, place: TemplatePosition): Path[] {
  const within = (term: Term): Path[] => [
    ...pathsOf(term, place),
    ...(typeof term === "string" ? [] : term.flatMap(within)),
  ];
  return within(parsePipeline(text.replace(/^(?:else )?(?:if|with|range)\b/, "").replace(/^[\s$\w,]*:?=/, "")));
}

function pathsOfWord(word: string, place: TemplatePosition, depth: number): Path[] {
  if (!/^[.$]/.test(word)) return [];
  const [root = "", ...names] = word.split(".").filter((name, index) => name !== "" || index === 0);
  const values = names.indexOf("Values");
  if (values >= 0) {
    const path = names.slice(values + 1).filter((name) => name !== "AsMap");
    return [path[0] === "global" ? path : [...place.template.prefix, ...path]];
  }
  if (["Release", "Chart", "Capabilities", "Files", "Template"].includes(names[0] ?? "")) return [];
  const bases = root === "" ? dotAt(place, depth) : variableAt(root, place, depth);
  return bases.length > 0 ? bases.map((base) => [...base, ...names]) : pathsEndingIn(names, place.values);
}

function dotAt(place: TemplatePosition, depth: number): Path[] {
  const guard = guardsAt(place.template.file, place.offset).findLast(({ keyword, holds }) => holds && keyword !== "if");
  if (!guard || guard.keyword === "define") return [];
  const term = parsePipeline(guard.expression.replace(/^[^=]*:=/, ""));
  return pathsOf(guard.keyword === "range" ? ["first", term] : term, { ...place, offset: guard.start }, depth + 1);
}

function variableAt(name: string, place: TemplatePosition, depth: number): Path[] {
  const assignment = assignmentOf(name, place);
  return assignment ? pathsOf(assignment.term, assignment.place, depth + 1) : [];
}

function pathsEndingIn(names: readonly string[], values: Mapping): Path[] {
  const search = (value: Value, path: Path, suffix: readonly string[]): Path[] =>
    isMapping(value)
      ? [
          ...(valueAt(value, suffix) === undefined ? [] : [[...path, ...suffix]]),
          ...Object.entries(value).flatMap(([key, child]) => search(child, [...path, key], suffix)),
        ]
      : [];
  for (let length = names.length; length >= 1; length--) {
    const found = search(values, [], names.slice(-length));
    // A single name, such as "enabled", identifies a value only if no other value has that name.
    if (found.length > 0 && (length > 1 || found.length === 1)) return found;
  }
  return [];
}
