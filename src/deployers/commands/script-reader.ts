// Reads the shell scripts and Makefiles of one revision, following one into another.
import { posix } from "node:path";
import { memoize } from "../../collections.js";
import { textOf } from "../../render/files.js";
import { type Command, outputOfAll, programOf, resolvePath, type Script, type State } from "../../shell/command.js";
import { argumentsOf, valuedFlags } from "../../shell/flags.js";
import { Makefile } from "../../shell/makefile.js";
import { commandsIn } from "../../shell/reader.js";
import { CHECKOUT, isKnown, UNKNOWN } from "../../shell/words.js";
import type { PathMatcher } from "../../source/globs.js";
import type { Revision } from "../../source/revision.js";
import { pathsMatching } from "../steps/files.js";
import { isTestFile, namesTest } from "../steps/test-names.js";
import { pathOf } from "./paths.js";

export interface RunCommand extends Command {
  /** Its own file or target is named like a test. */
  readonly isForTests: boolean;
}

export const MAKEFILE = /(?:^|\/)(?:GNUm|[Mm])akefile$/;

const MAKE_FLAGS = valuedFlags("C,directory f,file I,include-dir o,old-file W,what-if");

/** A Makefile can run itself without end, and a large repository has many. */
const MAX = { nestedMakes: 5, shells: 20_000 };

/** The programs that deploy, and those that say where to. */
const OF_INTEREST = /kubectl|helm|kapp|kustomize|\b(?:oc|make|kind|k3d|minikube|ctlptl)\b|>/i;

export class ScriptReader {
  /** The scripts and the targets that something else runs. A target is `FILE:NAME`. */
  readonly reached = new Set<string>();
  /** The script or the target that is being read for its own sake. */
  entry = "";
  private shells = 0;
  private nestedMakes = 0;

  /** `relevant` has the scripts that may lead to a deploy. No other is followed, unless it is sourced. */
  constructor(
    readonly revision: Revision,
    readonly reads: PathMatcher,
    private readonly relevant: ReadonlySet<string>,
  ) {}

  readonly scriptAt = memoize((path: string): Script | undefined => {
    const file = this.reads(path) ? this.revision.files.get(path) : undefined;
    return file && { path: file.path, line: 1, text: textOf(file).replaceAll("\r\n", "\n") };
  });

  /** The commands of scripts that share a shell, with those of the Makefiles that they run. */
  read(scripts: readonly Script[], state: State): RunCommand[] {
    if (++this.shells > MAX.shells) return [];
    const from = scripts[0]?.path ?? "";
    const commands = commandsIn(scripts, state, {
      scriptAt: (word, folder, isSourced) => {
        const path = pathOf(word, { folder, path: from }, this.revision);
        if (!isSourced && !this.relevant.has(path)) return undefined;
        this.reach(path);
        return this.scriptAt(path);
      },
      pathsMatching: (pattern, folder) => {
        const paths = pathsMatching(pathOf(pattern, { folder, path: from }, this.revision), this.revision);
        const start = pattern.startsWith("/") ? undefined : folder;
        const absolute = paths.map((path) => posix.join(CHECKOUT, path));
        return paths.length === 0 ? [pattern] : absolute.map((path) => (start ? posix.relative(start, path) : path));
      },
    });
    return commands.flatMap((command) =>
      /^g?make$/.test(programOf(command))
        ? this.make(command)
        : { ...command, isForTests: !command.path.startsWith(".git") && isTestFile(command.path) },
    );
  }

  makefileAt(path: string, state: State, overrides = new Map<string, string>()): Makefile | undefined {
    const script = this.scriptAt(path);
    if (!script) return undefined;
    const fileAt = (name: string): Script | undefined => this.scriptAt(pathOf(name, { ...state, path }, this.revision));
    const outputOf = memoize((text: string) =>
      /\b(?:pwd|dirname|which|command|realpath|show-toplevel)\b/.test(text)
        ? outputOfAll(commandsIn([{ ...script, text }], state, {}).slice(-1))
        : UNKNOWN,
    );
    return new Makefile(script, { ...state, overrides, fileAt, outputOf });
  }

  readTarget(makefile: Makefile, path: string, target: string, folder: string): RunCommand[] {
    return makefile.recipesOf(target).flatMap(({ target: name, shells, variables }) => {
      this.reach(`${path}:${name}`);
      return shells
        .filter((scripts) => scripts.some(({ text }) => OF_INTEREST.test(text) || this.namesRelevant(text)))
        .flatMap((scripts) => this.read(scripts, { folder, variables }))
        .map((command) => ({ ...command, isForTests: command.isForTests || namesTest(name) }));
    });
  }

  namesRelevant(text: string): boolean {
    return [...this.relevant].some((path) => text.includes(posix.basename(path)));
  }

  private reach(name: string): void {
    if (name !== this.entry) this.reached.add(name);
  }

  private make(command: Command): RunCommand[] {
    const { operands, flags } = argumentsOf(command.words.slice(1), MAKE_FLAGS);
    const folder = resolvePath(command.folder, flags.get("directory") ?? ".");
    const names = flags.has("file") ? [flags.get("file") ?? ""] : ["GNUmakefile", "makefile", "Makefile"];
    const paths = names.map((name) => pathOf(name, { folder, path: command.path }, this.revision));
    const path = paths.find((each) => this.revision.files.has(each));
    if (!path || flags.has("n") || this.nestedMakes >= MAX.nestedMakes) return [];
    const assignments = operands.map((word) => /^([\w.-]+)=(.*)$/s.exec(word));
    const overrides = new Map(assignments.flatMap((match) => (match ? [[match[1] ?? "", match[2] ?? ""]] : [])));
    const makefile = this.makefileAt(path, { folder, variables: command.variables }, overrides);
    if (!makefile) return [];
    const named = operands.filter((word, index) => !assignments[index] && !/^\d+$/.test(word));
    const targets = named.length > 0 ? named.filter(isKnown) : makefile.targets.slice(0, 1);
    this.nestedMakes++;
    const commands = targets.flatMap((target) => this.readTarget(makefile, path, target, folder));
    this.nestedMakes--;
    return commands;
  }
}
