// Finds the values that make a condition true. For `{{ if .Values.hpa.enabled }}`, that is `hpa.enabled=true`.
import { isTruthy, listAt, mappingAt, type Path, startsWith, type Value, valueAt } from "../../../manifest/value.js";
import type { ValueSetting } from "../../trial.js";
import type { Choices } from "./choices.js";
import { type Expression, not, operandsOf, pathsIn } from "./expression.js";
import { ANY_OF, FOLLOWS, Prediction } from "./predict.js";
import { withSetting } from "./settings.js";

/** Some settings, and the values that they give. */
export interface Attempt {
  readonly settings: readonly ValueSetting[];
  readonly prediction: Prediction;
}

export function withSettings({ settings, prediction }: Attempt, added: readonly ValueSetting[]): Attempt {
  const values = added.reduce<Value>((root, { path, value }) => withSetting(root, path, value), prediction.values);
  return { settings: [...settings, ...added], prediction: new Prediction(mappingAt(values)) };
}

export function keyOfSetting({ path, value }: ValueSetting): string {
  return JSON.stringify([path, value]);
}

/** The search backtracks, so it needs a bound for each list of conditions. */
const MAX_STEPS = 600;
const MAX_CASES = 12;
const MAX_OPERANDS = 8;

export class Solver {
  /** The keys of the settings that Helm has refused. */
  readonly refused = new Set<string>();
  private steps = 0;

  constructor(private readonly choices: Choices) {}

  /** The first way to make all the conditions true that `accept` turns into a result. */
  first<Result>(
    conditions: readonly Expression[],
    start: Attempt,
    accept: (attempt: Attempt) => Result | undefined,
  ): Result | undefined {
    const outerSteps = this.steps;
    this.steps = 0;
    try {
      for (const attempt of this.all(conditions, true, start)) {
        // A later condition's values may have undone an earlier one.
        const result = conditions.some((each) => attempt.prediction.truthOf(each) === false)
          ? undefined
          : accept(attempt);
        if (result !== undefined) return result;
        this.steps += MAX_STEPS / 10;
      }
      return undefined;
    } finally {
      this.steps = outerSteps;
    }
  }

  private *all(expressions: readonly Expression[], wanted: boolean, start: Attempt): Generator<Attempt> {
    const index = expressions.findIndex((each) => start.prediction.truthOf(each) !== wanted);
    const open = expressions[index];
    if (!open) yield start;
    else
      for (const attempt of this.solve(open, wanted, start))
        yield* this.all(expressions.slice(index + 1), wanted, attempt);
  }

  private *solve(expression: Expression, wanted: boolean, start: Attempt): Generator<Attempt> {
    if (++this.steps > MAX_STEPS) return;
    const truth = start.prediction.truthOf(expression);
    if (truth !== wanted && expression.type === "value") yield* this.set(expression.path, wanted, start);
    if (truth !== wanted && expression.type === "call") yield* this.solveCall(expression, wanted, start);
    // A condition that cannot be predicted may hold as it is.
    if (truth !== !wanted) yield start;
  }

  private *solveCall(expression: Expression & { type: "call" }, wanted: boolean, start: Attempt): Generator<Attempt> {
    const { name, args } = expression;
    const [first, second, third] = args;
    const followed = args[FOLLOWS[name] ?? -1];
    if (name === "not" && first) yield* this.solve(first, !wanted, start);
    else if (name === "and" || name === "list" || ANY_OF.has(name)) {
      if ((name === "and") === wanted) yield* this.all(args, wanted, start);
      else for (const argument of args) yield* this.solveSurely(argument, wanted, start);
    } else if (name === "ternary" && first && second && third) {
      const cases = [
        [third, wanted ? first : not(first)],
        [not(third), wanted ? second : not(second)],
      ];
      for (const conditions of start.prediction.truthOf(third) === false ? cases.toReversed() : cases)
        yield* this.all(conditions, true, start);
    } else if (followed) yield* this.solve(followed, wanted, start);
    else {
      yield* this.compare(expression, wanted, start);
      for (const conditions of casesIn(expression, 0).slice(0, MAX_CASES))
        for (const attempt of this.all(conditions, true, start)) {
          if (attempt.prediction.truthOf(expression) === wanted) yield attempt;
          else if (attempt !== start) yield* this.compare(expression, wanted, attempt);
          break;
        }
    }
  }

  /** Of several alternatives, one that is only hoped to hold must not stand in the way of the others. */
  private *solveSurely(expression: Expression, wanted: boolean, start: Attempt): Generator<Attempt> {
    for (const attempt of this.solve(expression, wanted, start)) if (attempt !== start) yield attempt;
  }

  private *set(written: Path, wanted: boolean, start: Attempt): Generator<Attempt> {
    const path = start.prediction.pathOf(written);
    if (!path || path.length === 0) return;
    const current = valueAt(start.prediction.values, path) ?? null;
    yield* this.each(wanted ? this.choices.truthy(path, current) : this.choices.falsy(path, current), start);
  }

  /** Tries what a comparison mentions, and the numbers next to it, as each of its values in turn. */
  private *compare(expression: Expression & { type: "call" }, wanted: boolean, start: Attempt): Generator<Attempt> {
    const { prediction } = start;
    const { choices } = this;
    const operands = [...expression.args, ...operandsOf(expression).slice(0, 2 * MAX_OPERANDS)];
    // A finding prints its settings, so the text of another value, which may be a password, is never copied.
    const results = operands.map((operand) => {
      const result = prediction.resultOf(operand);
      return typeof result === "number" || typeof result === "boolean" || pathsIn(operand).length === 0 ? result : null;
    });
    const mentioned = [...new Set(results)].flatMap((value) =>
      expression.name === "semverCompare" ? versionsNear(value) : valuesNear(value),
    );
    const testsType =
      /^(?:kind|type)Is$/.test(expression.name) ||
      expression.args.some((each) => each.type === "call" && /^(?:kind|type)Of$/.test(each.name));
    const paths = operandsOf(expression).flatMap((operand) => (operand.type === "value" ? [operand.path] : []));
    for (const written of paths.slice(0, MAX_OPERANDS)) {
      const path = prediction.pathOf(written);
      if (!path || path.length === 0 || ++this.steps > MAX_STEPS) continue;
      const current = valueAt(prediction.values, path) ?? null;
      const isList =
        expression.name === "has" && expression.args[1]?.type === "value" && expression.args[1].path === written;
      const switches = [...(testsType || expression.name === "isSet" ? [] : mentioned), ...choices.words(path)].flatMap(
        (value) => {
          if (isList) return choices.settingOf([...path, listAt(current).length], value, "switch");
          return value !== "" && (current === null || typeof value === typeof current)
            ? choices.settingOf(path, value, "switch")
            : [];
        },
      );
      const others = [
        ...choices.truthy(path, current),
        ...(isTruthy(current) ? choices.falsy(path, current) : []),
        ...(testsType ? choices.ofEachType(path) : []),
        ...(current === null ? [] : [choices.settingOf(path, null, "emptied")]),
      ];
      for (const attempt of this.each([...switches, ...others], start))
        if (attempt.prediction.truthOf(expression) === wanted) yield attempt;
    }
  }

  private *each(settings: readonly ValueSetting[], start: Attempt): Generator<Attempt> {
    for (const setting of settings) {
      const { path } = setting;
      const isBelowScalar = path.some((_, depth) => {
        const parent = valueAt(start.prediction.values, path.slice(0, depth));
        return typeof parent !== "object" && Boolean(parent);
      });
      const isTaken = start.settings.some(
        (other) => startsWith(other.path, path) || (other.source === "emptied" && startsWith(path, other.path)),
      );
      if (!isBelowScalar && !isTaken && !this.refused.has(keyOfSetting(setting))) yield withSettings(start, [setting]);
    }
  }
}

function valuesNear(value: Value | undefined): Value[] {
  if (Array.isArray(value)) return value.filter((item) => typeof item !== "object");
  if (typeof value === "number") return [value, value + 1, ...(value > 1 ? [value - 1] : [])];
  if (value === "true" || value === "false" || typeof value === "boolean") return [value, true, false];
  return typeof value === "string" ? [value] : [];
}

function versionsNear(range: Value | undefined): string[] {
  const mentioned = typeof range === "string" ? [...range.matchAll(/(\d+)\.(\d+)(?:\.(\d+))?/g)] : [];
  return mentioned.flatMap(([, major = "", minor = "", patch = "0"]) => [
    `${major}.${minor}.${patch}`,
    `${major}.${Number(minor) + 1}.0`,
    Number(minor) > 0 ? `${major}.${Number(minor) - 1}.0` : `${Math.max(0, Number(major) - 1)}.0.0`,
  ]);
}

/** For each result that an expression can take from a helper or a variable, the conditions that select it. */
function casesIn(expression: Expression | undefined, depth: number): Expression[][] {
  if (expression?.type !== "call" || depth > 8) return [];
  const [whenTrue, whenFalse, condition] = expression.args;
  if (expression.name !== "ternary" || !condition)
    return expression.args
      .slice(0, MAX_OPERANDS)
      .flatMap((argument) => casesIn(argument, depth + 1))
      .slice(0, MAX_CASES);
  const under = (test: Expression, result: Expression | undefined): Expression[][] =>
    [[], ...casesIn(result, depth + 1)].map((inner) => [test, ...inner]);
  return [...under(condition, whenTrue), ...under(not(condition), whenFalse)];
}
