// Guesses from Helm's error which settings made a render fail.
import type { Path } from "../../../manifest/value.js";
import type { ValueSetting } from "../../trial.js";
import type { Chart } from "../chart.js";
import { resolveSource } from "../chart.js";
import { overlap } from "./expression.js";
import { outlineOf } from "./outline.js";

/** The settings in the narrowest place that the error names: a path in the schema, a line, a branch or a template. */
export function suspectsOf(
  chart: Chart,
  error: string,
  settings: readonly ValueSetting[],
): { suspects: ValueSetting[]; isCertain: boolean } {
  const among = (paths: readonly Path[]): ValueSetting[] =>
    settings.filter(({ path }) => paths.some((other) => other.length > 0 && overlap(path, other)));
  if (error.includes("meet the specifications")) {
    const named = Array.from(error.matchAll(/^ *- (?:at '\/([^']*)'|([\w.-]+):)/gm), ([, pointer, dotted = ""]) =>
      (pointer?.split("/") ?? dotted.split(".")).map((step) => (/^\d+$/.test(step) ? Number(step) : step)),
    );
    const unknown: readonly string[] =
      error
        .match(/(?<=[Aa]dditional propert\w+ ).*/g)
        ?.join(" ")
        .match(/[\w-]+/g) ?? [];
    const undeclared = settings.filter(
      ({ path, isDeclared }) => !isDeclared && path.some((step) => unknown.includes(String(step))),
    );
    const suspects = undeclared.length > 0 ? undeclared : among(named);
    return { suspects, isCertain: suspects.every(({ source, isDeclared }) => source !== "switch" || !isDeclared) };
  }
  const places = Array.from(
    error.matchAll(/([\w.-]+\/(?:charts\/[^\s:]+\/)?templates\/[^\s:()"]+)(?::(\d+))?/g),
    ([, source = "", line]) => ({
      file: resolveSource(chart, source).file,
      line: Number(line),
    }),
  );
  const inTemplate = outlineOf(chart).uses.filter(({ route }) => route.template === places[0]?.file);
  const onLines = places
    .toReversed()
    .map(({ file, line }) =>
      inTemplate.filter(
        ({ route, action }) => route.branch.file === file && file.positionAt(action.start).line === line,
      ),
    );
  const groups = [...onLines, inTemplate].map((uses) => among(uses.map(({ path }) => path)));
  return { suspects: groups.find(({ length }) => length > 0) ?? [], isCertain: false };
}
