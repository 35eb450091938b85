// Parses YAML and JSON the way kubectl does. js-yaml 4 is several times faster than `yaml`, and like kubectl it accepts
// the under-indented quotes and brackets that `yaml` and js-yaml 5 reject.
import { FAILSAFE_SCHEMA, load, type LoadOptions, Type, YAMLException } from "js-yaml";
import { memoize } from "../collections.js";
import { LIMITS } from "../limits.js";
import { reserveMemory, reserveMemoryFor } from "../memory.js";
import { redact } from "./redact.js";
import { resolveScalar } from "./scalars.js";
import { isMapping, type Mapping, type Value } from "./value.js";

export class ParseError extends Error {
  constructor(
    message: string,
    readonly offset: number,
    /** The text may be valid, but it exceeds one of the `LIMITS`. */
    readonly isOverLimit = false,
  ) {
    super(message);
  }
}

/**
 * Each `<<` is renamed to a unique key, so that merges can be applied in order. No real key collides, because YAML text
 * cannot hold a NUL.
 */
const MERGE_MARK = "\0<<";
let mergeCount = 0;

/**
 * yq writes a merge key as `!!merge <<`. js-yaml would merge that in another order than kubectl, and can take the tag
 * for that of the enclosing map. So the first `!` is swapped for a Unicode noncharacter, which makes the whole an
 * ordinary key of the same length. Where the text turns out to be part of a string, `expand` swaps it back.
 */
const MERGE_TAG = /!(?=!merge +(["']?)<<\1)/g;
const HIDDEN_TAG = "\ufdd0!merge";

function isMergeKey(text: string): boolean {
  return text === "<<" || (text.startsWith(HIDDEN_TAG) && /^ +(["']?)<<\1$/.test(text.slice(HIDDEN_TAG.length)));
}

const typedTags = ["null", "bool", "int", "float"].map(
  (name) =>
    new Type(`tag:yaml.org,2002:${name}`, {
      kind: "scalar",
      construct: (text: string | null) => resolveScalar(text ?? ""),
    }),
);

const explicitTags = [
  ...typedTags,
  new Type("tag:yaml.org,2002:binary", {
    kind: "scalar",
    construct: (text: string | null) => Buffer.from(text ?? "", "base64").toString(),
  }),
  // kubectl drops a tag that it does not know.
  ...(["scalar", "sequence", "mapping"] as const).map((kind) => new Type("", { kind, multi: true })),
];

/** Says what an unquoted scalar means. */
type Resolver = typeof resolveScalar;

const optionsFor = memoize((resolve: Resolver): LoadOptions & { maxDepth: number } => {
  const schema = FAILSAFE_SCHEMA.extend({
    implicit: [
      new Type("!plain", {
        kind: "scalar",
        construct: (text: string) => (isMergeKey(text) ? `${MERGE_MARK}${mergeCount++}` : resolve(text)),
      }),
    ],
    explicit: explicitTags,
  });
  // `json` lets a repeated key replace the earlier one.
  return { schema, json: true, maxDepth: LIMITS.nesting };
});

/** `documentsWithAliases` is the number of documents in the file that share the limit on alias expansion. */
export function parseValue(text: string, documentsWithAliases = 1, resolve: Resolver = resolveScalar): Value {
  reserveMemoryFor({ text });
  const json = /^\s*\{/.test(text) ? parseJson(text) : undefined;
  const mergesBefore = mergeCount;
  const untagged = text.includes("!!merge") ? text.replace(MERGE_TAG, HIDDEN_TAG.charAt(0)) : text;
  const value = json ?? parseYaml(untagged, resolve);
  const isAsWritten = json === undefined && mergeCount === mergesBefore && untagged === text && !hasAliases(text);
  return isAsWritten && !(/\{\s*\{/.test(text) && hasMapAsKey(value))
    ? value
    : expand(value, text, documentsWithAliases);
}

/**
 * js-yaml reads the unquoted template `{{ name }}` as a map whose key is a map, and turns that key into this string.
 */
const MAP_AS_KEY = "[object Object]";

function hasMapAsKey(value: Value): boolean {
  return typeof value === "object" && value !== null && (MAP_AS_KEY in value || Object.values(value).some(hasMapAsKey));
}

/** Whether some word follows both an `&` and a `*`. This can be true for text that has no real alias. */
export function hasAliases(text: string): boolean {
  if (!text.includes("&") || !text.includes("*")) return false;
  const namesAfter = (mark: RegExp): (string | undefined)[] => Array.from(text.matchAll(mark), ([, name]) => name);
  const anchors = new Set(namesAfter(/&(?=([^\s,[\]{}]{1,16}))/g));
  return namesAfter(/\*(?=([^\s,[\]{}]{1,16}))/g).some((name) => anchors.has(name));
}

/** Whether some map has a key twice, which `parseValue` accepts. */
export function hasRepeatedKey(text: string): boolean {
  try {
    load(text, { ...optionsFor(resolveScalar), json: false });
    return false;
  } catch (error) {
    if (error instanceof YAMLException) return error.reason === "duplicated mapping key";
    throw error;
  }
}

/** kubectl tries JSON first too. */
function parseJson(text: string): Value | undefined {
  try {
    return JSON.parse(text) as Value;
  } catch {
    return undefined;
  }
}

/** Each string with an escaped apostrophe costs one more parse of the document. */
const MAX_REPAIRED_STRINGS = 50;

function parseYaml(text: string, resolve: Resolver, repaired = 0): Value {
  try {
    return (load(text, optionsFor(resolve)) ?? null) as Value;
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const offset = (error.mark as { position: number } | undefined)?.position ?? 0;
    if (error.reason.startsWith("nesting exceeded")) throw tooDeep(offset);
    // kubectl accepts `\'` inside double quotes and js-yaml does not, so remove the backslashes and parse again.
    if (error.reason === "unknown escape sequence" && text[offset] === "'") {
      if (repaired === MAX_REPAIRED_STRINGS)
        throw new ParseError(
          `has more than ${repaired} strings with an escaped apostrophe in a document`,
          offset,
          true,
        );
      const rest = text
        .slice(offset + 1)
        .replace(/^(?:[^"\\]|\\[^])*/, (quoted) =>
          quoted.replace(/\\([^])/g, (escape, character) => (character === "'" ? "'" : escape)),
        );
      return parseYaml(`${text.slice(0, offset - 1)}'${rest}`, resolve, repaired + 1);
    }
    throw new ParseError(redact(error.reason).replace(/:? …$/, ""), offset);
  }
}

function tooDeep(offset: number): ParseError {
  return new ParseError(`is nested deeper than the limit of ${LIMITS.nesting} levels`, offset, true);
}

/**
 * Converts the limit on values to one on characters. An aliased string costs nothing here, but does when the object is
 * printed or sent.
 */
const CHARACTERS_PER_VALUE = 16;
const BYTES_PER_VALUE = 50;

/** Copies aliased values and applies merge keys. As in kubectl, a merge overrides the keys written before it. */
function expand(root: Value, text: string, documentsWithAliases: number): Value {
  const allowance = Math.min(Math.ceil(LIMITS.aliasedValues / documentsWithAliases), LIMITS.aliasGrowth * text.length);
  let [values, characters] = [allowance, text.length + allowance * CHARACTERS_PER_VALUE];
  const seen = new Set<Value>();
  const open = new Set<Value>();
  const firstAlias = (): number => text.search(/(?<=[\s[{,])\*\S/);
  const hasTags = text.includes("!!merge");
  const withTags = (part: string): string => (hasTags ? part.replaceAll(HIDDEN_TAG, "!!merge") : part);

  function copy(value: Value): Value {
    if (typeof value === "string") characters -= value.length;
    if (values < 0 || characters < 0)
      throw new ParseError("has aliases that expand past the limit", firstAlias(), true);
    if (typeof value === "string") return value.startsWith(MERGE_MARK) ? "<<" : withTags(value);
    if (typeof value !== "object" || value === null) return value;
    if (open.has(value)) throw new ParseError("an alias refers to a value that contains it", firstAlias());
    if (open.size > LIMITS.nesting) throw tooDeep(firstAlias());
    if (seen.has(value)) {
      const { length } = Object.keys(value);
      values -= length;
      reserveMemory((length + 1) * BYTES_PER_VALUE);
    }
    seen.add(value);
    open.add(value);
    const result = Array.isArray(value) ? value.map(copy) : Object.fromEntries(entriesOf(value));
    open.delete(value);
    return result;
  }

  function entriesOf(mapping: Mapping): [string, Value][] {
    return Object.entries(mapping).flatMap(([key, child]): [string, Value][] => {
      if (key === MAP_AS_KEY) throw new ParseError("a map is used as a key", text.search(/\{(?<=(?:^|[:-] +).)\s*\{/m));
      characters -= key.length;
      if (!key.startsWith(MERGE_MARK)) return [[withTags(key), copy(child)]];
      const sources = [copy(child)].flat();
      if (!sources.every(isMapping)) throw new ParseError("<< can merge only maps", text.search(/<<\s*:/));
      return sources.reverse().flatMap((source) => Object.entries(source));
    });
  }

  return copy(root);
}
