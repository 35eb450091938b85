// A repository repeats itself: each cluster has a copy of a manifest, and each CRD that holds a Pod has the Pod's schema.
// Equal text is parsed once. Its value is then shared, so no value is ever changed in place.
import { LIMITS } from "../limits.js";
import { SCHEMA_KEY } from "./abridge.js";
import { hasAliases, ParseError, parseValue } from "./parse.js";
import type { Mapping, Value } from "./value.js";

const documents = new Map<string, Value>();

/** As `parseValue`. */
export function parseOnce(text: string, sharers: () => number): Value {
  const known = documents.get(text);
  if (known !== undefined) return known;
  const inParts = text.length > SMALLEST_PART && text.includes(SCHEMA_KEY) ? parseInParts(text) : undefined;
  // What aliases may add depends on the rest of the file.
  if (inParts === undefined && hasAliases(text)) return parseValue(text, sharers());
  const value = inParts ?? parseValue(text);
  documents.set(text, value);
  return value;
}

/** The lines below a `properties:`, or a whole document. */
interface Part {
  readonly start: number;
  end: number;
  readonly indent: number;
  readonly parts: Part[];
}

interface Parsed {
  readonly value: Value;
  readonly height: number;
}

const SMALLEST_PART = 600;
const OPENING = /properties:\r?\n( +)(?=\w)/y;
/** Between brackets the comma splits it, so it comes back whole only from where a block can stand. */
const STAND_IN = "¤,";

const parts = new Map<string, Parsed>();

/** Indentation only suggests where a part lies. Unless the parser bears that out, there is no result. */
function parseInParts(text: string): Value | undefined {
  try {
    const parsed = text.includes(STAND_IN) ? undefined : parsePart(text, partsOf(text));
    // Near the limit, the parser's own count decides.
    return parsed && parsed.height < LIMITS.nesting / 2 ? parsed.value : undefined;
  } catch (error) {
    if (error instanceof ParseError) return undefined;
    throw error;
  }
}

function partsOf(text: string): Part {
  const whole: Part = { start: 0, end: text.length, indent: 0, parts: [] };
  const outer: Part[] = [];
  let part = whole;
  for (let line = 0; part !== whole || line < text.length;) {
    let content = line;
    while (content < text.length && text[content] === " ") content++;
    const indent = content < text.length ? content - line : -1;
    const isBlank = indent >= 0 && (text[content] === "\n" || text[content] === "\r");
    while (!isBlank && indent < part.indent && part !== whole) {
      const closed = part;
      closed.end = indent < 0 ? text.length : line;
      part = outer.pop() ?? whole;
      if (closed.end - closed.start >= SMALLEST_PART) part.parts.push(closed);
    }
    line = text.indexOf("\n", content) + 1 || text.length;
    OPENING.lastIndex = content;
    const deeper = text[content] === "p" ? (OPENING.exec(text)?.[1]?.length ?? 0) : 0;
    if (deeper > Math.max(0, indent) && deeper < LIMITS.nesting) {
      outer.push(part);
      part = { start: line, end: line, indent: deeper, parts: [] };
    }
  }
  return whole;
}

function parsePart(text: string, part: Part): Parsed | undefined {
  const source = text.slice(part.start, part.end);
  const known = parts.get(source);
  if (known) return known;
  let [skeleton, done] = ["", part.start];
  for (const [index, { start, end, indent }] of part.parts.entries()) {
    skeleton += `${text.slice(done, start + indent)}${STAND_IN}${index}\n`;
    done = end;
  }
  skeleton += text.slice(done, part.end);
  if (hasAliases(skeleton)) return undefined;

  let missing = part.parts.length;
  /** Puts the inner parts in their places, and gives the height. */
  function complete(node: Mapping): number {
    let height = 0;
    for (const key in node) {
      const child = node[key];
      if (typeof child === "object" && child !== null) height = Math.max(height, complete(child as Mapping));
      else if (key === "properties" && typeof child === "string" && /^¤,\d+$/.test(child)) {
        const inner = part.parts[Number(child.slice(STAND_IN.length))];
        const parsed = inner && parsePart(text, inner);
        if (!parsed) continue;
        node[key] = parsed.value;
        height = Math.max(height, parsed.height);
        missing--;
      }
    }
    return height + 1;
  }
  const value = parseValue(skeleton);
  if (typeof value !== "object" || value === null) return undefined;
  const parsed = { value, height: complete(value as Mapping) };
  if (missing !== 0) return undefined;
  parts.set(source, parsed);
  return parsed;
}
