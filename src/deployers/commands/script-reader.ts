// Reads the shell scripts and Makefiles of one revision, following one into another.
import { posix } from "node:path";
import { groupBy, memoize, memoizeWeakly } from "../../collections.js";
import { LIMITS } from "../../limits.js";
import { textOf } from "../../render/files.js";
import {
  type Command,
  type Place,
  outputOfAll,
  programOf,
  resolvePath,
  type Script,
  type State,
} from "../../shell/command.js";
import { argumentsOf, valuedFlags } from "../../shell/flags.js";
import { Makefile } from "../../shell/makefile.js";
import { commandsIn } from "../../shell/reader.js";
import { CHECKOUT, isKnown, UNKNOWN } from "../../shell/words.js";
import type { PathMatcher } from "../../source/globs.js";
import type { Revision } from "../../source/revision.js";
import { matcherOfTemplated } from "../../source/templated-path.js";
import { exists, pathsMatching } from "../steps/files.js";
import { isTestFile, namesTest } from "../steps/test-names.js";
import { pathOf } from "./paths.js";
import { THROWAWAY_CLUSTER } from "./run.js";

const MAKE_FLAGS = valuedFlags("C,directory f,file I,include-dir o,old-file W,what-if");

/** A Makefile can run itself without end. */
const MAX_NESTED_MAKES = 5;

const MAX_ENVIRONMENTS = 6;

/** Each `make` reads its Makefile again, which takes about as long as this many parts. */
const STEPS_PER_MAKE = 500;

/** The programs that deploy, those that say where to, and those that write a file. */
const OF_INTEREST = /kubectl|helm|kapp|kustomize|\b(?:oc|make|kind|k3d|minikube|ctlptl)\b|>|\s-i\b/i;

export class ScriptReader {
  /** The scripts and the targets that something else runs. A target is `FILE:NAME`. */
  readonly reached = new Set<string>();
  /** The script or the target that is being read for its own sake. */
  entry = "";
  private readonly budget: { steps: number } = { steps: LIMITS.scriptSteps };
  /** The first script of each file that was not read to its end, because the limit was reached. */
  readonly unread = new Map<string, Place>();
  private nestedMakes = 0;
  private relevant: ReadonlySet<string> = new Set();
  private scriptsByName: ReadonlyMap<string, readonly string[]> = new Map();

  /** Of the `scripts`, only those that may lead to a deploy are followed, and those that are sourced. */
  constructor(
    readonly revision: Revision,
    readonly reads: PathMatcher,
    private readonly scripts: ReadonlySet<string>,
  ) {}

  follow(relevant: readonly string[]): void {
    this.relevant = new Set(relevant);
    this.scriptsByName = groupBy(relevant, (path) => posix.basename(path));
  }

  readonly scriptAt = memoize((path: string): Script | undefined => {
    const file = this.reads(path) ? this.revision.files.get(path) : undefined;
    return file && { path: file.path, line: 1, text: textOf(file).replaceAll("\r\n", "\n") };
  });

  /** The commands of scripts that share a shell, with those of the Makefiles that they run. */
  read(scripts: readonly Script[], state: State): Command[] {
    const commands = this.budget.steps < 0 ? [] : this.commandsOf(scripts, state);
    const [first] = scripts;
    if (this.budget.steps < 0 && first && !this.unread.has(first.path)) this.unread.set(first.path, first);
    return commands;
  }

  private commandsOf(scripts: readonly Script[], state: State): Command[] {
    const locate = (word: string, folder: string): string =>
      pathOf(word, { folder, path: scripts[0]?.path ?? "" }, this.revision);
    const commands = commandsIn(scripts, state, {
      budget: this.budget,
      scriptAt: (word, folder, isSourced) => {
        const path = locate(word, folder);
        const script = this.scripts.has(path) || isSourced ? this.scriptAt(path) : undefined;
        if (!script) return undefined;
        if (isTestFile(path) || !(isSourced || this.relevant.has(path))) return this.outlineOf(script);
        this.reach(path);
        return script;
      },
      exists: (word, folder) => isKnown(word) && word !== "" && exists(locate(word, folder), this.revision),
      filesIn: (word, folder, names) => {
        const matchers = (names.length > 0 ? names : ["*"]).map(matcherOfTemplated);
        const paths = [...this.revision.filesIn(locate(word, folder)).keys()];
        return paths.filter((path) => matchers.some((fits) => fits(posix.basename(path))));
      },
      pathsMatching: (pattern, folder) => {
        const paths = pathsMatching(locate(pattern, folder), this.revision);
        const start = pattern.startsWith("/") ? undefined : folder;
        const absolute = paths.map((path) => posix.join(CHECKOUT, path));
        return paths.length === 0 ? [pattern] : absolute.map((path) => (start ? posix.relative(start, path) : path));
      },
    });
    return commands.flatMap((command) => (/^g?make$/.test(programOf(command)) ? this.make(command) : command));
  }

  /** The Makefile as it is started, and again for each environment that its conditionals ask for. */
  makefilesAt(path: string, state: State, overrides = new Map<string, string>()): Makefile[] {
    const script = this.scriptAt(path);
    if (!script) return [];
    const fileAt = (name: string): Script | undefined => this.scriptAt(pathOf(name, { ...state, path }, this.revision));
    const outputOf = memoize((text: string) =>
      /\b(?:pwd|dirname|which|command|realpath|show-toplevel)\b/.test(text)
        ? outputOfAll(commandsIn([{ ...script, text }], state, {}).slice(-1))
        : UNKNOWN,
    );
    const invocation = { ...state, overrides, fileAt, outputOf };
    const first = new Makefile(script, invocation);
    const environments = [...groupBy(first.testedEnvironments, String).values()].slice(0, MAX_ENVIRONMENTS);
    return [
      first,
      ...environments.map(([own]) => new Makefile(script, { ...invocation, overrides: new Map([...overrides, own]) })),
    ];
  }

  readTarget(makefile: Makefile, path: string, target: string, folder: string): Command[] {
    return makefile.recipesOf(target).flatMap(({ target: name, shells, variablesOf }) => {
      this.reach(`${path}:${name}`);
      const isTest = namesTest(target) || namesTest(name) || isTestFile(path);
      return shells
        .filter((scripts) => scripts.some(({ text }) => OF_INTEREST.test(text) || this.scriptsNamedIn(text).length > 0))
        .flatMap((scripts) =>
          this.read(isTest ? scripts.map(this.outlineOf) : scripts, { folder, variables: variablesOf() }),
        );
    });
  }

  /**
   * A test decides nothing, and neither does a script that leads to no deploy. All that counts is which other scripts
   * and targets it names, and whether it makes a throwaway cluster. This gives a script that does only that.
   */
  readonly outlineOf = memoizeWeakly((test: Script): Script => {
    const { text } = test;
    for (const path of this.scriptsNamedIn(text)) this.reached.add(path);
    for (const [, words = ""] of text.matchAll(/\bmake((?:[ \t]+[\w=-]+)+)/g))
      for (const target of words.split(/\s+/)) this.reached.add(`Makefile:${target}`);
    return { ...test, text: THROWAWAY_CLUSTER.test(text) ? "kind create cluster" : "" };
  });

  /** Where several scripts have the same name, their folder must be named too. */
  private scriptsNamedIn(text: string): string[] {
    return [...this.scriptsByName].flatMap(([name, paths]) =>
      text.includes(name)
        ? paths.filter((path) => paths.length === 1 || text.includes(path.split("/").slice(-2).join("/")))
        : [],
    );
  }

  private reach(name: string): void {
    if (name !== this.entry) this.reached.add(name);
  }

  private make(command: Command): Command[] {
    const { operands, flags } = argumentsOf(command.words.slice(1), MAKE_FLAGS);
    const folder = resolvePath(command.folder, flags.get("directory") ?? ".");
    const names = flags.has("file") ? [flags.get("file") ?? ""] : ["GNUmakefile", "makefile", "Makefile"];
    const paths = names.map((name) => pathOf(name, { folder, path: command.path }, this.revision));
    const path = paths.find((each) => this.revision.files.has(each));
    if (!path || flags.has("n") || this.budget.steps < 0 || this.nestedMakes >= MAX_NESTED_MAKES) return [];
    this.budget.steps -= STEPS_PER_MAKE;
    const assignments = operands.map((word) => /^([\w.-]+)=(.*)$/s.exec(word));
    const overrides = new Map(assignments.flatMap((match) => (match ? [[match[1] ?? "", match[2] ?? ""]] : [])));
    const named = operands.filter((word, index) => !assignments[index] && !/^\d+$/.test(word));
    this.nestedMakes++;
    const commands = this.makefilesAt(path, { folder, variables: command.variables }, overrides).flatMap((makefile) =>
      (named.length > 0 ? named.filter(isKnown) : makefile.targets.slice(0, 1)).flatMap((target) =>
        this.readTarget(makefile, path, target, folder),
      ),
    );
    this.nestedMakes--;
    return commands;
  }
}
