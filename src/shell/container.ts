// The commands that a container runs.
import { commandsIn } from "./reader.js";
import { UNKNOWN, withUnknowns, type Words } from "./words.js";

export interface Container {
  readonly variables?: ReadonlyMap<string, string>;
  /** The text of a script that it has mounted. */
  readonly scriptAt?: (path: string) => string | undefined;
}

/** The commands that run when a program is started with these words: itself or, for a shell, those of its script. */
export function commandsRunBy(words: Words, { variables = new Map(), scriptAt }: Container = {}): Words[] {
  const state = { folder: "/", variables: new Map([...variables].map(([name, value]) => [name, [value]])) };
  state.variables.set("@", [...words]);
  const commands = commandsIn([{ text: '"$@"', path: "", line: 1 }], state, {
    hasUnknownEnvironment: true,
    scriptAt(path) {
      const text = scriptAt?.(path);
      return text === undefined ? undefined : { text, path, line: 1 };
    },
  });
  return commands.map((command) => command.words.map((word) => withUnknowns(word, () => UNKNOWN)));
}
