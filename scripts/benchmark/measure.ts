import { spawnSync } from "node:child_process";

export interface Command {
  readonly argv: readonly string[];
  readonly cwd: string;
}

export interface Cost {
  readonly seconds: number;
  readonly megabytes: number;
}

function runOnce({ argv, cwd }: Command): Cost {
  const start = performance.now();
  const { status, stderr, error } = spawnSync("time", ["--quiet", "--format=%M", ...argv], {
    cwd,
    encoding: "utf8",
    stdio: ["ignore", "ignore", "pipe"],
    maxBuffer: 2 ** 30,
  });
  const seconds = (performance.now() - start) / 1000;
  if (error) throw new Error(`The benchmark needs GNU time on PATH: ${error.message}`);
  // A tool that gave up early would look fast. Status 1 means findings, but conftest also uses it for its own errors.
  if ((status !== 0 && status !== 1) || /^Error:/m.test(stderr))
    throw new Error(`${argv.slice(0, 3).join(" ")} failed:\n${stderr}`);
  return { seconds, megabytes: Number(stderr.trim().split("\n").at(-1)) / 1024 };
}

function median(samples: readonly number[]): number {
  return samples.toSorted((a, b) => a - b)[Math.floor(samples.length / 2)] ?? NaN;
}

/** Takes turns, so that a busy moment hits every command alike, and gives each one's median. */
export function measure<Name extends string>(commands: Record<Name, Command>, rounds: number): Record<Name, Cost> {
  const entries = Object.entries<Command>(commands);
  const runs = Array.from({ length: rounds }, () => entries.map(([, command]) => runOnce(command)));
  const costOf = (index: number): Cost => ({
    seconds: median(runs.map((round) => round[index]?.seconds ?? NaN)),
    megabytes: median(runs.map((round) => round[index]?.megabytes ?? NaN)),
  });
  return Object.fromEntries(entries.map(([name], index) => [name, costOf(index)])) as Record<Name, Cost>;
}
