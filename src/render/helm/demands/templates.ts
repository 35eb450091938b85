// Finds the values that a `required` or a `fail` demands, from its message and the conditions around it.
import { groupBy } from "../../../collections.js";
import type { Origin } from "../../../manifest/origin.js";
import {
  isMapping,
  isSamePath,
  isTruthy,
  type Mapping,
  mappingAt,
  type Path,
  textAt,
  type Value,
  valueAt,
} from "../../../manifest/value.js";
import { type Chart, resolveSource } from "../chart.js";
import { sourceOfFailure } from "../failure.js";
import { isPartial } from "../includes.js";
import { assignmentOf, literalOf, pathsOf, type TemplatePosition, valuesReadBy } from "../references.js";
import { parsePipeline, type Term } from "../../go-template/pipeline.js";
import { actionsIn, guardsAt, templatesOf } from "../templates.js";
import type { Setting } from "../values.js";
import { countFor, scalarFor, textFor, textMatching, wordFor } from "./examples.js";

interface Use extends TemplatePosition {
  readonly text: string;
}

/** The sets of values that may satisfy the demand, the likeliest first. */
export function demandsOfTemplates(top: Chart, values: Mapping, message: string, origin: Origin): Setting[][] {
  const failing = resolveSource(top, sourceOfFailure(message).source);
  if (!failing.file && failing.prefix.length > 0) return demandsOfArchive(values, message, failing.prefix);
  const uses = usesIn(top, values);
  const refusals = uses.filter(({ text }) => /\b(?:required|fail)\b/.test(text));
  const isOnLine = (use: Use): boolean => isOnLineOf(origin, use);
  // Helm names the line of the outermost `include`, so a helper's refusal is known only by its words.
  const culprits = [...refusals.filter(isOnLine), ...refusals.filter(({ text }) => isQuotedIn(message, text))];
  const unset = (paths: readonly Path[]): Path[] =>
    [...groupBy(paths, (path) => path.join(".")).values()]
      .map(([path]) => path)
      .filter((path) => path.length > 0 && !isTruthy(valueAt(values, path)) && isSettable(values, path));

  const prefix = (culprits[0] ?? uses.find(isOnLine))?.template.prefix ?? [];
  const named = pathsNamedIn(message, prefix, values);
  const read = culprits.flatMap((use) => [...requiredBy(use), ...testedAround(use)]);
  const isNamed = (path: Path): boolean => named.some((other) => isSamePath(other, path));
  const passed = culprits.slice(0, 1).flatMap((use) => passedTo(use, uses));
  const inMaps = [...named, ...passed].flatMap((path) => keysNamedIn(message, path, values));
  const likeliest = [...culprits.slice(0, 1).flatMap(requiredBy), ...read.filter(isNamed), ...named];
  const paths = unset([...likeliest, ...read, ...inMaps, ...passed]);
  const options = paths.slice(0, 6).map((path) => valuesFor(path, uses, values).map((value) => ({ path, value })));
  const firsts = options.flatMap((settings) => settings.slice(0, 1));

  // What every render is sure to demand is given at once, to save a render for each.
  const certain = unset(
    refusals
      .filter(({ template, offset }) => !isPartial(template.file) && guardsAt(template.file, offset).length === 0)
      .filter(({ template }) => template.prefix.length === 0)
      .flatMap((use) => requiredBy(use).slice(0, 1)),
  ).flatMap((path) => valuesFor(path, uses, values).map((value) => ({ path, value }))[0] ?? []);
  return [
    ...firsts.map((setting) => [setting]),
    ...(firsts.length > 1 ? [firsts] : []),
    ...options.flatMap((settings) => settings.slice(1).map((setting) => [setting])),
  ].map((settings) => [...certain, ...settings]);
}

/** The templates and defaults of a packed subchart are not read, so only the paths in its message are known. */
function demandsOfArchive(values: Mapping, message: string, prefix: Path): Setting[][] {
  const words = message.replace(/^.*?\): /, "").replace(/\S+:\/\/\S+/g, "");
  const settings = [...new Set(words.match(/\b[a-zA-Z]\w+(?:\.[a-zA-Z]\w+)+/g))]
    .map((word) => word.replace(/^Values\./, "").split("."))
    .map((steps) => (steps[0] === "global" ? steps : [...prefix, ...steps]))
    .filter((path) => !isTruthy(valueAt(values, path)) && isSettable(values, path))
    .map((path) => ({ path, value: scalarFor(path) }));
  return [...settings.slice(0, 3).map((setting) => [setting]), settings];
}

/** The same for a template that stumbled over a value which is not there, and did not ask for it in words. */
export function demandsOfMissingValue(top: Chart, values: Mapping, message: string, origin: Origin): Setting[][] {
  const uses = usesIn(top, values);
  const expression = /.*at <(.*?)>: /.exec(message)?.[1] ?? "";
  const failing = uses.filter((use) => isOnLineOf(origin, use));
  const read = [...failing.flatMap(pathsReadBy), ...failing.slice(0, 1).flatMap((use) => passedTo(use, uses))];
  const missing = read
    .filter((path) => (valueAt(values, path) ?? null) === null && isSettable(values, path))
    .toSorted((a, b) => Number(expression.includes(b.join("."))) - Number(expression.includes(a.join("."))))
    .slice(0, 3);
  return missing.flatMap((path) => {
    const parent = path.slice(0, -1);
    // An empty map is enough for a condition to be tested, and turns nothing on.
    if (message.includes("nil pointer") && !valueAt(values, parent)) return [[{ path: parent, value: {} }]];
    return valuesFor(path, uses, values).map((value) => [{ path, value }]);
  });
}

const MAX_CALL_DEPTH = 3;

/** The values that the callers of a helper pass to it. Inside the helper they have no path. */
function passedTo(use: Use, uses: readonly Use[]): Path[] {
  const nameAround = ({ template, offset }: Use): string | [] =>
    guardsAt(template.file, offset).find(({ keyword }) => keyword === "define")?.expression ?? [];
  const callers = new Set<Use>();
  for (let depth = 0, names = [use].flatMap(nameAround); depth < MAX_CALL_DEPTH && names.length > 0; depth++) {
    const direct = uses.filter(({ text }) => !text.startsWith("define") && names.some((name) => text.includes(name)));
    for (const caller of direct) callers.add(caller);
    names = [...new Set(direct.flatMap(nameAround))];
  }
  return [...callers].flatMap(pathsReadBy);
}

/** A message may name a map, and then the keys of it that it wants. */
function keysNamedIn(message: string, path: Path, values: Mapping): Path[] {
  const words = new Set(message.match(/[\w-]+/g));
  return Object.keys(mappingAt(valueAt(values, path))).flatMap((key) => (words.has(key) ? [[...path, key]] : []));
}

function usesIn(top: Chart, values: Mapping): Use[] {
  return templatesOf(top).flatMap((template) =>
    actionsIn(template.file).map(({ start, text }) => ({ template, offset: start, values, text })),
  );
}

function isOnLineOf({ file, start }: Origin, { template, offset }: Use): boolean {
  return template.file === file && file.positionAt(offset).line === file.positionAt(start).line;
}

/** A value cannot be put below a scalar or into a list. */
function isSettable(values: Mapping, path: Path): boolean {
  return path.every((step, index) => {
    const parent = valueAt(values, path.slice(0, index));
    return Array.isArray(parent) ? typeof step === "number" : isMapping(parent) || !isTruthy(parent);
  });
}

function isQuotedIn(message: string, action: string): boolean {
  const phrases = (action.match(/"(?:[^"\\]|\\.)*"|`[^`]*`/g) ?? [])
    .flatMap((literal) => literal.slice(1, -1).split(/%\w|\\./))
    .map((phrase) => phrase.replace(/\s+/g, " ").trim());
  const [longest = ""] = phrases.toSorted((a, b) => b.length - a.length);
  return longest.length > 5 && message.includes(longest);
}

/** The words of a message that are paths of values, such as `auth.password` or `.Values.host`. */
function pathsNamedIn(message: string, prefix: Path, values: Mapping): Path[] {
  const words = message.replace(/^.*?\): /, "").match(/[\w-]+(?:\.[\w-]+)*/g) ?? [];
  return words.flatMap((word) => {
    const steps = word.replace(/^Values\./, "").split(".");
    const isValue = (path: Path): boolean =>
      word.startsWith("Values.") || valueAt(values, steps.length > 1 ? path.slice(0, -1) : path) !== undefined;
    return [[...prefix, ...steps], steps].filter(isValue).slice(0, 1);
  });
}

function callsIn(term: Term): (readonly Term[])[] {
  return typeof term === "string" ? [] : [term, ...term.flatMap(callsIn)];
}

function pipelineOf({ text }: Use): Term {
  return parsePipeline(text.replace(/^(?:else )?(?:if|with|range)\b/, "").replace(/^[\s$\w,]*:?=/, ""));
}

function callsOf(use: Use): (readonly Term[])[] {
  return callsIn(pipelineOf(use));
}

function requiredBy(use: Use): Path[] {
  const within = (term: Term): Path[] => [
    ...pathsOf(term, use),
    ...(typeof term === "string" ? [] : term.flatMap(within)),
  ];
  return callsOf(use).flatMap(([name, , value]) => (name === "required" && value ? within(value) : []));
}

/** The values that the conditions around an action read, from the innermost outwards. */
function testedAround(use: Use): Path[] {
  return guardsAt(use.template.file, use.offset)
    .toReversed()
    .filter(({ keyword }) => keyword !== "define")
    .flatMap(({ expression, start }) =>
      valuesReadBy({ text: expression, start, end: start }, { ...use, offset: start }),
    );
}

/** The values to try at a path, judged by its empty default and by what the templates do with it. */
function valuesFor(path: Path, all: readonly Use[], values: Mapping): Value[] {
  const key = String(path.at(-1));
  const uses = all.filter(({ text }) => text.includes(key));
  const isIt = (term: Term | undefined, use: Use): boolean => pathsOf(term, use).some((each) => isSamePath(each, path));
  const calls = uses.flatMap((use) =>
    callsOf(use).flatMap((call) => (call.slice(1).some((term) => isIt(term, use)) ? [{ call, use }] : [])),
  );
  const isPassedTo = (functions: RegExp): boolean => calls.some(({ call }) => functions.test(String(call[0])));
  const words = calls.flatMap(({ call: [name, ...args], use }) => {
    const literals = args.flatMap((term) => literalsIn(term, use));
    if (/^(?:must)?regexMatch$/i.test(String(name)))
      return literals.map((pattern) => textMatching((textAt(pattern) ?? "").replaceAll("\\\\", "\\")));
    return /^(?:eq|ne|has|mustHas)$/.test(String(name)) ? literals.filter(isTruthy) : [];
  });
  const loop = uses.find((use) => use.text.startsWith("range") && isIt(pipelineOf(use), use));
  const fields = uses.flatMap(pathsReadBy).filter((each) => isSamePath(each.slice(0, -1), path));
  const item = (loop && itemOf(loop, path)) ?? textFor(path);
  const map = Object.fromEntries(fields.map((field) => [String(field.at(-1)), scalarFor(field)]));
  const current = valueAt(values, path);

  if (current === false) return [true];
  if (current === 0) return [countFor(path)];
  if (Array.isArray(current)) return [[item]];
  if (isMapping(current) || fields.length > 0) return [fields.length > 0 ? map : { [wordFor(path)]: item }];
  if (loop || isPassedTo(/^(?:join|first|last)$/)) return [[item], { [wordFor(path)]: item }, scalarFor(path)];
  if (isPassedTo(/^b64dec$/)) return [btoa(textFor(path))];
  return [
    ...new Set([...words.slice(0, 2), isPassedTo(/^(?:int|int64|gt|lt|ge|le)$/) ? countFor(path) : scalarFor(path)]),
  ];
}

function pathsReadBy(use: Use): Path[] {
  return valuesReadBy({ text: use.text, start: use.offset, end: use.offset }, use);
}

/** A literal, or the literals of a `list`, which may be kept in a variable. */
function literalsIn(term: Term, use: Use): Value[] {
  const own = typeof term === "string" && /^\$\w+$/.test(term) ? (assignmentOf(term, use)?.term ?? term) : term;
  const items = typeof own !== "string" && /^(?:list|tuple)$/.test(String(own[0])) ? own.slice(1) : [own];
  return items.flatMap((each) => literalOf(each) ?? []);
}

/** An item with the fields that the body of a `range` reads. Undefined if it reads none. */
function itemOf({ template: { file }, offset, text }: Use, path: Path): Value | undefined {
  const variable = /(\$\w+)\s*:=/.exec(text)?.[1] ?? "";
  const keys = actionsIn(file)
    .filter(({ start }) => start > offset && guardsAt(file, start).some((guard) => guard.start === offset))
    .flatMap((action) => [...action.text.matchAll(/(?<![\w.)$])(\$\w+)?\.([a-z]\w*)(?![\w.])/g)])
    .flatMap(([, root = variable, key = ""]) => (root === variable ? key : []));
  return keys.length > 0 ? Object.fromEntries(keys.map((key) => [key, scalarFor([...path, key])])) : undefined;
}
