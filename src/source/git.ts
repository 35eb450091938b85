import { spawnSync } from "node:child_process";
import { SetupError } from "../errors.js";

export type Environment = Readonly<Record<string, string | undefined>>;

export class GitError extends SetupError {}

export class Git {
  constructor(
    readonly root: string,
    readonly env: Environment,
  ) {}

  /** The repository that holds `folder`. Any doubt, such as git distrusting its owner, is an error. */
  static around(folder: string, env: Environment): Git | undefined {
    try {
      return new Git(new Git(folder, env).text(["rev-parse", "--show-toplevel"]), env);
    } catch (error) {
      if (error instanceof GitError && /not a git repository|ENOENT/.test(error.message)) return undefined;
      throw error;
    }
  }

  bytes(args: readonly string[], input?: string): Buffer {
    const run = spawnSync("git", args, {
      cwd: this.root,
      env: { ...this.env, LC_ALL: "C", GIT_OPTIONAL_LOCKS: "0", GIT_TERMINAL_PROMPT: "0" },
      input,
      maxBuffer: 2 ** 31,
    });
    if (run.status === 0) return run.stdout;
    throw new GitError(`git ${args[0] ?? ""} failed: ${run.error?.message ?? run.stderr.toString().trim()}`);
  }

  text(args: readonly string[], input?: string): string {
    return this.bytes(args, input).toString().replace(/\n$/, "");
  }

  /** The output of a command that was given `-z`. */
  records(args: readonly string[], input?: string): string[] {
    return this.text(args, input).split("\0").slice(0, -1);
  }

  /** For questions that git answers with "no" by failing. */
  ask(args: readonly string[]): string | undefined {
    try {
      return this.text(args);
    } catch (error) {
      if (error instanceof GitError) return undefined;
      throw error;
    }
  }

  commitOf(ref: string): string | undefined {
    return this.ask(["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`]);
  }

  remotes(): string[] {
    return this.text(["remote", "--verbose"])
      .split("\n")
      .flatMap((line) => /\t(\S+)/.exec(line)?.[1] ?? []);
  }

  isShallow(): boolean {
    return this.text(["rev-parse", "--is-shallow-repository"]) === "true";
  }
}
