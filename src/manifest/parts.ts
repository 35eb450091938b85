// Speeds up parsing CRDs, which often repeat large schemas such as a Pod's. Each block under a `properties:` key is a
// part that is parsed separately, and a part that was seen before is reused.
import { memoize } from "../collections.js";
import { LIMITS } from "../limits.js";
import { SCHEMA_KEY } from "./abridge.js";
import { hasAliases, ParseError, parseValue } from "./parse.js";
import type { Mapping, Value } from "./value.js";

interface Part {
  readonly text: string;
  readonly value: Value;
  /** The nesting depth of the value. */
  readonly height: number;
}

const SMALLEST_PART = 400;
const MAX_PARTS_WITH_SAME_START = 16;
const OPENING = /properties:\r?\n( +)(?=\w)/y;
/**
 * Replaces an inner part while the outer one is parsed. In flow style the comma splits it, which makes `assemble` fail
 * as it should.
 */
const PART_MARKER = "¤,";

/** The parts seen so far, keyed by their first characters. */
const partsStartingWith = memoize<string, Part[]>(() => []);

/**
 * Parts are found by indentation alone. If parsing does not confirm them, this returns `undefined` and the caller
 * parses the whole text.
 */
export function parseInParts(text: string): Value | undefined {
  if (text.length < SMALLEST_PART || !text.includes(SCHEMA_KEY) || text.includes(PART_MARKER)) return undefined;
  try {
    const whole = readPart(text, 0, 0);
    // A deeply nested document is left to the ordinary parser, which enforces the nesting limit exactly.
    return typeof whole === "object" && whole.height < LIMITS.nesting / 2 ? whole.value : undefined;
  } catch (error) {
    if (error instanceof ParseError) return undefined;
    throw error;
  }
}

/**
 * Reads the block that begins at `start`. If it is too small to be worth parsing separately, only its length is
 * returned.
 */
function readPart(text: string, start: number, indent: number): Part | number {
  const candidates = partsStartingWith(text.slice(start, start + SMALLEST_PART));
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
      skeleton += `${text.slice(copied, line + deeper)}${PART_MARKER}${inner.push(part) - 1}\n`;
      copied = line += part.text.length;
    }
  }
  if (line - start < SMALLEST_PART) return line - start;
  const part = { text: text.slice(start, line), ...assemble(skeleton + text.slice(copied, line), inner) };
  if (candidates.length < MAX_PARTS_WITH_SAME_START) candidates.push(part);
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
      else if (key === "properties" && typeof child === "string" && child.startsWith(PART_MARKER)) {
        const part = inner[Number(child.slice(PART_MARKER.length))];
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
