// Validates the configuration and rule files against a schema, with errors that name the line.
import { isMap, isNode, isScalar, LineCounter, parseDocument, visit } from "yaml";
import * as z from "zod";
import { SetupError } from "../errors.js";
import { type SourceFile, UnreadableFile } from "../source/file.js";
import { unknownChoice } from "../words.js";
import { redactStrictly } from "./redact.js";

/** An object schema that rejects an unknown key and suggests the nearest known one. */
export function closedObject<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys" ? unknownChoice("key", issue.keys[0] ?? "", Object.keys(shape)) : undefined,
  });
}

export function choice<const Name extends string>(
  what: string,
  names: readonly Name[],
): z.ZodEnum<{ [Key in Name]: Key }> {
  return z.enum(names, {
    error: ({ input }) =>
      typeof input === "string" ? unknownChoice(what, input, names) : `expected one of ${names.join(", ")}.`,
  });
}

/** A map whose keys come from a fixed list. */
export function mapOver<Name extends string, Entry extends z.ZodType>(
  what: string,
  names: readonly Name[],
  entry: Entry,
): z.ZodType<Partial<Record<Name, z.output<Entry>>>> {
  const shape = Object.fromEntries(names.map((name) => [name, entry.optional()]));
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys" ? unknownChoice(what, issue.keys[0] ?? "", names) : undefined,
  }) as unknown as z.ZodType<Partial<Record<Name, z.output<Entry>>>>;
}

/** Parses and validates a configuration or rule file. It throws a `SetupError` with the line of the first error. */
export function readValidated<Schema extends z.ZodType>(file: SourceFile, schema: Schema): z.output<Schema> {
  const lineCounter = new LineCounter();
  const refuse = (offset: number, reason: string): never => {
    throw new SetupError(`${file.path}:${lineCounter.linePos(offset).line}: ${reason}`);
  };
  const document = parseDocument(textOf(file), { lineCounter, merge: true, prettyErrors: false });
  const [syntaxError] = document.errors;
  // The parser's message is redacted, because the configuration can hold a chart's values.
  if (syntaxError)
    refuse(
      syntaxError.pos[0],
      redactStrictly(syntaxError.message, { names: [], values: [file.text.slice(...syntaxError.pos)] }),
    );
  visit(document, {
    Alias(_, alias) {
      if (!alias.resolve(document))
        refuse(alias.range?.[0] ?? 0, "this alias has no anchor. A pattern that starts with * needs quotes.");
    },
  });
  let data: unknown;
  try {
    // An empty key, as is left when all items of a list are commented out, counts as absent.
    data = document.toJS({ reviver: (_, value) => value ?? undefined });
  } catch (error) {
    refuse(0, `${(error as Error).message}.`);
  }
  const result = schema.safeParse(data ?? {}, {
    error: (issue) => (issue.input === undefined ? "this key is required." : undefined),
  });
  if (result.success) return result.data;

  // Report the root cause first: a newer `version` explains unknown keys, and a misspelt key explains a missing one.
  const { issues } = result.error;
  const issue = (issues.find(({ path }) => path.join(".") === "version") ??
    issues.find(({ code }) => code === "unrecognized_keys") ??
    issues[0]) as z.core.$ZodIssue;
  const path = issue.code === "unrecognized_keys" ? [...issue.path, issue.keys[0]] : issue.path;
  let offset = 0;
  path.forEach((step, depth) => {
    const parent = document.getIn(path.slice(0, depth), true);
    const node = isMap(parent)
      ? parent.items.find(({ key }) => isScalar(key) && key.value === step)?.key
      : document.getIn(path.slice(0, depth + 1), true);
    offset = (isNode(node) ? node.range?.[0] : undefined) ?? offset;
  });
  return refuse(offset, `${issue.path.length > 0 ? `${issue.path.join(".")}: ` : ""}${issue.message}`);
}

function textOf(file: SourceFile): string {
  try {
    return file.text;
  } catch (error) {
    throw error instanceof UnreadableFile ? new SetupError(`${file.path} ${error.message}.`) : error;
  }
}
