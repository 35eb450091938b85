import { SetupError } from "../errors.js";
import { withProcessGroup } from "../processes/process-group.js";
import { type Environment, runSync, type SubprocessOptions } from "../processes/subprocess.js";
import { runWhileActive } from "./git-activity.js";

export type { Environment };

export class GitError extends SetupError {}

interface GitLimits {
  /** That of a run, whose timeout then ends local commands too. */
  readonly signal?: AbortSignal;
  /** A command that contacts a server is stopped once it has neither sent nor received anything for this long. */
  readonly idleMs?: number;
}

export class Git {
  constructor(
    readonly root: string,
    readonly env: Environment,
    private readonly limits: GitLimits = {},
  ) {}

  with(limits: GitLimits): Git {
    return new Git(this.root, this.env, limits);
  }

  /**
   * Finds the repository that contains `folder`, if any. Other failures, such as git's "dubious ownership", are thrown.
   */
  static around(folder: string, env: Environment): Git | undefined {
    try {
      return new Git(new Git(folder, env).text(["rev-parse", "--show-toplevel"]), env);
    } catch (error) {
      if (error instanceof GitError && /not a git repository|ENOENT/.test(error.message)) return undefined;
      throw error;
    }
  }

  bytes(args: readonly string[], input?: string): Buffer {
    const run = runSync("git", args, { ...this.options, input, signal: this.limits.signal });
    if (run.status === 0) return run.stdout;
    throw new GitError(`git ${args[0] ?? ""} failed: ${run.error?.message ?? run.stderr.toString().trim()}`);
  }

  text(args: readonly string[], input?: string): string {
    return this.bytes(args, input).toString().replace(/\n$/, "");
  }

  /** Runs a command that contacts a server. Unlike with `text`, git and its helpers are killed if this process ends. */
  async overNetwork(args: readonly string[], signal?: AbortSignal): Promise<string> {
    const { idleMs } = this.limits;
    const { ok, stdout, log } = await withProcessGroup({ parentFolder: this.env.RUNNER_TEMP, signal }, (group) =>
      idleMs === undefined
        ? group.runTool("git", "git", args, this.options)
        : runWhileActive(group, args, this.options, idleMs),
    );
    if (ok) return stdout.toString();
    throw new GitError(`git ${args[0] ?? ""} failed: ${log}`);
  }

  /** Splits the output of a command that was given `-z`. */
  records(args: readonly string[], input?: string): string[] {
    return this.text(args, input).split("\0").slice(0, -1);
  }

  /** Like `text`, but returns `undefined` if git fails, which is how some commands answer "no". */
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

  /** Whether the clone was made with a filter, so that git fetches a file's content when it is first read. */
  isPartial(): boolean {
    return (
      this.ask(["config", "--get-regexp", String.raw`^(remote\..*\.promisor|extensions\.partialclone)$`]) !== undefined
    );
  }

  isShallow(): boolean {
    return this.text(["rev-parse", "--is-shallow-repository"]) === "true";
  }

  private get options(): SubprocessOptions {
    const env = { ...this.env, LC_ALL: "C", GIT_OPTIONAL_LOCKS: "0", GIT_TERMINAL_PROMPT: "0" };
    return { cwd: this.root, env, maxOutput: 2 ** 31 };
  }
}
