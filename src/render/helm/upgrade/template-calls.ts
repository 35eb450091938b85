// Searches a chart's templates for what can make an upgrade print something other than the install did.
import { groupBy, memoize, memoizeWeakly } from "../../../collections.js";
import { SourceFile } from "../../../source/file.js";
import { RenderError } from "../../../units/not-checked.js";
import { isReadable } from "../../files.js";
import { filesInArchive } from "../archive.js";
import type { Package } from "../package.js";
import { actionsIn } from "../templates.js";
import type { ServedType } from "./lookup-server.js";

export const LOOKUP = /(?<![\w.$"-])lookup\s/;
export const ASKS_IF_UPGRADE = /\.Is(?:Upgrade|Install)\b/;
/** Sprig's functions that give another result on each call, and what Helm changes with each upgrade. */
export const VOLATILE =
  /(?<![\w.$"-])(?:rand[A-Z]\w*|uuidv4|shuffle|now|gen[A-Z]\w*|htpasswd|bcrypt|encryptAES)\b|\.Release\.Revision\b/;

export interface TemplateCalls {
  /** Whether any template has the pattern in an action. */
  readonly has: (pattern: RegExp) => boolean;
  /** The actions of a template, and those of each named template that it can include, as one text for each. */
  readonly reachedFrom: (template: SourceFile) => readonly string[];
  /** The types that calls of `lookup` spell out. */
  readonly lookedUp: readonly ServedType[];
}

export const callsOf = memoizeWeakly((contents: Package["contents"]): TemplateCalls => {
  const parts = templatesIn(contents, 0).flatMap(partsOf);
  const definitions = groupBy(parts, nameOf);
  return {
    has: memoize((pattern: RegExp) => parts.some((part) => pattern.test(part))),
    reachedFrom: memoize((template: SourceFile) => {
      const reached = new Set(partsOf(template));
      // Any string counts as an include, because a helper may be given the name of another.
      for (const part of reached)
        for (const name of part.match(/"[^"\s]*"/g) ?? [])
          for (const next of definitions.get(name) ?? []) reached.add(next);
      return [...reached];
    }),
    lookedUp: parts.flatMap((part) =>
      Array.from(part.matchAll(/\blookup\s+"([\w./-]+)"\s+"(\w+)"/g), ([, apiVersion = "", kind]) => ({
        apiVersion,
        kind,
      })),
    ),
  };
});

/** A file's actions, split at each `define`. */
export const partsOf = memoizeWeakly((file: SourceFile): string[] =>
  actionsIn(file)
    .map(({ text }) => text)
    .join("\n")
    .split(/^(?=define\s)/m),
);

/** The name that a part defines, in its quotes. */
export function nameOf(part: string): string | undefined {
  return /^define\s+("[^"]*")/.exec(part)?.[1];
}

const DEEPEST_ARCHIVE = 2;

function templatesIn(contents: Package["contents"], depth: number): SourceFile[] {
  return [...contents].flatMap(([path, file]) => {
    const isFile = file instanceof SourceFile;
    if (!path.endsWith(".tgz")) return isFile && path.includes("templates/") && isReadable(file) ? file : [];
    if (depth === DEEPEST_ARCHIVE || (isFile && !isReadable(file))) return [];
    try {
      return templatesIn(filesInArchive(isFile ? file.readBytes() : Buffer.from(file)), depth + 1);
    } catch (error) {
      // Helm reports an archive that cannot be read.
      if (error instanceof RenderError) return [];
      throw error;
    }
  });
}
