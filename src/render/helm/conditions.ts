// Finds the values that make a template's conditions true. For `{{ if .Values.hpa.enabled }}`, that is
// `hpa.enabled=true`.
import { childrenOf, isSameValue, type Path, textAt, type Value, valueAt } from "../../manifest/value.js";
import { assignmentOf, literalOf, pathsOf, type TemplatePosition } from "./references.js";
import { addToList, membersOf, type ValueSetting } from "./settings.js";
import { actionsIn, type Guard, guardsAt, isControl, parsePipeline, type Template, type Term } from "./templates.js";

const MAX_DEPTH = 8;

function isTruthy(value: Value | undefined): boolean {
  return typeof value === "object" ? childrenOf(value).length > 0 : Boolean(value);
}

export class Solver {
  constructor(private readonly templates: readonly Template[]) {}

  /**
   * The alternative sets of values that make this position render. Inside a `define`, there is one for each use of it.
   */
  settingsToRender(place: TemplatePosition, depth = 0): ValueSetting[][] {
    const guards = guardsAt(place.template.file, place.offset);
    const own = this.satisfy(guards, place, depth);
    const name = guards.find(({ keyword }) => keyword === "define")?.expression;
    if (name === undefined || depth > 2) return [own];
    const uses = this.templates.flatMap((template) =>
      actionsIn(template.file).flatMap(({ start, text }) =>
        text.includes(name) && !text.startsWith("define") ? { ...place, template, offset: start } : [],
      ),
    );
    return uses.slice(0, 4).flatMap((use) => this.settingsToRender(use, depth + 1).map((outer) => [...outer, ...own]));
  }

  satisfy(guards: readonly Guard[], place: TemplatePosition, depth = 0): ValueSetting[] {
    return guards.flatMap(({ keyword, expression, holds, start }) =>
      keyword === "if" || keyword === "with"
        ? this.solve(parsePipeline(expression.replace(/^\$\w+\s*:=/, "")), holds, { ...place, offset: start }, depth)
        : [],
    );
  }

  /** The values that make `term` evaluate to `wanted`. A condition that is not understood needs no values. */
  private solve(term: Term | undefined, wanted: boolean, place: TemplatePosition, depth: number): ValueSetting[] {
    if (term === undefined || depth > MAX_DEPTH) return [];
    const solve = (inner: Term | undefined, want = wanted): ValueSetting[] => this.solve(inner, want, place, depth + 1);
    if (typeof term === "string") {
      const assignment = /^\$\w+$/.test(term) ? assignmentOf(term, place) : undefined;
      if (!assignment) return this.setTruthiness(term, wanted, place);
      const guards = assignment.isReassignment && wanted ? guardsAt(place.template.file, assignment.place.offset) : [];
      return [
        ...this.satisfy(guards, place, depth + 1),
        ...this.solve(assignment.term, wanted, assignment.place, depth + 1),
      ];
    }
    const [name, ...args] = term;
    switch (name) {
      case "not":
      case "empty":
        return solve(args[0], !wanted);
      case "and":
      case "or": {
        const options = args.map((argument) => solve(argument));
        if ((name === "and") === wanted) return options.flat();
        const known = options.filter((settings) => settings.length > 0);
        return known.find((settings) => settings.every(({ isChange }) => !isChange)) ?? known[0] ?? [];
      }
      case "eq":
      case "ne":
      case "gt":
        return this.compare(name, args, wanted, place, depth);
      case "has":
        return wanted ? addToList(args, place) : [];
      case "ternary":
        return this.solve(args[2], wanted === isTruthy(literalOf(args[0])), place, depth + 1);
      case "include":
      case "template":
        return this.solveInclude(args[0], "true", wanted, place, depth);
      case "trim":
      case "toString":
        return solve(args[0]);
      default:
        return this.setTruthiness(term, wanted, place);
    }
  }

  private setTruthiness(term: Term, wanted: boolean, place: TemplatePosition): ValueSetting[] {
    return pathsOf(term, place).flatMap((path) => {
      const current = valueAt(place.values, path);
      if (isTruthy(current) === wanted) return { path, value: current, isChange: false };
      const members = wanted && !Array.isArray(current) ? membersOf(path, place) : [];
      if (members.length > 0 || (typeof current === "object" && current !== null)) return members;
      const value =
        typeof current === "number" ? Number(wanted) : typeof current === "string" ? (wanted ? "example" : "") : wanted;
      return { path, value, isChange: true };
    });
  }

  private compare(
    operator: string,
    args: readonly Term[],
    wanted: boolean,
    place: TemplatePosition,
    depth: number,
  ): ValueSetting[] {
    const literal = args.map(literalOf).find((value) => value !== undefined);
    const operand = args.find((argument) => literalOf(argument) === undefined);
    if (literal === undefined) return [];
    const wantsMatch = wanted === (operator !== "ne");
    if (literal === true || literal === "true") return this.solve(operand, wantsMatch, place, depth + 1);
    if (literal === false || literal === "") return this.solve(operand, !wantsMatch, place, depth + 1);
    if (Array.isArray(operand) && operand[0] === "include")
      return this.solveInclude(operand[1] as Term, textAt(literal) ?? "", wantsMatch, place, depth);
    return pathsOf(operand, place).flatMap((path) => {
      const current = valueAt(place.values, path);
      const matches = operator === "gt" ? Number(current) > Number(literal) : isSameValue(current, literal);
      if (matches === wantsMatch) return { path, value: current, isChange: false };
      if (wantsMatch) return { path, value: operator === "gt" ? Number(literal) + 1 : literal, isChange: true };
      if (operator === "gt") return { path, value: literal, isChange: true };
      const other = typeof literal === "number" ? literal + 1 : this.otherChoice(path, literal);
      return { path, value: other, isChange: true };
    });
  }

  /**
   * To make `eq .Values.mode "a"` false, picks another string that the templates compare a value called `mode` with.
   */
  private otherChoice(path: Path, taken: Value): string {
    const words = this.templates
      .flatMap(({ file }) => actionsIn(file))
      .flatMap(({ text }) => [...text.matchAll(/\b(?:eq|ne) \S*\.(\w+) "([^"]+)"/g)]);
    return words.find(([, name, word]) => name === path.at(-1) && word !== taken)?.[2] ?? "example";
  }

  /**
   * Solves a condition such as `eq (include "name" .) "word"`: finds the values with which the named template prints
   * `word`, or does not. It may print the word literally, or as the value of an expression.
   */
  private solveInclude(
    name: Term | undefined,
    word: string,
    wanted: boolean,
    place: TemplatePosition,
    depth: number,
  ): ValueSetting[] {
    for (const template of this.templates) {
      const actions = actionsIn(template.file);
      const first = actions.findIndex(({ text }) => text === `define ${String(name)}`);
      for (let index = first; first >= 0 && index < actions.length - 1; index++) {
        const [action, next] = [actions[index], actions[index + 1]];
        const guards = action ? guardsAt(template.file, action.end) : [];
        if (!action || !next || guards.length === 0) break;
        const inner = { ...place, template, offset: action.end };
        const settingsToReach = (): ValueSetting[] => this.satisfy(guards, inner, depth + 1);
        const term = parsePipeline(next.text.replace(/^printf? (?="[^"]*"$)/, ""));
        const literal = template.file.text.slice(action.end, next.start).trim() || literalOf(term);
        if (literal !== undefined) {
          if (word === "true" ? !literal || literal === "false" : literal !== word) continue;
          const avoided = guards.slice(-1).map((guard) => ({ ...guard, holds: !guard.holds }));
          return wanted ? settingsToReach() : this.satisfy(avoided, inner, depth + 1);
        }
        const condition = word === "true" ? term : ["eq", term, `"${word}"`];
        if (!isControl(next)) return [...settingsToReach(), ...this.solve(condition, wanted, inner, depth + 1)];
      }
    }
    return [];
  }
}
