// Decides what the search tries to reach: changed lines first, then what rules look for, then every other line.
import { groupBy, memoizeWeakly } from "../../../collections.js";
import type { TemplatePatterns } from "../../../rules/template-patterns.js";
import type { SourceFile } from "../../../source/file.js";
import { type Branch, branchAt } from "../branches.js";
import type { Chart } from "../chart.js";
import { includeGraphOf, isPartial } from "../includes.js";
import type { Batcher } from "./batch.js";
import { type Expression, FLAGS, not, pathsIn, valueNamed } from "./expression.js";
import type { Impact } from "./impact.js";
import type { Route } from "./outline.js";

export interface Goal {
  /** The goal is met once this branch has run. Without one, it is met once its conditions have been rendered. */
  readonly branch?: Branch;
  /** Alternative lists of conditions, to try in order. */
  readonly ways: readonly (readonly Expression[])[];
  /** It is about a changed line, or about what a rule looks for. */
  readonly isUrgent?: boolean;
}

/** A helper can be included from hundreds of places. */
const MAX_WAYS = 6;
const MAX_PLACES = 20;
const MAX_GUESSES = 2;

export function goalsOf(chart: Chart, impact: Impact, patterns: readonly TemplatePatterns[], batcher: Batcher): Goal[] {
  const { live } = includeGraphOf(chart);
  const { routes } = batcher.outline;
  const unmet = ({ conditions }: Route): number =>
    conditions.filter((condition) => batcher.start.prediction.truthOf(condition) !== true).length;
  const routesTo = (branch: Branch | undefined): Route[] =>
    (branch && live.has(branch) ? (routes.get(branch) ?? []) : []).toSorted((a, b) => unmet(a) - unmet(b));
  const goalOf = (branch: Branch): Goal[] => {
    const affected = routesTo(branch).filter(({ template }) => impact.affects(template));
    const step = Math.ceil(affected.length / MAX_WAYS);
    const ways = affected.filter((_, index) => index % step === 0).map(({ conditions }) => conditions);
    return ways.length > 0 ? [{ branch, ways: [...ways, ...guessesFor(ways[0] ?? [], batcher)] }] : [];
  };
  // An edited condition also matters where it is now false, and a line of a helper in every template that includes it.
  const ofChange = [...impact.branches].flatMap((branch) => {
    const all = routesTo(branch);
    const byTemplate = groupBy(all, ({ template }) => template);
    const perTemplate = [...byTemplate.values()].flatMap((own) => own.slice(0, MAX_WAYS));
    const own = all[0]?.conditions.at(-1);
    const opposite =
      own && impact.conditions.has(branch) ? [[...(all[0]?.conditions.slice(0, -1) ?? []), not(own)]] : [];
    const lists = [...(perTemplate.length > 1 ? perTemplate.map(({ conditions }) => conditions) : []), ...opposite];
    return [...goalOf(branch), ...lists.map((conditions) => ({ ways: [conditions] }))];
  });
  const others = [...live.keys()].filter(
    (branch) => !impact.branches.has(branch) && matters(branch, impact) && impact.wantsAllOf(branch.file),
  );
  const urgent = [...ofChange, ...goalsOfClaims(chart, impact, patterns, batcher, routesTo)];
  return [...urgent.map((goal) => ({ ...goal, isUrgent: true })), ...others.flatMap(goalOf)];
}

/** For conditions whose result cannot be predicted: the same, each time with one of the values that they read turned. */
function guessesFor(conditions: readonly Expression[], { start: { prediction } }: Batcher): Expression[][] {
  const unknown = conditions.filter((condition) => prediction.truthOf(condition) === undefined).toReversed();
  return unknown
    .flatMap(pathsIn)
    .filter(([key]) => key !== FLAGS)
    .slice(0, MAX_GUESSES)
    .map(valueNamed)
    .map((value) => [...conditions, prediction.truthOf(value) ? not(value) : value]);
}

function matters({ file, printedLines, actions }: Branch, { affectsAll }: Impact): boolean {
  // A helper that only picks a name adds no field that a changed line could clash with.
  if (!affectsAll && isPartial(file))
    return [...printedLines].some((line) => /^\s*- |:(?:\s|$)|toYaml/.test(file.lineText(line)));
  return printedLines.size > 0 || actions.length > 0;
}

/**
 * A conflict needs two things in one render: what triggers the controller, such as an autoscaler, and the object with
 * the field. A condition around the field alone is never solved, because it may be how the chart avoids the conflict.
 */
function goalsOfClaims(
  chart: Chart,
  impact: Impact,
  patterns: readonly TemplatePatterns[],
  batcher: Batcher,
  routesTo: (branch: Branch | undefined) => Route[],
): Goal[] {
  const files = [...new Set(includeGraphOf(chart).templates.map(({ file }) => file))];
  const placesOf = (pattern: RegExp): { route: Route; offset: number }[] =>
    files
      .flatMap((file) =>
        [...file.text.matchAll(pattern)].flatMap(({ index: offset }) =>
          routesTo(branchAt(file, offset))
            .slice(0, MAX_WAYS)
            .map((route) => ({ route, offset })),
        ),
      )
      .slice(0, MAX_PLACES);
  return patterns.flatMap(({ evidence, field }) => {
    const triggers = placesOf(evidence);
    const fields = triggers.length > 0 ? placesOf(field) : [];
    return triggers.flatMap(({ route: trigger }) =>
      fields.flatMap(({ route, offset }): Goal[] => {
        if (!impact.affects(trigger.template) && !impact.affects(route.template)) return [];
        const [object = route] = routesTo(branchAt(route.branch.file, objectStart(route.branch.file, offset)));
        const both = batcher.open()([...trigger.conditions, ...object.conditions]);
        const printsField = route.conditions.every((each) => both?.prediction.truthOf(each) !== false);
        // Other goals in the batch must not turn the field off.
        return both?.settings.length && printsField ? [{ ways: [[...trigger.conditions, ...route.conditions]] }] : [];
      }),
    );
  });
}

/** The offset of the `apiVersion` line of the object around an offset. `kind` may be in an `if` that picks a kind. */
function objectStart(file: SourceFile, offset: number): number {
  return headersIn(file).findLast((start) => start <= offset) ?? offset;
}

const headersIn = memoizeWeakly(({ text }: SourceFile) =>
  Array.from(text.matchAll(/^apiVersion:/gm), ({ index }) => index),
);
