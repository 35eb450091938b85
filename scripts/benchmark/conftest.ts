// The rows that compare ssa-lint with conftest on plain manifests.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { measure } from "./measure.js";
import { commit, rounds, row, show, speedUp, ssaLint } from "./setup.js";
import { deployment, type Tree } from "./trees.js";

const POLICY = fileURLToPath(new URL("policy.rego", import.meta.url));
const READ_ALL =
  "for (const file of fs.readdirSync('.', {recursive: true})) if (/\\.ya?ml$/.test(file)) fs.readFileSync(file, 'utf8').split('\\n---')";

export function againstConftest(
  name: string,
  tree: Tree,
  targets: { whole: number; change: number; memory?: number },
): void {
  const [cwd, changed] = [commit(tree), commit(tree)];
  const workloads = [...tree]
    .filter(([, content]) => /^kind: Deployment/m.test(content.toString()))
    .toSorted(([, a], [, b]) => a.length - b.length);
  appendFileSync(
    join(changed, workloads[Math.floor(workloads.length / 2)]?.[0] ?? "added.yaml"),
    `\n---\n${deployment("added")}`,
  );
  const { peer, floor, whole, change } = measure(
    {
      peer: { cwd, argv: ["conftest", "test", "--combine", "--policy", POLICY, ...tree.keys()] },
      floor: { cwd, argv: [process.execPath, "-e", READ_ALL] },
      whole: ssaLint(cwd),
      change: ssaLint(changed, "--base", "HEAD"),
    },
    rounds,
  );
  const size = `${tree.size} files, ${([...tree.values()].reduce((sum, { length }) => sum + length, 0) / 1e6).toFixed(1)} MB`;
  const memory = whole.megabytes / peer.megabytes;
  const [result, isFastEnough] = speedUp(whole, peer, targets.whole);
  row(
    `Whole tree, ${name} (${size})`,
    whole,
    `conftest: ${show(peer)}; reading only: ${show(floor)}`,
    `${result}; ${memory.toFixed(2)} of its memory${targets.memory ? ` (target ${targets.memory})` : ""}`,
    isFastEnough && memory <= (targets.memory ?? Infinity),
  );
  row(`One-file change, ${name}`, change, `conftest: ${show(peer)}`, ...speedUp(change, peer, targets.change));
}
