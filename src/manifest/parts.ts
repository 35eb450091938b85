// Parses a CRD in parts, each the lines below a `properties:`, and skips the parts that were seen before.
import { memoize } from "../collections.js";
import { LIMITS } from "../limits.js";
import { SCHEMA_KEY } from "./abridge.js";
import { hasAliases, ParseError, parseValue } from "./parse.js";
import type { Mapping, Value } from "./value.js";

interface Part {
  readonly text: string;
  readonly value: Value;
  /** The levels in its value. */
  readonly height: number;
}

const SMALLEST_PART = 400;
const MOST_ALIKE = 16;
const OPENING = /properties:\r?\n( +)(?=\w)/y;
/** Takes an inner part's place. Between brackets the comma would split it, so it survives only where a block can stand. */
const STAND_IN = "¤,";

/** By their first characters. */
const alike = memoize<string, Part[]>(() => []);

/** Indentation only suggests where a part lies. Unless the parser bears that out, there is no result. */
export function parseInParts(text: string): Value | undefined {
  if (text.length < SMALLEST_PART || !text.includes(SCHEMA_KEY) || text.includes(STAND_IN)) return undefined;
  try {
    const whole = readPart(text, 0, 0);
    // Near the limit, the parser's own count decides.
    return typeof whole === "object" && whole.height < LIMITS.nesting / 2 ? whole.value : undefined;
  } catch (error) {
    if (error instanceof ParseError) return undefined;
    throw error;
  }
}

/** Gives only its length if it is too small to be parsed by itself. */
function readPart(text: string, start: number, indent: number): Part | number {
  const candidates = alike(text.slice(start, start + SMALLEST_PART));
  const seen = candidates.find((part) => {
    const end = start + part.text.length;
    return text.slice(start, end) === part.text && isPast(text, end, indent);
  });
  if (seen) return seen;

  const inner: Part[] = [];
  let [skeleton, copied, line] = ["", start, start];
  while (line < text.length) {
    const content = contentOf(text, line);
    if (content - line < indent && !isLineEnd(text[content])) break;
    const own = content - line;
    line = text.indexOf("\n", content) + 1 || text.length;
    OPENING.lastIndex = content;
    const deeper = text[content] === "p" ? (OPENING.exec(text)?.[1]?.length ?? 0) : 0;
    if (deeper <= own || deeper > LIMITS.nesting) continue;
    const part = readPart(text, line, deeper);
    if (typeof part === "number") line += part;
    else {
      skeleton += `${text.slice(copied, line + deeper)}${STAND_IN}${inner.push(part) - 1}\n`;
      copied = line += part.text.length;
    }
  }
  if (line - start < SMALLEST_PART) return line - start;
  const part = { text: text.slice(start, line), ...assemble(skeleton + text.slice(copied, line), inner) };
  if (candidates.length < MOST_ALIKE) candidates.push(part);
  return part;
}

function contentOf(text: string, line: number): number {
  while (text[line] === " ") line++;
  return line;
}

function isLineEnd(character: string | undefined): boolean {
  return character === undefined || character === "\n" || character === "\r";
}

/** Whether a block of this indentation ends here. */
function isPast(text: string, line: number, indent: number): boolean {
  const content = contentOf(text, line);
  return line === text.length || (text[line - 1] === "\n" && content - line < indent && !isLineEnd(text[content]));
}

function assemble(skeleton: string, inner: readonly Part[]): Omit<Part, "text"> {
  const value = hasAliases(skeleton) ? null : parseValue(skeleton);
  let placed = 0;
  const complete = (node: Mapping): number => {
    let height = 0;
    for (const key in node) {
      const child = node[key];
      if (typeof child === "object" && child !== null) height = Math.max(height, complete(child as Mapping));
      else if (key === "properties" && typeof child === "string" && child.startsWith(STAND_IN)) {
        const part = inner[Number(child.slice(STAND_IN.length))];
        if (!part) continue;
        node[key] = part.value;
        height = Math.max(height, part.height);
        placed++;
      }
    }
    return height + 1;
  };
  const height = typeof value === "object" && value !== null ? complete(value as Mapping) : 0;
  if (height === 0 || placed !== inner.length) throw new ParseError("is not made of these parts", 0);
  return { value, height };
}
