// Rewrites a chart's templates so that a render also tells which branches ran, and prints the same objects as before.
//
// Printing a marker in each branch would change whatever is hashed, trimmed, compared or parsed. So each template
// notes its branches in a map, and prints the map as a comment in a document of its own at its end. A named template
// sees only its argument, so it gets a twin that takes the map together with that argument. The original stays for the
// calls that cannot be rewritten, such as those in `tpl` strings and in archives.
import { posix } from "node:path";
import { SourceFile } from "../../source/file.js";
import { RenderError } from "../../units/not-checked.js";
import { isReadable, textOf } from "../files.js";
import { filesInArchive } from "./archive.js";
import { type Branch, branchesIn, chainOf } from "./branches.js";
import { isObjectTemplate, isPartial } from "./includes.js";
import type { Package } from "./package.js";
import { TOKEN } from "../go-template/pipeline.js";
import type { Action } from "./templates.js";

const MAP = "$ssaLintReached";
const REPORT = "# ssa-lint reached:";

interface Insertion {
  readonly offset: number;
  readonly text: string;
}

export class Instrumenter {
  private readonly branches: Branch[] = [];
  private readonly twins: ReadonlySet<string>;

  constructor({ contents }: Package, leftOut: ReadonlySet<SourceFile>) {
    const files = [...contents].flatMap(([path, file]) =>
      file instanceof SourceFile && isInstrumented(path, file) && !leftOut.has(file) ? { path, file } : [],
    );
    // An archive's definition may win over a subchart's, and it has no twin. The top chart's always wins.
    const packed = new Set(
      [...contents].flatMap(([path, file]) => (path.endsWith(".tgz") ? namesDefinedIn(file) : [])),
    );
    this.twins = new Set(
      files.flatMap(({ path, file }) =>
        branchesIn(file)
          .filter(({ keyword }) => keyword === "define")
          .map(({ expression }) => expression)
          .filter((name) => /^"[^"]*"$/.test(name) && (path.startsWith("templates/") || !packed.has(name))),
      ),
    );
  }

  /** The new text of the file at this path of the copy, or undefined if it stays as it is. Its lines keep their numbers. */
  rewrite(path: string, file: SourceFile): string | undefined {
    if (!isInstrumented(path, file)) return undefined;
    const tracked = branchesIn(file).filter((branch) => chainOf(branch).every((link) => this.isTracked(link)));
    const insertions = tracked.flatMap((branch) => this.insertionsFor(branch)).toSorted((a, b) => a.offset - b.offset);
    const body = insertions.map(
      ({ offset, text }, index) => file.text.slice(insertions[index - 1]?.offset, offset) + text,
    );
    const originals = tracked.map(({ keyword, expression, opener, closer }) =>
      keyword === "define" && opener && closer
        ? `{{define ${expression}${file.text.slice(spanOf(file, opener).end, spanOf(file, closer).start)}end}}`
        : "",
    );
    const rest = file.text.slice(insertions.at(-1)?.offset);
    return [`{{${MAP} := dict}}`, ...body, rest, ...originals, isPartial({ path }) ? "" : reportOf(path)].join("");
  }

  /** Splits what Helm printed into the branches that ran, and the output of the chart itself. */
  read(printed: string): { output: string; reached: Set<Branch> } {
    const reached = new Set<Branch>();
    // If a template ends with `---`, Helm leaves the next separator inside the document.
    const reports = new RegExp(`^---\\n# Source: .*\\n(?:---\\s*)*${REPORT}([ \\d]*)(?:\\n|$)`, "gm");
    const output = printed.replace(reports, (_, ids: string) => {
      for (const branch of ids.match(/\d+/g)?.flatMap((id) => this.branches[Number(id)] ?? []) ?? [])
        reached.add(branch);
      return "";
    });
    return { output, reached };
  }

  private isTracked({ keyword, expression }: Branch): boolean {
    return keyword === "define" ? this.twins.has(expression) : keyword !== "block";
  }

  private insertionsFor(branch: Branch): Insertion[] {
    const { file, keyword, expression, opener, closer, actions } = branch;
    const note = `${MAP} := set ${MAP} "${this.branches.push(branch) - 1}" 1`;
    const calls = [...(opener ? [opener] : []), ...actions].flatMap((action) => this.callsToTwins(file, action));
    if (!opener) return [{ offset: 0, text: `{{${note}}}` }, ...calls];
    // Adding to the inside of an action leaves its `{{-` and `-}}` next to the text that they trim.
    const { start, end } = spanOf(file, opener);
    if (keyword !== "define") return [...calls, { offset: end, text: `}}{{${note}` }];
    // Only `with` can set the dot, and it skips an empty argument. The original takes over then.
    const otherwise = `else}}{{template ${expression} (index . 1)}}{{end}}{{`;
    return [
      { offset: file.text.indexOf('"', start) + 1, text: TWIN },
      { offset: end, text: `}}{{${MAP} := index . 0}}{{${note}}}{{with index . 1}}{{$ := .` },
      ...calls,
      ...(closer ? [{ offset: spanOf(file, closer).start, text: otherwise }] : []),
    ];
  }

  /** Turns `include "name" X` into `include "twin" (list $map X)`, and likewise `template`, and `X | include "name"`. */
  private callsToTwins(file: SourceFile, action: Action): Insertion[] {
    if (!/\b(?:include|template)\s/.test(action.text)) return [];
    const span = spanOf(file, action);
    const tokens = Array.from(file.text.slice(span.start, span.end).matchAll(TOKEN), ({ 0: text, index }) => ({
      text,
      start: span.start + index,
      end: span.start + index + text.length,
    }));
    return tokens.flatMap((call, index): Insertion[] => {
      const [name, argument] = [tokens[index + 1], tokens[index + 2]];
      if (!/(?:^|=)(?:include|template)$/.test(call.text) || !name || !this.twins.has(name.text)) return [];
      const rename = { offset: name.start + 1, text: TWIN };
      const wrap = (before: string, end: number, after: string): Insertion[] => [
        rename,
        { offset: name.end, text: ` (list ${MAP} ${before}` },
        { offset: end, text: after },
      ];
      if (call.text === "template") return argument ? wrap("(", span.end, "))") : wrap("nil", name.end, ")");
      if (!argument || /^[|)]/.test(argument.text)) return [{ offset: call.start, text: `list ${MAP} | ` }, rename];
      let depth = 0;
      const last = tokens
        .slice(index + 2)
        .find(({ text }) => (depth += Number(text === "(") - Number(text.startsWith(")"))) === 0);
      return last ? wrap("", last.end, ")") : [];
    });
  }
}

const TWIN = "ssa-lint twin of ";

function isInstrumented(path: string, file: SourceFile): boolean {
  return isObjectTemplate(path.replace(/^(?:charts\/[^/]+\/)+/, "")) && isReadable(file);
}

/** Prints the map, unless another template is including this one, as it does for a checksum. */
function reportOf(path: string): string {
  const isOwnTurn = `hasSuffix ${JSON.stringify(`/${posix.basename(path)}`)} (toString ($.Template).Name)`;
  return `{{if kindIs "map" $}}{{if ${isOwnTurn}}}\n---\n${REPORT} {{keys ${MAP} | join " "}}{{end}}{{end}}`;
}

/** The inside of an action, without its braces and trim markers. */
function spanOf({ text }: SourceFile, { start, end }: Action): { start: number; end: number } {
  return {
    start: start + (/^-\s/.test(text.slice(start + 2, start + 4)) ? 4 : 2),
    end: end - (/^\s-/.test(text.slice(end - 4, end - 2)) ? 4 : 2),
  };
}

/** The names that an archive defines. Archives inside it are not opened, as their definitions lose to any subchart's. */
function namesDefinedIn(archive: SourceFile | string | Buffer): string[] {
  if (archive instanceof SourceFile && !isReadable(archive)) return [];
  try {
    const files = filesInArchive(archive instanceof SourceFile ? archive.readBytes() : Buffer.from(archive));
    return [...files].flatMap(([path, file]) =>
      path.includes("templates/") ? (textOf(file).match(/(?<=\bdefine\s)"[^"]*"/g) ?? []) : [],
    );
  } catch (error) {
    // Helm reports an archive that cannot be read.
    if (error instanceof RenderError) return [];
    throw error;
  }
}
