// The rows that show how the cost grows with the input, from one small file upwards.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { measure } from "./measure.js";
import { commit, fewRounds, rounds, row, scratch, show, ssaLint } from "./setup.js";
import { deployment, snapshotOf, type Tree } from "./trees.js";

export function oneSmallFile(): void {
  const cwd = commit(new Map([["web.yaml", deployment("web")]]));
  const { ours, node } = measure(
    { ours: ssaLint(cwd, "web.yaml"), node: { cwd, argv: [process.execPath, "-e", ""] } },
    4 * rounds,
  );
  const ratio = ours.seconds / node.seconds;
  row("One small file", ours, `node -e '': ${show(node)}`, `${ratio.toFixed(1)} times (target 2.5)`, ratio <= 2.5);
}

export function tenTimes(what: string, treeOf: (scale: number) => Tree): void {
  const { small, large } = measure(
    { small: ssaLint(commit(treeOf(1))), large: ssaLint(commit(treeOf(10))) },
    fewRounds,
  );
  const ratio = large.seconds / small.seconds;
  row(
    `Ten times the ${what}`,
    large,
    `a tenth of it: ${show(small)}`,
    `${ratio.toFixed(1)} times (target 12)`,
    ratio <= 12,
  );
}

export function withSnapshot(): void {
  const cwd = commit(new Map([["web.yaml", deployment("app7")]]));
  const snapshot = join(scratch, "snapshot.json");
  writeFileSync(snapshot, snapshotOf(20_000));
  const { plain, ours } = measure({ plain: ssaLint(cwd), ours: ssaLint(cwd, "--snapshot", snapshot) }, rounds);
  const added = { seconds: ours.seconds - plain.seconds, megabytes: ours.megabytes - plain.megabytes };
  row(
    "One file, with a snapshot of 20,000 objects",
    ours,
    `without it: ${show(plain)}`,
    `adds ${show(added)} (target 1 s, 300 MB)`,
    added.seconds < 1 && added.megabytes < 300,
  );
}
