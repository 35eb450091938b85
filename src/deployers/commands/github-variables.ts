// A step passes values to later ones by printing them to a file. Branches and conditional steps give a name several
// values, so the job is read again with each in turn.
import { groupBy } from "../../collections.js";
import { type Command, programOf } from "../../shell/command.js";

export const STEP_FILES = { GITHUB_ENV: "/github/env", GITHUB_OUTPUT: "/github/output" };

export class PassedValues {
  /** How many readings give each value its turn. */
  turns = 1;
  private readonly known = new Map<string, readonly string[]>();

  constructor(private readonly turn: number) {}

  /** The variables that a step sets. One that may be skipped only adds to the values that a variable can have. */
  variablesOf(
    commands: readonly Command[],
    earlier: Readonly<Partial<Record<string, string>>>,
    maySkip: boolean,
  ): Record<string, string> {
    return this.chosen(
      printedTo(STEP_FILES.GITHUB_ENV, commands).map(([name, values]) => {
        const before = maySkip ? (this.known.get(name) ?? earlier[name] ?? []) : [];
        this.known.set(name, [before, values].flat());
        return [name, [before, values].flat()];
      }),
    );
  }

  outputsOf(commands: readonly Command[]): Record<string, string> {
    return this.chosen(printedTo(STEP_FILES.GITHUB_OUTPUT, commands));
  }

  private chosen(entries: readonly [string, string[]][]): Record<string, string> {
    for (const [, values] of entries) if (new Set(values).size > 1) this.turns = Math.max(this.turns, values.length);
    return Object.fromEntries(entries.map(([name, values]) => [name, values[this.turn % values.length] ?? ""]));
  }
}

/** Equal values of two branches are both kept, so that one turn takes all its values from one branch. */
function printedTo(file: string, commands: readonly Command[]): [name: string, values: string[]][] {
  const assignments = commands
    .filter((command) => command.output === file && programOf(command) === "echo")
    .map(({ words }) => /^([\w-]*)(=?)(.*)$/s.exec(words.slice(1).join(" "))?.slice(1) ?? [])
    .filter(([, equals]) => equals);
  return [...groupBy(assignments, ([name = ""]) => name)].map(([name, group]) => [
    name,
    group.map(([, , value = ""]) => value),
  ]);
}
