// Makes objects from a template that is a field of another object or of a chart's values, and traces them back to it.
import { lazy } from "../../collections.js";
import { Document, documentsOf } from "../../manifest/document.js";
import { type Origin, originAt, originIn } from "../../manifest/origin.js";
import type { TracedValue } from "../../manifest/traced-value.js";
import { childrenOf, type Mapping, mappingAt, type Path, textAt, valueAt } from "../../manifest/value.js";
import { SourceFile } from "../../source/file.js";
import type { RenderedDocument } from "../rendered-document.js";
import { toYaml } from "./functions.js";
import { type Delimiters, parseTemplate, TemplateError } from "./parse.js";
import { type Environment, runTemplate } from "./run.js";
import { hasUnknownPart, withPlaceholders } from "./unknown.js";

export interface TracedObject extends TracedValue {
  readonly value: Mapping;
}

/** A part of a template that gave no object. `isFault` if the real tool fails on it too. */
export interface TemplateGap {
  readonly reason: string;
  readonly isFault: boolean;
  /** Equal for the gaps that several runs of a template have at one action. */
  readonly place: string;
  readonly origin: () => Origin;
}

export interface MadeObjects {
  readonly objects: readonly TracedObject[];
  readonly gaps: readonly TemplateGap[];
}

/** The template is either text, or one object that is written out as YAML and then taken for the text. */
export function objectMakerOf(
  template: TracedValue,
  delimiters: Delimiters,
): (environment: Environment) => MadeObjects {
  const isText = typeof template.value === "string";
  const text = textAt(template.value) ?? toYaml(template.value);
  const nodes = lazy(() => parseTemplate(text, delimiters));
  const file = SourceFile.fromText("", text);
  const originOf = (offset: number): Origin =>
    isText ? lineIn(template, file, offset) : fieldIn(template, file, offset);
  const gapOf = ({ message, isFault, offset = 0 }: TemplateError): TemplateGap => ({
    reason: message,
    isFault,
    place: `${offset} ${text}`,
    origin: () => originOf(offset),
  });

  function make(environment: Environment): MadeObjects {
    const { text: output, holes, sourceOf } = runTemplate(nodes(), environment);
    const gaps = holes.map(({ error }) => gapOf(error));
    const objects = documentsOf(SourceFile.fromText("", output)).flatMap((document): TracedObject[] => {
      const end = document.start + document.text.length;
      if (holes.some(({ at }) => at >= document.start && at <= end)) return [];
      if (document.error) {
        // The parser's own message could quote a Secret's value.
        const { isOverLimit } = document.error;
        const reason = `what it prints is ${isOverLimit ? "past a limit on size" : "not valid YAML"}`;
        const isFault = !isOverLimit && !hasUnknownPart(document.text);
        gaps.push(gapOf(new TemplateError(reason, isFault, sourceOf(document.start))));
      }
      return document.objects().map(({ body, path: root }) => ({
        value: mappingAt(withPlaceholders(body)),
        // One line serves every input, so deleting it is no fix for one object.
        trace: (path: Path) =>
          isText
            ? originOf(sourceOf(originIn(document, [...root, ...path]).start))
            : { ...template.trace([...root, ...path]), field: undefined },
      }));
    });
    return { objects, gaps };
  }

  return (environment) => {
    try {
      return make(environment);
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error;
      return { objects: [], gaps: [gapOf(error)] };
    }
  };
}

/** Only a `|` block has the template's lines as lines of its file. Any other string is traced to its key. */
function lineIn(template: TracedValue, text: SourceFile, offset: number): Origin {
  const outer = { ...template.trace([]), field: undefined };
  const { file, keyEnd, end } = outer;
  const line = file.positionAt(keyEnd).line + text.positionAt(offset).line;
  const isBlock = /^(?:\s*:)?\s*\|/.test(file.text.slice(keyEnd, end));
  if (!isBlock || file.offsetOfLine(line) > end) return outer;
  const [written, lineStart] = [file.lineText(line), file.offsetOfLine(line)];
  const start = lineStart + Math.max(0, written.search(/\S/));
  const lineEnd = lineStart + written.length;
  return { ...outer, ...originAt(file, start, outer.isSensitive), keyEnd: lineEnd, end: lineEnd };
}

/** The field of an object that is at this offset of its YAML. */
function fieldIn(template: TracedValue, yaml: SourceFile, offset: number): Origin {
  const document = new Document(yaml, 0, yaml.text);
  let path: Path = [];
  for (;;) {
    const steps = childrenOf(valueAt(template.value, path)).map(([step]) => [...path, step]);
    const inner = steps.find((each) => {
      const { start, end } = originIn(document, each);
      return start <= offset && offset < end;
    });
    if (!inner) return { ...template.trace(path), field: undefined };
    path = inner;
  }
}

/** An object that no program printed, in the form of a renderer's output. */
export function renderedDocumentOf({ value, trace }: TracedObject, file: string): RenderedDocument {
  const text = toYaml(value);
  return {
    document: new Document(SourceFile.fromText("", text), 0, text, () => value),
    sourceOf: (body) => ({ body, file, trace }),
  };
}
