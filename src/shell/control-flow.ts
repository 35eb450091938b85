// Follows a script's branches, loops and pipes. What a single command does is left to the reader.
import type * as Shell from "unbash";
import { loadUnbash } from "../unbash.js";
import { Readings } from "./branches.js";
import type { Command, Script, State, Surroundings } from "./command.js";
import { type Answer, answerTo, type Comparison, matches, negated } from "./conditions.js";
import { type Expander, textOf, wordsOf } from "./expansion.js";
import { filesListedBy } from "./file-lists.js";
import { isKnown, soleUnknownIn, unknown, type Words } from "./words.js";

/** A script can nest loops or call itself without end, so the reading stops at these limits. */
const MAX = { steps: 50_000, depth: 200, rounds: 30 };

/** All that a branch or a subshell starts from. It is replaced and never changed, so an earlier one can be put back. */
export interface Context extends State, Pick<Command, "ruledOut"> {
  readonly functions: ReadonlyMap<string, { readonly body: Shell.SyntaxNode; readonly script: Script }>;
  readonly earlierFolders: readonly string[];
  /** The values that the tests on the way here give to unknown variables. */
  readonly assumed: ReadonlyMap<string, string>;
}

interface Arm {
  readonly test: () => Answer;
  readonly body: Shell.SyntaxNode;
}

/** The commands whose output is that of a part of the script. */
export type Printing = readonly Command[];

export abstract class ControlFlow {
  protected input: Printing = [];
  /** Whether the last command succeeded. */
  protected answer: Answer;
  protected leaving: "exit" | "return" | undefined;
  protected branches: Command["branches"] = new Map();
  protected readonly readings = new Readings();
  private depth = 0;
  private steps = 0;

  constructor(
    protected context: Context,
    protected readonly surroundings: Surroundings,
  ) {}

  protected abstract readOwn(node: Shell.Command | Shell.Redirected | Shell.Function): Printing;
  protected abstract expander(): Expander;
  protected abstract sourceOf(node: Shell.SyntaxNode): string;

  protected set(name: string, words: Words | undefined): void {
    const variables = new Map(this.context.variables);
    if (words) variables.set(name, words);
    else variables.delete(name);
    this.context = { ...this.context, variables };
  }

  /** Nothing that happens in a subshell outlasts it. */
  protected apart<Result>(read: () => Result): Result {
    const { context, leaving } = this;
    this.leaving = undefined;
    const result = read();
    [this.context, this.leaving] = [context, leaving];
    return result;
  }

  /** Reads a part of the script that may not run. */
  protected inBranch(node: object, body: object, read: () => Printing): Printing {
    const outer = this.branches;
    this.branches = new Map(outer).set(node, body);
    const printing = read();
    this.branches = outer;
    return printing;
  }

  protected visit(node: Shell.SyntaxNode): Printing {
    if (this.leaving || ++this.steps > MAX.steps || this.depth >= MAX.depth) return [];
    if (this.surroundings.budget && --this.surroundings.budget.steps < 0) return [];
    this.depth++;
    const printing = this.read(node);
    this.depth--;
    return printing;
  }

  private read(node: Shell.SyntaxNode): Printing {
    switch (node.type) {
      case "Command":
      case "Redirected":
      case "Function":
        return this.readOwn(node);
      case "Pipeline":
        return this.pipeline(node);
      case "AndOr":
        return this.andOr(node);
      case "Subshell":
        return this.apart(() => this.visit(node.body));
      case "If": {
        const arms = [node, ...node.elif].map(({ clause, then }) => ({
          test: () => this.answerOf(clause),
          body: then,
        }));
        return this.branch(node, node.else ? [...arms, { test: () => true, body: node.else }] : arms);
      }
      case "Case": {
        const word = textOf(node.word, this.expander());
        const arms = node.items.flatMap(({ pattern, body }) =>
          pattern.map((each) => ({ test: () => matches(word, textOf(each, this.expander())), body })),
        );
        return this.branch(node, arms);
      }
      case "For":
        return this.forLoop(node);
      case "While":
        return this.whileLoop(node);
      case "TestCommand":
        this.answer = this.answerToTest(node.expression);
        return [];
      default: {
        const printing: Command[] = [];
        loadUnbash().forEachChild(node, (child) => void printing.push(...this.visit(child)));
        return printing;
      }
    }
  }

  private pipeline({ commands, prefixes }: Shell.Pipeline): Printing {
    const outer = this.input;
    for (const stage of commands)
      this.input = commands.length > 1 ? this.apart(() => this.visit(stage)) : this.visit(stage);
    const printing = this.input;
    this.input = outer;
    if (prefixes.some(({ type }) => type === "Negation")) this.answer = negated(this.answer);
    return printing;
  }

  private andOr({ commands, operators }: Shell.AndOr): Printing {
    return commands.flatMap((body, index) => {
      if (index === 0) return this.visit(body);
      const runs = operators[index - 1] === "&&" ? this.answer : negated(this.answer);
      // After a command that is no test, as in `cd deploy && make`, the script expects success.
      if (operators[index - 1] === "&&" && runs === undefined && !isTest(commands[index - 1])) return this.visit(body);
      const printing = this.branch(body, [{ test: () => runs, body }]);
      if (runs !== true) this.answer = runs === false ? operators[index - 1] === "||" : undefined;
      return printing;
    });
  }

  protected answerTo(words: Words): Answer {
    return answerTo(words, (path) => this.surroundings.exists?.(path, this.context.folder));
  }

  private answerOf(node: Shell.SyntaxNode): Answer {
    this.answer = undefined;
    this.visit(node);
    return this.answer;
  }

  private answerToTest(test: Shell.TestExpression): Answer {
    const text = (word: Shell.Word): string => textOf(word, this.expander());
    if (test.type === "TestUnary") return this.answerTo([test.operator, text(test.operand)]);
    if (test.type === "TestBinary") return answerTo([text(test.left), test.operator, text(test.right)]);
    return test.type === "TestNot" && test.negations.length === 1
      ? negated(this.answerToTest(test.operand))
      : undefined;
  }

  /** Reads each arm that may run, and goes on from the end of one of them. */
  private branch(node: object, arms: readonly Arm[]): Printing {
    if (this.surroundings.hasUnknownEnvironment)
      return arms.flatMap(({ test, body }, index) => {
        test();
        return body === arms[index - 1]?.body ? [] : this.visit(body);
      });
    const open: { body?: Shell.SyntaxNode; facts: readonly Comparison[] }[] = [];
    const failed: Comparison[] = [];
    const isSettled = arms.some(({ test, body }) => {
      const answer = test();
      const own = typeof answer === "object" ? [answer] : [];
      if (answer !== false) open.push({ body, facts: [...failed, ...own] });
      failed.push(...own.map((fact) => ({ ...fact, isEqualIf: !fact.isEqualIf })));
      return answer === true;
    });
    if (!isSettled) open.push({ facts: failed });
    const [only] = open;
    if (open.length === 1) return only?.body ? this.visit(only.body) : [];

    const start = this.context;
    const printing: Command[] = [];
    const branches = open.map(({ body, facts }) => ({
      start: facts.reduce(assuming, start),
      read: (entered: Context) =>
        this.apart(() => {
          this.context = entered;
          if (body) printing.push(...this.inBranch(node, body, () => this.visit(body)));
          return this.leaving ? undefined : this.context;
        }),
    }));
    const end = this.readings.choose(node, start, branches);
    if (end) this.context = end;
    else this.leaving = "return";
    return printing;
  }

  private forLoop({ name, wordlist, body }: Shell.For): Printing {
    const { pathsMatching } = this.surroundings;
    const items = (wordlist ?? [])
      .flatMap((word) => wordsOf(word, this.expander()))
      .flatMap((word) => (/[*?]/.test(word) && isKnown(word) && pathsMatching?.(word, this.context.folder)) || word);
    return this.loop(name.value, wordlist ? items : (this.context.variables.get("@") ?? [unknown(name.value)]), body);
  }

  private loop(name: string, items: Words, body: Shell.SyntaxNode): Printing {
    return items.flatMap((item) => {
      this.set(name, [soleUnknownIn(item) === undefined ? item : unknown(name)]);
      return this.visit(body);
    });
  }

  /** A loop over known arguments or files is followed to its end. Any other runs once or not at all. */
  private whileLoop({ kind, clause, body }: Shell.While): Printing {
    const reader = /^\s*(?:IFS=\S*\s+)?read\s.*?(\w+)\W*$/.exec(this.sourceOf(clause))?.[1];
    const files = reader && filesListedBy(this.input[0], this.surroundings);
    if (files) return this.loop(reader, files, body);
    const printing: Command[] = [];
    for (let round = 0; round < MAX.rounds; round++) {
      const before = this.context;
      const answer = kind === "while" ? this.answerOf(clause) : negated(this.answerOf(clause));
      if (answer === false) break;
      if (answer !== true) return [...printing, ...this.branch(body, [{ test: () => undefined, body }])];
      printing.push(...this.visit(body));
      if (this.context.variables.get("@") === before.variables.get("@")) break;
    }
    return printing;
  }
}

function isTest(node: Shell.SyntaxNode | undefined): boolean {
  return node?.type === "TestCommand" || (node?.type === "Command" && /^(?:test|\[)$/.test(node.name?.value ?? ""));
}

function assuming(context: Context, { name, text, isEqualIf }: Comparison): Context {
  return isEqualIf
    ? { ...context, assumed: new Map(context.assumed).set(name, text) }
    : { ...context, ruledOut: [...context.ruledOut, `${name}=${text}`] };
}
