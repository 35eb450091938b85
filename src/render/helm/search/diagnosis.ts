// Works out from Helm's error why a batch of values did not render.
import { documentsOf } from "../../../manifest/document.js";
import { isTruthy, type Path, valueAt } from "../../../manifest/value.js";
import { SourceFile } from "../../../source/file.js";
import type { ProgramError } from "../../../units/not-checked.js";
import { isSupplied, type ValueSetting, wordsIn } from "../../trial.js";
import { branchAt } from "../branches.js";
import { type Chart, resolveSource } from "../chart.js";
import { type Expression, not, overlap, valueNamed } from "./expression.js";
import type { Outline, Route, Use } from "./outline.js";
import type { Attempt } from "./solver.js";

export interface Diagnosis {
  /** Settings that are not worth another try. */
  readonly culprits: readonly ValueSetting[];
  /** Empty values that the failing line reads, with the conditions under which it then fails. */
  readonly blanks: readonly { readonly path: Path; readonly conditions: readonly Expression[] }[];
  /** The settings in the narrowest place that the error names. */
  readonly suspects: readonly ValueSetting[];
  /** The conditions around the action that failed, if the error names one that reads none of the supplied values. */
  readonly guards?: readonly Expression[];
}

type Blank = Pick<Use, "path" | "by" | "route">;

/** A parser often notices a fault a few lines after it. */
const NEAR = 4;

export function diagnose(
  chart: Chart,
  outline: Outline,
  { output, printed }: ProgramError,
  attempt: Attempt,
): Diagnosis {
  const error = output.replace(/^[^]*?^Error: /m, "").replace(/^(?:helm\.go:\d+|level=)[^]*/m, "");
  if (error.includes("meet the specifications")) return ofSchema(error, attempt.settings);
  const places = Array.from(
    error.matchAll(/([\w.-]+\/(?:charts\/[^\s:]+\/)?templates\/[^\s:()"]+)(?::(\d+))?/g),
    ([, source = "", line]) => ({ ...resolveSource(chart, source), line: Number(line) }),
  );
  const usesIn = (template: SourceFile | undefined): Use[] =>
    outline.uses.filter(({ route }) => route.template === template);
  // A template may include another for its checksum, and the fault then lies in that one.
  const place = places.findLast(({ file, line }) => line > 0 && usesIn(file).length > 0) ?? places[0];
  const inTemplate = usesIn(place?.file);
  const onLines = places
    .toReversed()
    .map(({ file, line }) => inTemplate.filter((use) => use.route.branch.file === file && lineOf(use) === line));
  const suspects =
    [...onLines, inTemplate].map((uses) => readBy(uses, attempt.settings)).find(({ length }) => length > 0) ?? [];
  const broken = brokenDocumentsIn(printed).map(({ source, lines }) => {
    const uses = usesIn(resolveSource(chart, source).file);
    const culprits = printedOn(lines, readBy(uses, attempt.settings));
    return { culprits, near: culprits.length > 0 ? [] : uses.filter((use) => follows(use, lines)) };
  });
  const failing = [...(onLines.find(({ length }) => length > 0) ?? []), ...broken.flatMap(({ near }) => near)];
  const route = routeTo(outline, place, attempt);
  const isSuppliedThere = readBy(onLines.flat(), attempt.settings).some(isSupplied);
  return {
    culprits: broken.flatMap(({ culprits }) => culprits),
    blanks: [...failing, ...namedIn(error, place?.prefix ?? [], route, attempt)].flatMap((use) =>
      blankOf(use, attempt),
    ),
    suspects,
    guards: isSuppliedThere ? undefined : route?.conditions,
  };
}

/** The way by which these settings get to a line of a template. */
function routeTo(
  outline: Outline,
  place: { file?: SourceFile; line: number } | undefined,
  { prediction }: Attempt,
): Route | undefined {
  if (!place?.file || !place.line) return undefined;
  const { file, line } = place;
  const branch = branchAt(file, file.offsetOfLine(line));
  const routes = (branch && outline.routes.get(branch)) ?? [];
  return routes.find(({ conditions }) => conditions.every((condition) => prediction.truthOf(condition) !== false));
}

/** The values that a message such as "'auth.username' is required" names. A `required` inside `tpl` shows only here. */
function namedIn(error: string, prefix: Path, route: Route | undefined, { prediction }: Attempt): Blank[] {
  if (!route) return [];
  const paths = (error.match(/\w+(?:\.\w+)+/g) ?? []).map((name) => [
    ...prefix,
    ...name.replace(/^Values\./, "").split("."),
  ]);
  return paths.flatMap((path) => (valueAt(prediction.values, path) === undefined ? [] : { path, by: "print", route }));
}

function lineOf({ route, action }: Use): number {
  return route.branch.file.positionAt(action.start).line;
}

function readBy(uses: readonly Pick<Use, "path">[], settings: readonly ValueSetting[]): ValueSetting[] {
  return settings.filter(({ path }) => uses.some((use) => use.path.length > 0 && overlap(path, use.path)));
}

function ofSchema(error: string, settings: readonly ValueSetting[]): Diagnosis {
  const complaints = Array.from(
    error.matchAll(/^ *- (?:at '\/?([^']*)'|([\w.()-]+)): (.*)/gm),
    ([, pointer, dotted = "", text = ""]) => {
      const steps = (pointer?.split("/") ?? dotted.split(".")).filter((step) => step !== "" && step !== "(root)");
      const path = steps.map((step) => (/^\d+$/.test(step) ? Number(step) : step));
      const unknownKeys = /^additional propert\w+ (.*) not allowed/i.exec(text)?.[1]?.match(/[\w./-]+/g);
      return unknownKeys?.map((key) => ({ path: [...path, key] })) ?? (text === "validation failed" ? [] : [{ path }]);
    },
  );
  const suspects = readBy(complaints.flat(), settings);
  return {
    culprits: suspects.filter(({ source, isDeclared }) => source !== "switch" || !isDeclared),
    blanks: [],
    suspects,
  };
}

/** The documents that are no YAML map, each with the line of its fault and those before it, the nearest first. */
function brokenDocumentsIn(printed: string): { source: string; lines: string[] }[] {
  let source = "";
  return documentsOf(SourceFile.fromText("", printed)).flatMap(({ text, error, value }) => {
    source = /^# Source: (.*)/m.exec(text)?.[1] ?? source;
    if (!error && typeof value === "object" && !Array.isArray(value)) return [];
    const end = error ? text.indexOf("\n", error.offset) : -1;
    const lines = text.slice(0, end < 0 ? undefined : end).split("\n");
    return {
      source,
      lines: lines
        .filter((line) => !/^\s*(?:#|$)/.test(line))
        .slice(-NEAR)
        .reverse(),
    };
  });
}

/** The examples and made-up values on the first of these lines that has any. */
function printedOn(lines: readonly string[], settings: readonly ValueSetting[]): ValueSetting[] {
  const supplied = settings.filter(isSupplied);
  const on = (line: string): ValueSetting[] =>
    supplied.filter(({ value }) => wordsIn(value, false).some((word) => word.length > 4 && line.includes(word)));
  return lines.map(on).find(({ length }) => length > 0) ?? [];
}

/** Whether the action is on the template's line for one of these printed keys, or on the line after it. */
function follows(use: Use, printed: readonly string[]): boolean {
  const keyOf = (line: string): string | undefined => /^[\s-]*([\w./-]+):/.exec(line)?.[1];
  const key = printed.map(keyOf).find(Boolean);
  return key !== undefined && [0, 1].some((back) => keyOf(use.route.branch.file.lineText(lineOf(use) - back)) === key);
}

function blankOf({ path: written, by, route }: Blank, { prediction }: Attempt): Diagnosis["blanks"] {
  const whole = prediction.pathOf(written);
  if (!whole || route.conditions.some((condition) => prediction.truthOf(condition) === false)) return [];
  // A test of a value fails only if the map that should hold it is missing.
  const path = /^(?:if|with|and|or|not|range)$/.test(by) ? whole.slice(0, -1) : whole;
  const value = valueAt(prediction.values, path) ?? null;
  const isBlank = path === whole ? typeof value !== "boolean" && !isTruthy(value) : value === null;
  return isBlank ? [{ path, conditions: [...route.conditions, not(valueNamed(path))] }] : [];
}
