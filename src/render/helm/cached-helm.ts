// Runs `helm template` on a chart of the repository, through the render cache where that is right.
import { lazy, memoizeWeakly } from "../../collections.js";
import { stringsIn } from "../../manifest/value.js";
import type { CachedRender } from "../../run/cache/render-cache.js";
import type { Sources } from "../../run/cache/tracked-files.js";
import type { Sandbox } from "../../run/sandbox.js";
import { SourceFile } from "../../source/file.js";
import { RenderError } from "../../units/not-checked.js";
import { isReadable } from "../files.js";
import { filesInArchive } from "./archive.js";
import { type Chart, withSubcharts } from "./chart.js";
import { helmOf, type Release } from "./command.js";
import type { Package } from "./package.js";
import { actionsIn } from "./templates.js";

/** The last of the arguments is a copy of the chart. */
export interface Helm {
  readonly run: (args: readonly string[]) => Promise<string>;
  /** The search for deployers, the checks and each further pass over a change ask for the same renders. */
  readonly runOnce: (args: readonly string[]) => Promise<string>;
  /** Returns `undefined` if Helm fails. It is used to trace a field to its line, which is optional. */
  readonly tryNow: (args: readonly string[]) => string | undefined;
}

const outputs = (): Map<string, Promise<string>> => new Map();

export function helmFor(chart: Chart, contents: Package["contents"], release: Release, sandbox: Sandbox): Helm {
  const program = helmOf(sandbox);
  const cache = lazy(() => {
    const { cache } = sandbox.options;
    const texts = (): string[] => release.values.flatMap(({ value }) => stringsIn(value));
    return cache && !mayReadClock(contents) && !texts().some(callsClock) ? cache : undefined;
  });
  const sources = (): Sources => [
    ...withSubcharts(chart).flatMap((member) => [...member.chart.files.values()]),
    ...[...contents.values()].flatMap((file) =>
      typeof file === "string" ? [] : [Buffer.isBuffer(file) ? undefined : file],
    ),
    ...(release.sources ?? [undefined]),
  ];
  const cachedOf = (args: readonly string[]): CachedRender => ({
    program,
    askVersion: () => sandbox.run(program, ["version"]),
    input: () => args.map((arg) => sandbox.written.digestOf(arg.replace(/^--values=/, "")) ?? `:${arg}`),
    sources,
    mayBeRandom: true,
  });
  function run(args: readonly string[]): Promise<string> {
    const render = (): Promise<string> => sandbox.run(program, args);
    return cache()?.through(cachedOf(args), render) ?? render();
  }
  return {
    run,
    runOnce(args) {
      const [known, key] = [sandbox.once(outputs), JSON.stringify(args)];
      const output = known.get(key) ?? run(args);
      known.set(key, output);
      return output;
    },
    tryNow(args) {
      const render = (): string => sandbox.runNow(program, args);
      try {
        return cache()?.throughNow(cachedOf(args), render) ?? render();
      } catch (error) {
        if (error instanceof RenderError) return undefined;
        throw error;
      }
    },
  };
}

/** Sprig's functions that read the clock, as those that format a date do if they get none. Their output is never cached. */
const CLOCK = /(?<![\w.$"/-])(?:now|ago|date|dateInZone|date_in_zone|htmlDate\w*|durationRound)(?![\w:-])/;

/** `tpl` can run any text, so values and other files are searched like templates. */
function callsClock(content: SourceFile | string): boolean {
  if (typeof content === "string") return content.includes("{{") && callsClock(SourceFile.fromText("", content));
  return actionsIn(content).some(({ text }) => CLOCK.test(text));
}

const mayReadClock = memoizeWeakly((contents: Package["contents"]): boolean => anyCallsClock(contents, 0));

const DEEPEST_ARCHIVE = 4;

function anyCallsClock(contents: Package["contents"], depth: number): boolean {
  return [...contents].some(([path, file]) => {
    if (file instanceof SourceFile && !isReadable(file)) return false;
    if (!path.endsWith(".tgz")) return callsClock(Buffer.isBuffer(file) ? file.toString() : file);
    try {
      const archive = file instanceof SourceFile ? file.readBytes() : Buffer.from(file);
      return depth === DEEPEST_ARCHIVE || anyCallsClock(filesInArchive(archive), depth + 1);
    } catch (error) {
      if (error instanceof RenderError) return true;
      throw error;
    }
  });
}
