// Traces a rendered field back to the template line that printed it, and to the value that the line used.
import { Document } from "../../manifest/document.js";
import { type Origin, originAt } from "../../manifest/origin.js";
import type { TracedValue } from "../../manifest/traced-value.js";
import { childrenOf, isSameValue, type Mapping, type Path, type Value, valueAt } from "../../manifest/value.js";
import type { SourceFile } from "../../source/file.js";
import { code } from "../../words.js";
import type { Markers, TemplateKey } from "./markers.js";
import { pathsOf } from "./references.js";
import {
  actionsBetween,
  blockEnd,
  isLookupFallback,
  itemsPrinting,
  keyIn,
  mayPrint,
  usesLookup,
} from "./template-text.js";
import { parsePipeline } from "../go-template/pipeline.js";
import type { Action, Template } from "./templates.js";
import { traceValue } from "./values.js";

export interface RenderedObject {
  readonly body: Mapping;
  /** The same object from the render with markers, if that render succeeded. */
  readonly marked: Value | undefined;
  readonly markers: Markers;
  readonly template: Template;
  readonly values: Mapping;
  readonly valueLayers: readonly TracedValue[];
}

export function traceTemplate(rendered: RenderedObject, wanted: Path): Origin {
  const origin = locate(rendered, wanted);
  const again = valueAt(rendered.marked, wanted);
  const isRandom = typeof again === "string" && again !== valueAt(rendered.body, wanted);
  return { ...origin, isRandom };
}

function locate(rendered: RenderedObject, wanted: Path): Origin {
  const { body, marked, markers } = rendered;
  const path = wanted.slice(
    0,
    1 + wanted.findLastIndex((_, depth) => valueAt(body, wanted.slice(0, depth + 1)) !== undefined),
  );
  for (let depth = path.length; depth > 0; depth--) {
    const prefix = path.slice(0, depth);
    const isItem = typeof prefix.at(-1) === "number";
    const place = isItem ? markers.placeOfItem(marked, prefix) : markers.placeOf(marked, prefix);
    if (!place) continue;
    if (depth < path.length) return below(rendered, place, path.slice(depth), valueAt(body, path));
    return atKey(rendered, place, path.length === wanted.length && !isItem ? path : undefined);
  }
  return guess(rendered, path);
}

function originOf({ body }: RenderedObject, file: SourceFile, start: number, length: number): Origin {
  const isSensitive = body.kind === "Secret" || /\bSecret\b/.test(file.lineText(file.positionAt(start).line));
  return { ...originAt(file, start, isSensitive), keyEnd: start + length, end: start + length };
}

/**
 * Traces a field whose key is in the template. `path` is given if the field exists, so that a fix may delete its line.
 */
function atKey(rendered: RenderedObject, place: TemplateKey, path: Path | undefined): Origin {
  const { file, start, key } = place;
  const { line } = file.positionAt(start);
  const [lineStart, lineEnd] = [file.offsetOfLine(line), file.offsetOfLine(line + 1)];
  const [action] = actionsBetween(file, start, lineEnd);
  const document = new Document(file, lineStart, file.text.slice(lineStart, lineEnd));
  const isSelfContained =
    path !== undefined &&
    !document.text.includes("{{") &&
    isSameValue(document.value, { [key]: valueAt(rendered.body, path) ?? null }) &&
    (valueAt(rendered.body, path) !== null || !mayPrint(file, lineEnd, blockEnd(place))) &&
    childrenOf(valueAt(rendered.body, path.slice(0, -1))).length > 1;
  return {
    ...originOf(rendered, file, start, key.length),
    field: isSelfContained ? { document, path: [key] } : undefined,
    readsLiveValue: (action !== undefined && usesLookup(file, action)) || isLookupFallback(place),
    via: action && valueBehind(rendered, file, action, []),
  };
}

/**
 * Traces a field of which only a parent key was marked. The rest is in flow style, or comes from an action like
 * `toYaml`.
 */
function below(rendered: RenderedObject, place: TemplateKey, rest: Path, value: Value | undefined): Origin {
  const { file, start } = place;
  const end = blockEnd(place);
  const [item, secondMatch] =
    rest.length === 1 && typeof rest[0] === "number" ? itemsPrinting(value, file, start, end) : [];
  if (item !== undefined) return { ...originOf(rendered, file, item, 1), isGuess: secondMatch !== undefined };
  const printers = actionsBetween(file, start, end).filter(({ start: at }) => {
    const lead = file.text.slice(file.offsetOfLine(file.positionAt(at).line), at);
    return at < file.offsetOfLine(file.positionAt(start).line + 1) || /^\s*(?:- )?$|\}\}\s*$/.test(lead);
  });
  const withValues = printers.map((action) => ({ action, via: valueBehind(rendered, file, action, rest) }));
  const proven = withValues.filter(({ via }) => via?.isWhole);
  const key = rest.findLast((step) => typeof step === "string");
  const written = proven.length === 0 && key !== undefined ? keyIn(file, key, start, end) : [];
  if (written[0] !== undefined)
    return { ...originOf(rendered, file, written[0], key?.length ?? 0), isGuess: written.length > 1 };
  const candidates = proven.length > 0 ? proven : withValues;
  const [best] = candidates;
  if (!best)
    return {
      ...originOf(rendered, file, start, place.key.length),
      isGuess: file.text.slice(start, end).trim().includes("\n"),
    };
  return {
    ...originOf(rendered, file, best.action.start, best.action.end - best.action.start),
    isGuess: candidates.length > 1,
    via: best.via,
  };
}

function valueBehind(
  rendered: RenderedObject,
  file: SourceFile,
  action: Action,
  rest: Path,
): (Origin["via"] & { isWhole: boolean }) | undefined {
  const { values, valueLayers, template } = rendered;
  const place = { template: { ...template, file }, offset: action.start, values };
  const terms = [parsePipeline(action.text), ...(action.text.match(/\$?\w*\.Values[\w.]+/g) ?? [])];
  const [path] = terms.flatMap((term) => pathsOf(term, place));
  if (!path) return undefined;
  // A list from the values is often printed after some fixed items, so its indexes cannot be trusted.
  const isShiftedList = typeof rest[0] === "number" && childrenOf(valueAt(values, path)).length > 0;
  const whole = traceValue(valueLayers, [...path, ...rest]);
  const origin = (isShiftedList ? undefined : whole) ?? traceValue(valueLayers, path);
  // An environment variable's value is often a password, whatever its key in the values file is called.
  const isVariable = /\bvalue:/.test(file.lineText(file.positionAt(action.start).line));
  const isSensitive = rendered.body.kind === "Secret" || isVariable || origin?.isSensitive === true;
  return (
    origin && {
      origin: { ...origin, isSensitive },
      isWhole: whole !== undefined || isShiftedList,
      message: `The value comes from ${code(path.join("."))}.`,
    }
  );
}

/**
 * Searches the template's text for the key. This is the fallback if the render with markers failed or lacks the field.
 */
function guess(rendered: RenderedObject, path: Path): Origin {
  const { file } = rendered.template;
  for (const key of path.toReversed()) {
    const found = typeof key === "string" ? keyIn(file, key, 0, file.text.length) : [];
    if (found[0] !== undefined) return { ...originOf(rendered, file, found[0], String(key).length), isGuess: true };
  }
  const printer = actionsBetween(file, 0, file.text.length).at(-1);
  return { ...originOf(rendered, file, printer?.start ?? 0, 0), isGuess: true };
}
