// Every message from another program, a server or a parser passes through here before it is shown. Such messages quote
// their input, and review comments are public. The kind of error and its place stay, and a value becomes "…".
import { withoutCredentials } from "../credentials.js";
import { ERROR_WORDS } from "./error-words.js";

/** What the program was given. */
export interface Inputs {
  /** Text that a message may repeat, such as paths, keys, names of objects and the code of templates. */
  readonly names: readonly string[];
  /** Text that may be secret. */
  readonly values: readonly string[];
}

export const NO_INPUTS: Inputs = { names: [], values: [] };

const HIDDEN = "…";

/** Of a long message, this much is kept at each end. The end often has the cause, and shows where a value stops. */
const KEPT_CHARACTERS = 3000;

/** A shorter value cannot be told from the message's own words. */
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

/** For a message that can only repeat a value as it was sent, such as a server's. */
export function redact(message: string, { names, values }: Inputs = NO_INPUTS): string {
  const line = singleLine(message);
  const quoted = [...new Set(values.flatMap(spellingsOf))].filter(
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

/** A line or column, a field of one of Go's types, and Kustomize's name for an object. */
const PLACE =
  /(?<=\bline |\.(?:ya?ml|tpl|txt):(?:\d+:)?)\d+|(?<=Go struct field |in type )\S+|\b[A-Z]\w+\.v\d\w*\.[\w.[\]-]+\/[\w.[\]-]+/g;

/** The text that a chart gave to `fail` or `required`. */
const CHART_MESSAGE = /(?<=execution error at \([^)]{0,500}\): |error calling (?:fail|required): )/;

/**
 * For a renderer's message, which may hold a value that was cut, encoded or otherwise changed. A word is shown only if
 * it is one of the names, or is a plain word that is part of no value. What a chart itself says can hold anything, so
 * there only the names are shown.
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
  return (keeping(fromProgram, isHarmless) + keeping(fromChart, isName)).replace(/…(?: …)+/g, HIDDEN);
}

/** A word of English, a name in Go such as `MalformedYAMLError`, an API version or a small number. Encoded text is none. */
const PLAIN_WORD =
  /^(?:[A-Z]{0,5}[a-z]{2,}(?:[A-Z]{1,5}[a-z]{2,}|Ns|Id){0,5}|[A-Z]{2,5}|[a-z]|v\d(?:(?:alpha|beta)\d)?|\d{1,3})$/;

function singleLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

function wordsOf(text: string): string[] {
  return text.match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** A Secret has a value in base64 under `data`, and as text under `stringData`. A message may have either. */
function spellingsOf(value: string): string[] {
  const decoded = /^[\w+/=\s]+$/.test(value) ? Buffer.from(value, "base64").toString() : "";
  const texts = decoded.includes("\ufffd") ? [value] : [value, decoded];
  return [
    Buffer.from(value).toString("base64"),
    ...texts.flatMap((text) => [text, JSON.stringify(text).slice(1, -1), ...text.split("\n")]),
  ].map(singleLine);
}

/** Leaves a longer word alone: the value "case" is not what "lowercase" shows. */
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

/** Ignores case and punctuation, which templates often change. */
function partsOf(values: readonly string[]): (word: string) => boolean {
  const words = [...new Set(values.flatMap(spellingsOf))].map((value) => wordsOf(value.toLowerCase()));
  const whole = new Set(words.flat());
  const joined = words.map((parts) => parts.join(""));
  return (written) => {
    const word = written.toLowerCase();
    if (word.length < SHORTEST_VALUE) return whole.has(word) && !/^\d\d?$/.test(word);
    return joined.some((value) => value.includes(word) || (value.length > 5 && word.includes(value)));
  };
}

/** One word that fails hides all up to the next space, since a password has punctuation between its words. */
function keeping(text: string, passes: (word: string) => boolean): string {
  return text.replace(/\S+/g, (piece) => {
    if (wordsOf(piece).every(passes)) return piece;
    const [opening = "", closing = ""] = [/^["'`<([]*/.exec(piece)?.[0], /["'`>)\]]*[:,;]?$/.exec(piece)?.[0]];
    return opening + HIDDEN + closing;
  });
}
