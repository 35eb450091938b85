import { SetupError } from "../errors.js";
import { unknownChoice } from "../words.js";
import type { Rule } from "./schema.js";

export class RuleSet {
  private readonly byId: ReadonlyMap<string, Rule>;

  constructor(readonly all: readonly Rule[]) {
    this.byId = new Map(all.map((rule) => [rule.id, rule]));
  }

  get ids(): string[] {
    return [...this.byId.keys()];
  }

  get(id: string): Rule {
    const rule = this.byId.get(id);
    if (!rule) throw new SetupError(unknownChoice("rule", id, this.ids));
    return rule;
  }
}
