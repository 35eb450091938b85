// Hides secret values in error messages from other programs, servers and parsers. Such messages quote their input, and
// review comments are public. The kind of error and its location are kept, and each value becomes "…".
import { withoutCredentials } from "../credentials.js";
import { ERROR_WORDS } from "./error-words.js";

/** The input of the program whose message is redacted. */
export interface Inputs {
  /** Text that a message may repeat, such as paths, keys, names of objects and the code of templates. */
  readonly names: readonly string[];
  /** Text that may be secret. */
  readonly values: readonly string[];
}

export const NO_INPUTS: Inputs = { names: [], values: [] };

const HIDDEN = "…";

/** A long message keeps this much at each end. Its end often states the cause, and shows where a quoted value stops. */
const KEPT_CHARACTERS = 3000;

/** Shorter values are not searched for, because they would match the message's own words. */
const SHORTEST_VALUE = 4;

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;

/** Where programs are known to print a value. The first group is kept, and the rest of the match is hidden. */
const VALUE_POSITIONS = [
  // Go's formats for bytes, maps and an argument of the wrong type.
  /()\[\d+(?: \d+){3,}\]/g,
  /()\[\](?:byte|uint8)\{[^}]*\}/g,
  /()\bmap\[(?!\]|string\]|interface ?\{\}\]).*\]/g,
  /(%!\w\([^=()]*=).*(?=\))/g,
  // The YAML parsers of Go and of this project.
  /(anchor )'.*'(?= referenced| value contains)/g,
  /(!!\w+ )`.*`/g,
  /(invalid map key: |unsupported map key of type: .*?, key: ).*/gi,
  /(unidentified alias |undeclared tag handle |tag (?:name|prefix) [a-z ]+: |declared suffix for ).*/g,
  /()!<.*>/g,
  /(extra characters: |not a YAML token: |could not resolve tag: |token in YAML stream: |invalid escape sequence ).*/g,
  // Helm's templates and schemas.
  /(range can't iterate over |improper constraint: |error parsing regexp: [^:]*: |bad character ).*/g,
  new RegExp(`(cannot parse template |tpl function execution for )${QUOTED}`, "g"),
  /(at '[^']*': )'.*?'(?= does not match pattern| is not valid)/g,
  /((?:imum|multipleOf): got )\S+(?=, want)/g,
  // Kustomize.
  /(with config: )`.*`(?=: )/g,
  new RegExp(String.raw`(\[patch: )${QUOTED}`, "g"),
  /(literal sources \[).*(?=\]: )/g,
  /(invalid literal source ).*(?=, expected)/g,
  /(invalid utf8 bytes ?: |node contents: |out of bounds for value ).*/g,
].map((pattern) => new RegExp(pattern, "gi"));

/** Redacts a message that can only quote a value unchanged, such as one from the API server. */
export function redact(message: string, { names, values }: Inputs = NO_INPUTS): string {
  const line = singleLine(message);
  const quoted = [...new Set(values.flatMap(encodingsOf))].filter(
    (value) =>
      value.length >= SHORTEST_VALUE &&
      line.includes(value) &&
      !value.split(" ").every((word) => ERROR_WORDS.has(word)) &&
      !names.some((name) => name.includes(value)),
  );
  const rest = quoted.sort((a, b) => b.length - a.length).reduce(withoutValue, line);
  const short =
    rest.length > 2 * KEPT_CHARACTERS ? rest.slice(0, KEPT_CHARACTERS) + HIDDEN + rest.slice(-KEPT_CHARACTERS) : rest;
  return VALUE_POSITIONS.reduce((text, position) => text.replace(position, `$1${HIDDEN}`), withoutCredentials(short));
}

/** Matches a location in a message: a line or column number, a field of a Go type, or Kustomize's id for an object. */
const PLACE =
  /(?<=\bline |\.(?:ya?ml|tpl|txt):(?:\d+:)?)\d+|(?<=Go struct field |in type )\S+|\b[A-Z]\w+\.v\d\w*\.[\w.[\]-]+\/[\w.[\]-]+/g;

/** Matches the start of the text that a chart passed to `fail` or `required`. */
const CHART_MESSAGE = /(?<=execution error at \([^)]{0,500}\): |error calling (?:fail|required): )/;

/**
 * Redacts a renderer's message, which may quote a value that was truncated, encoded or otherwise changed. A word is
 * shown only if it is a known name, or a plain word that is not part of any value. A chart's own `fail` or `required`
 * text can hold anything, so only the names are shown there.
 */
export function redactStrictly(message: string, inputs: Inputs = NO_INPUTS): string {
  const text = redact(message, inputs).replace(/\b0x[\da-f]{6,}\b/g, HIDDEN);
  const start = text.search(CHART_MESSAGE);
  const [fromProgram, fromChart] = start < 0 ? [text, ""] : [text.slice(0, start), text.slice(start)];
  const names = new Set(inputs.names.flatMap(wordsOf));
  const places = new Set(fromProgram.match(PLACE)?.flatMap(wordsOf));
  const isPartOfValue = partsOf(inputs.values);
  const isName = (word: string): boolean => names.has(word);
  const isHarmless = (word: string): boolean =>
    isName(word) ||
    ERROR_WORDS.has(word.toLowerCase()) ||
    places.has(word) ||
    (PLAIN_WORD.test(word) && !isPartOfValue(word));
  return (hideWordsUnless(fromProgram, isHarmless) + hideWordsUnless(fromChart, isName)).replace(/…(?: …)+/g, HIDDEN);
}

/**
 * Matches an English word, a Go name such as `MalformedYAMLError`, an API version or a small number, but not encoded
 * text.
 */
const PLAIN_WORD =
  /^(?:[A-Z]{0,5}[a-z]{2,}(?:[A-Z]{1,5}[a-z]{2,}|Ns|Id){0,5}|[A-Z]{2,5}|[a-z]|v\d(?:(?:alpha|beta)\d)?|\d{1,3})$/;

function singleLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

function wordsOf(text: string): string[] {
  return text.match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** Lists the forms in which a message may quote a value: base64-encoded or decoded, JSON-escaped, or line by line. */
function encodingsOf(value: string): string[] {
  const decoded = /^[\w+/=\s]+$/.test(value) ? Buffer.from(value, "base64").toString() : "";
  const texts = decoded.includes("\ufffd") ? [value] : [value, decoded];
  return [
    Buffer.from(value).toString("base64"),
    ...texts.flatMap((text) => [text, JSON.stringify(text).slice(1, -1), ...text.split("\n")]),
  ].map(singleLine);
}

/** Hides the value except inside a longer word, so that the value "case" does not damage "lowercase". */
function withoutValue(text: string, value: string): string {
  return text
    .split(value)
    .map((after, index, parts) => {
      const before = parts[index - 1];
      if (before === undefined) return after;
      const isInsideWord =
        /[a-z]{2}/.test(before.slice(-1) + value.charAt(0)) || /[a-z]{2}/.test(value.slice(-1) + after.charAt(0));
      return (isInsideWord ? value : HIDDEN) + after;
    })
    .join("");
}

/**
 * Returns a test of whether a word is part of a value. It ignores case and punctuation, which templates often change.
 */
function partsOf(values: readonly string[]): (word: string) => boolean {
  const words = [...new Set(values.flatMap(encodingsOf))].map((value) => wordsOf(value.toLowerCase()));
  const whole = new Set(words.flat());
  const joined = words.map((parts) => parts.join(""));
  return (written) => {
    const word = written.toLowerCase();
    if (word.length < SHORTEST_VALUE) return whole.has(word) && !/^\d\d?$/.test(word);
    return joined.some((value) => value.includes(word) || (value.length > 5 && word.includes(value)));
  };
}

/**
 * Hides each run of non-space characters in which any word fails the test, because a password may contain punctuation.
 */
function hideWordsUnless(text: string, passes: (word: string) => boolean): string {
  return text.replace(/\S+/g, (piece) => {
    if (wordsOf(piece).every(passes)) return piece;
    const [opening = "", closing = ""] = [/^["'`<([]*/.exec(piece)?.[0], /["'`>)\]]*[:,;]?$/.exec(piece)?.[0]];
    return opening + HIDDEN + closing;
  });
}
