import { spawnSync } from "node:child_process";

export interface Command {
  readonly argv: readonly string[];
  readonly cwd: string;
  /** Added to the environment. */
  readonly env?: Readonly<Record<string, string>>;
}

export interface Cost {
  readonly seconds: number;
  /** User and system time, on all cores and with that of its child processes. */
  readonly cpuSeconds: number;
  readonly megabytes: number;
}

function runOnce({ argv, cwd, env }: Command): Cost {
  const start = performance.now();
  const { status, stderr, error } = spawnSync("time", ["--quiet", "--format=%U %S %M", ...argv], {
    cwd,
    env: { ...process.env, ...env },
    encoding: "utf8",
    stdio: ["ignore", "ignore", "pipe"],
    maxBuffer: 2 ** 30,
  });
  const seconds = (performance.now() - start) / 1000;
  if (error) throw new Error(`The benchmark needs GNU time on PATH: ${error.message}`);
  // A tool that gave up early would look fast. Status 1 means findings, but conftest also uses it for its own errors.
  if ((status !== 0 && status !== 1) || /^Error:/m.test(stderr))
    throw new Error(`${argv.slice(0, 3).join(" ")} failed:\n${stderr}`);
  const [user = NaN, system = NaN, kilobytes = NaN] = (stderr.trim().split("\n").at(-1) ?? "").split(" ").map(Number);
  return { seconds, cpuSeconds: user + system, megabytes: kilobytes / 1024 };
}

export function median(samples: readonly number[]): number {
  return samples.toSorted((a, b) => a - b)[Math.floor(samples.length / 2)] ?? NaN;
}

export function medianCost(costs: readonly Cost[]): Cost {
  const of = (key: keyof Cost): number => median(costs.map((cost) => cost[key]));
  return { seconds: of("seconds"), cpuSeconds: of("cpuSeconds"), megabytes: of("megabytes") };
}

/** Takes turns, so that a busy moment hits every command alike, and gives each one's median. */
export function measure<Name extends string>(commands: Record<Name, Command>, rounds: number): Record<Name, Cost> {
  const entries = Object.entries<Command>(commands);
  const runs = Array.from({ length: rounds }, () => entries.map(([, command]) => runOnce(command)));
  const costOf = (index: number): Cost => medianCost(runs.flatMap((round) => round[index] ?? []));
  return Object.fromEntries(entries.map(([name], index) => [name, costOf(index)])) as Record<Name, Cost>;
}
