// Drops the faults that come from a value which ssa-lint made up because a chart demands it. It knows no rule: a fault
// belongs to the chart only if it stays whatever the user gives in that value's place.
import { posix } from "node:path";
import { lazy } from "../collections.js";
import { childrenOf, mappingAt, type Path, type Value, valueAt } from "../manifest/value.js";
import { wordsIn } from "../render/trial.js";
import { hasMadeUpWord } from "../units/made-up-values.js";
import type { Manifest } from "../units/unit.js";
import type { Problem } from "./problem.js";

/** A shorter text may be a part of another by chance. */
const DISTINCT_LENGTH = 6;
const MAX_ALTERNATIVES = 8;

/** Gives the value that takes a made-up one's place, or undefined to leave the field out. */
type Alternative = (path: Path, madeUp: Value) => Value | undefined;

/** Runs a check on the object. `before` is given for a check of the change. */
export function ownProblemsOf(
  manifest: Manifest,
  check: (manifest: Manifest) => Problem[],
  before?: Manifest,
): Problem[] {
  const problems = check(manifest);
  const { madeUpValues } = manifest.unit;
  if (!madeUpValues || problems.length === 0) return problems;

  const supplied = madeUpValues.flatMap((value) => wordsIn(value, false));
  const inCollections = madeUpValues.flatMap((value) => (typeof value === "object" ? wordsIn(value, false) : []));
  const isMadeUp = (text: string): boolean =>
    hasMadeUpWord(text) ||
    supplied.some((word) => (word.length < DISTINCT_LENGTH ? text === word : text.includes(word)));

  function isPlainlyMadeUp({ path = [], item }: Problem): boolean {
    if ([...path, item ?? ""].some((step) => hasMadeUpWord(String(step)))) return true;
    const value = valueAt(manifest.body, path) ?? null;
    if (typeof value !== "object") return isMadeUp(String(value));
    // A map or a list item that is made up may lack a field.
    const holder = path.map((_, index) => valueAt(manifest.body, path.slice(0, index + 1))).findLast(Boolean);
    return item === undefined && wordsIn(holder, false).some((word) => inCollections.includes(word));
  }

  function problemsWith(alternative: Alternative): Problem[] {
    const replaced = (value: Value, path: Path): Value | undefined => {
      if (value === null) return value;
      if (typeof value !== "object")
        return path.length > 1 && isMadeUp(String(value)) ? alternative(path, value) : value;
      const children = childrenOf(value).map(([key, child]) => [key, replaced(child, [...path, key])] as const);
      // A list keeps its items, so that the paths into it stay the same.
      if (Array.isArray(value)) return children.map(([, child]) => child ?? "");
      return Object.fromEntries(children.flatMap(([key, child]) => (child === undefined ? [] : [[key, child]])));
    };
    return check({ ...manifest, body: mappingAt(replaced(manifest.body, [])) });
  }
  // A check that goes by the object's identity finds nothing in a copy, whatever its values.
  const inCopy = lazy(() => problemsWith((_, madeUp) => madeUp));

  const keptFrom =
    ({ body }: Manifest): Alternative =>
    (path, madeUp) => {
      const earlier = valueAt(body, path);
      return earlier === undefined || wordsIn(earlier).some(isMadeUp) ? madeUp : earlier;
    };

  function goesWithOtherValue(problem: Problem): boolean {
    const isIn = (others: readonly Problem[]): boolean =>
      others.some(({ rule, path }) => rule === problem.rule && path?.join() === problem.path?.join());
    // Two fields may have to agree, as a selector and a label do. In a change, the user may keep what the base has.
    const words = [...new Set(wordsIn(valueAt(manifest.body, problem.path ?? []), false))].slice(0, MAX_ALTERNATIVES);
    const alternatives: Alternative[] = before
      ? [keptFrom(before)]
      : [() => undefined, ...words.map((word) => () => word)];
    return isIn(inCopy()) && alternatives.some((alternative) => !isIn(problemsWith(alternative)));
  }

  /** A function such as `int` can leave no sign of the value in the output. */
  function isTracedToUserValue({ path = [], origin }: Problem): boolean {
    const source = origin().via?.origin.file.path;
    const isBlank = (valueAt(manifest.body, path) ?? "") === "";
    // Values that are in no file are traced to Chart.yaml. Whoever gives a chart its values fills in the blanks too.
    return source !== undefined && (isBlank || posix.basename(source) === "Chart.yaml");
  }

  const tests = before ? [goesWithOtherValue] : [isPlainlyMadeUp, goesWithOtherValue, isTracedToUserValue];
  // A fight with another manager is about a field being set, whatever its value.
  return problems.filter((problem) => problem.manager !== undefined || !tests.some((test) => test(problem)));
}
