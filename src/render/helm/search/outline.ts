// Follows each template into the helpers that it includes, to learn the conditions under which each branch runs and
// how each value is used. It is a guide for the search and may be wrong: only Helm's render says what ran.
import { groupBy, memoizeWeakly } from "../../../collections.js";
import { LIMITS } from "../../../limits.js";
import { listAt, type Path, textAt } from "../../../manifest/value.js";
import type { SourceFile } from "../../../source/file.js";
import { isReadable } from "../../files.js";
import { type Branch, branchesIn, isRefusal } from "../branches.js";
import { type Chart, withSubcharts } from "../chart.js";
import { childrenOfBranch, includeGraphOf, isPartial } from "../includes.js";
import { literalOf } from "../references.js";
import { parsePipeline, type Term } from "../../go-template/pipeline.js";
import type { Action } from "../templates.js";
import {
  APIS,
  call,
  type Expression,
  functionCall,
  ITEM,
  literal,
  memberOf,
  not,
  UNKNOWN,
  valueNamed,
} from "./expression.js";

/** One way to get to a branch. A helper's branch has one for each include of the helper. */
export interface Route {
  readonly branch: Branch;
  /** The template that Helm is printing. */
  readonly template: SourceFile;
  /** All must be truthy. The last one is the branch's own, if it has any. */
  readonly conditions: readonly Expression[];
}

/** A value that an action reads. */
export interface Use {
  readonly path: Path;
  /** The function or keyword that gets it, or `print`. */
  readonly by: string;
  /** The function's other arguments. */
  readonly beside: readonly Expression[];
  readonly route: Route;
  readonly action: Action;
}

export interface Outline {
  readonly routes: ReadonlyMap<Branch, readonly Route[]>;
  readonly uses: readonly Use[];
  /** For each `fail` and `required`, the conditions under which it stops the render. */
  readonly refusals: readonly (readonly Expression[])[];
}

interface Scope {
  readonly route: Route;
  readonly dot: Expression;
  /** `depth` is the number of conditions around the variable's declaration. */
  readonly variables: Map<string, { value: Expression; readonly depth: number }>;
  readonly helpers: readonly Branch[];
}

const MAX_INCLUDE_DEPTH = 10;

/** The API versions that `helm template` always reports. */
const BUILT_IN_API = /^(?:v1|(?:\w+|(?!gateway|autoscaling|snapshot|metrics)[\w.]+\.k8s\.io)\/v\w+)$/;

export function outlineOf(top: Chart): Outline {
  const walker = new Walker(includeGraphOf(top).definitions);
  for (const { chart, prefix } of withSubcharts(top)) {
    const conditions = conditionsOfSubchart(top, prefix);
    const dot: Expression = { type: "context", prefix, field: "" };
    for (const [name, template] of chart.files) {
      const [branch] =
        name.startsWith("templates/") && !isPartial(template) && isReadable(template) ? branchesIn(template) : [];
      if (branch) walker.walk(scopeOf({ branch, template, conditions }, dot, []));
    }
  }
  const { routes, uses, refusals } = walker;
  // The notes are followed only for their refusals.
  const printing = routes.filter(({ template }) => !template.path.endsWith("NOTES.txt"));
  return { routes: groupBy(printing, ({ branch }) => branch), uses, refusals };
}

function scopeOf(route: Route, dot: Expression, helpers: readonly Branch[]): Scope {
  return { route, dot, helpers, variables: new Map([["$", { value: dot, depth: route.conditions.length }]]) };
}

/** The `condition` or `tags` of each dependency on the way to a subchart. */
function conditionsOfSubchart(chart: Chart, [alias, ...rest]: readonly string[], prefix: Path = []): Expression[] {
  const subchart = chart.subcharts.get(alias ?? "");
  if (alias === undefined || !subchart) return [];
  const declaration = chart.dependencies.find((dependency) => dependency.alias === alias)?.declaration.value;
  const switches = [
    ...(textAt(declaration, "condition")?.split(",") ?? []).map((path) => [...prefix, ...path.trim().split(".")]),
    ...listAt(declaration, "tags").map((tag) => ["tags", textAt(tag) ?? ""]),
  ].map(valueNamed);
  const isOn = switches.reduceRight(
    (otherwise, own) => call("ternary", own, otherwise, call("isSet", own)),
    literal(true),
  );
  return [isOn, ...conditionsOfSubchart(subchart, rest, [...prefix, alias])];
}

/** A branch's text, actions and inner branches, in order. */
const partsOf = memoizeWeakly((branch: Branch): (string | Action | Branch)[] => {
  const spans = [
    ...branch.actions.map((part) => ({ part, start: part.start, end: part.end })),
    ...childrenOfBranch(branch).map((part) => ({ part, start: part.opener?.start ?? 0, end: part.closer?.end ?? 0 })),
  ].sort((a, b) => a.start - b.start);
  const textBefore = (index: number): string =>
    branch.file.text
      .slice(spans[index - 1]?.end ?? branch.opener?.end, spans[index]?.start ?? branch.closer?.start)
      .replace(/\{\{[^]*\}\}/, "")
      .trim();
  return [...spans.flatMap(({ part }, index) => [textBefore(index), part]), textBefore(spans.length)].filter(Boolean);
});

const statementOf = memoizeWeakly(({ text }: Action) => {
  const [, names = "", operator, rest = ""] =
    /^(?:else\s+)?(?:(?:if|with|range)\b\s*)?(?:(\$\w*(?:\s*,\s*\$\w*)?)\s*(:?=))?([^]*)/.exec(text) ?? [];
  return { names: names.match(/\$\w*/g) ?? [], operator, term: parsePipeline(rest) };
});

class Walker {
  readonly routes: Route[] = [];
  readonly uses: Use[] = [];
  readonly refusals: (readonly Expression[])[] = [];
  private steps = 0;

  constructor(private readonly definitions: ReadonlyMap<string, Branch>) {}

  /** Returns what the branch prints. */
  walk(scope: Scope): Expression {
    const { route } = scope;
    if (this.steps > LIMITS.outlineSteps || route.conditions.length > LIMITS.nesting) return UNKNOWN;
    this.routes.push(route);
    if (isRefusal(route.branch)) this.refusals.push(route.conditions);
    const tests = new Map<Branch, Expression>();
    const printed = partsOf(route.branch).flatMap((part) => {
      this.steps++;
      if (typeof part === "string") return literal(part);
      return "keyword" in part ? this.enter(part, scope, tests) : this.perform(part, scope);
    });
    return call("print", ...printed);
  }

  private enter(branch: Branch, outer: Scope, tests: Map<Branch, Expression>): Expression | [] {
    const { keyword, opener, earlier } = branch;
    if (!opener || keyword === "block") return [];
    const { names, term } = statementOf(opener);
    const test = keyword === "else" ? undefined : this.resolve(term, outer, opener);
    if (test) {
      tests.set(branch, test);
      this.note(test, keyword === "range" && names.length === 2 ? "rangeKeys" : keyword, [], outer, opener);
    }
    const own = [...earlier.map((other) => not(tests.get(other) ?? UNKNOWN)), ...(test ? [test] : [])];
    const route = { ...outer.route, branch, conditions: [...outer.route.conditions, ...own] };
    const subject = keyword === "range" ? memberOf(test, ITEM) : (test ?? UNKNOWN);
    const variables = new Map(outer.variables);
    for (const name of names)
      variables.set(name, { value: name === names.at(-1) ? subject : UNKNOWN, depth: route.conditions.length });
    const dot = keyword === "with" || keyword === "range" ? subject : outer.dot;
    return call("ternary", this.walk({ ...outer, route, dot, variables }), literal(null), call("and", ...own));
  }

  private perform(action: Action, scope: Scope): Expression | [] {
    const { names, operator, term } = statementOf(action);
    const value = this.resolve(term, scope, action);
    const [name] = names;
    if (name === undefined) {
      this.note(value, "print", [], scope, action);
      return call("toString", value);
    }
    const { conditions } = scope.route;
    if (operator === ":=") scope.variables.set(name, { value, depth: conditions.length });
    // `set` and `merge` change their first argument.
    const changed = typeof term !== "string" && /^set$|^m\w*erge/.test(String(term[0])) ? term[1] : undefined;
    const variable = scope.variables.get(operator === "=" ? name : String(changed));
    if (variable && variable.value.type !== "context")
      variable.value = call("ternary", value, variable.value, call("and", ...conditions.slice(variable.depth)));
    return [];
  }

  private resolve(term: Term | undefined, scope: Scope, action: Action): Expression {
    if (term === undefined) return literal(null);
    if (typeof term === "string") return wordIn(term, scope);
    const [name, ...terms] = term;
    if (typeof name !== "string") return UNKNOWN;
    const args = terms.map((inner) => this.resolve(inner, scope, action));
    const [first = UNKNOWN, second = literal(null)] = args;
    if (name === "include" || name === "template") return this.include(String(terms[0]), second, scope);
    if (name.endsWith(".APIVersions.Has") && first.type === "literal" && typeof first.value === "string")
      return BUILT_IN_API.test(first.value) ? literal(true) : valueNamed([...APIS, first.value]);
    if (name === "required") this.refusals.push([...scope.route.conditions, call("isBlank", second)]);
    const result = functionCall(name, args);
    // A function that only passes a value on, as `index` does, says nothing about its type.
    if (result.type === "call" || name === "required")
      for (const argument of args)
        this.note(argument, result.type === "call" ? result.name : "print", args, scope, action);
    return result;
  }

  private include(name: string, dot: Expression, { route, helpers }: Scope): Expression {
    const branch = this.definitions.get(name);
    if (!branch || helpers.includes(branch) || helpers.length > MAX_INCLUDE_DEPTH) return UNKNOWN;
    return this.walk(scopeOf({ ...route, branch }, dot, [...helpers, branch]));
  }

  private note(used: Expression, by: string, beside: readonly Expression[], scope: Scope, action: Action): void {
    if (used.type === "value") this.uses.push({ path: used.path, by, beside, route: scope.route, action });
    // Either of two alternatives can end up in this place.
    if (used.type === "call" && used.name === "or")
      for (const inner of used.args) if (inner.type === "value") this.note(inner, by, beside, scope, action);
  }
}

function wordIn(word: string, { dot, variables }: Scope): Expression {
  const value = word === "nil" ? null : literalOf(word);
  if (value !== undefined) return literal(value);
  if (!/^[.$]/.test(word)) return call(word);
  const [root = "", ...keys] = word.replace(/\.$/, "").split(".");
  return keys.reduce((owner, key) => memberOf(owner, key), root === "" ? dot : (variables.get(root)?.value ?? UNKNOWN));
}
