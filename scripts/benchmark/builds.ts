// The rows about repositories whose cost lies in Kustomize's builds.
import { appendFileSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, posix, resolve } from "node:path";
import { graphOf, isComponent, type Kustomization } from "../../src/render/kustomize/graph.js";
import { isRemote, referencesIn } from "../../src/render/kustomize/references.js";
import { Revision } from "../../src/source/revision.js";
import { walk } from "../../src/source/working-tree.js";
import { type Command, measure, median, medianCost } from "./measure.js";
import {
  commit,
  fewRounds,
  git,
  options,
  row,
  scratch,
  settle,
  show,
  speedUp,
  ssaLint,
  ssaLintWithCache,
} from "./setup.js";
import type { Tree } from "./trees.js";

/** The kustomization files of the roots that have no remote base or chart. */
function localRootsIn(cwd: string): string[] {
  const graph = graphOf(new Revision(new Map(walk(cwd, "."))));
  const used = new Set(graph.kustomizations().flatMap((kustomization) => graph.linksOf(kustomization).bases));
  const isLocal = (kustomization: Kustomization): boolean =>
    graph.linksOf(kustomization).charts.length === 0 &&
    !referencesIn(kustomization.declaration.value).some(({ target }) => isRemote(target));
  return graph
    .kustomizations()
    .filter((root) => !used.has(root) && !isComponent(root) && graph.closureOf(root).every(isLocal))
    .map(({ folder }) => folder)
    .sort()
    .flatMap((folder) => graph.fileOf(folder)?.path ?? []);
}

function buildAll(cwd: string, roots: readonly string[]): Command {
  const script = `printf '%s\\n' "$@" | xargs -P ${availableParallelism()} -n 1 kustomize build --load-restrictor=LoadRestrictionsNone 2>/dev/null; true`;
  return { cwd, argv: ["sh", "-c", script, "sh", ...roots.map((path) => posix.dirname(path))] };
}

export function oneOverlay(tree: Tree): void {
  const cwd = commit(tree);
  const roots = localRootsIn(cwd);
  const isUnannotated = (path: string): boolean => !readFileSync(join(cwd, path), "utf8").includes("commonAnnotations");
  const changed = roots.slice(Math.floor(roots.length / 2)).find(isUnannotated) ?? "kustomization.yaml";
  appendFileSync(join(cwd, changed), "\ncommonAnnotations: {example.com/team: shop}\n");
  const { ours, all } = measure({ ours: ssaLint(cwd, "--base", "HEAD"), all: buildAll(cwd, roots) }, fewRounds);
  const share = ours.seconds / all.seconds;
  row(
    `One overlay changed (${posix.dirname(changed)})`,
    ours,
    `building ${roots.length} local roots: ${all.seconds.toFixed(1)} s`,
    `${share.toFixed(2)} of the time (target 0.1)`,
    share <= 0.1,
  );
}

/** Each round starts with an empty cache, which its first run fills. */
export function warmCache(tree: Tree): void {
  const cwd = commit(tree);
  const runs = Array.from({ length: fewRounds }, () => {
    const command = { ...ssaLintWithCache(cwd), env: { XDG_CACHE_HOME: mkdtempSync(join(scratch, "cache-")) } };
    return measure({ cold: command, warm: command }, 1);
  });
  const [cold, warm] = [medianCost(runs.map((run) => run.cold)), medianCost(runs.map((run) => run.warm))];
  row("Whole repository, warm cache", warm, `cold: ${show(cold)}`, ...speedUp(warm, cold, 6));
}

/** The bundle is committed, so an earlier release can be taken from this project's history. */
function releasedCli(): string {
  const folder = mkdtempSync(join(scratch, "release-"));
  for (const name of git(".", "ls-tree", "--name-only", `${options.release}:dist`).toString().trim().split("\n"))
    writeFileSync(join(folder, name), git(".", "show", `${options.release}:dist/${name}`));
  return join(folder, "cli.js");
}

/** Checks each of a repository's last commits against its parent. */
export function everydayCommits(repository: string): void {
  const cwd = mkdtempSync(join(scratch, "history-"));
  git(cwd, "clone", "-q", "--shared", resolve(repository), ".");
  const roots = localRootsIn(cwd);
  const { all } = measure({ all: buildAll(cwd, roots) }, fewRounds);
  const release = { cwd, argv: [process.execPath, releasedCli(), "--base", "HEAD~1"] };
  const commits = git(cwd, "rev-list", "--first-parent", `--max-count=${options.commits}`, "HEAD").toString();
  const runs = commits
    .trim()
    .split("\n")
    .map((id) => {
      git(cwd, "checkout", "-q", "--detach", id);
      settle(cwd);
      return measure({ ours: ssaLint(cwd, "--base", "HEAD~1"), release }, 1);
    });

  const ours = medianCost(runs.map((run) => run.ours));
  const shares = runs.map((run) => run.ours.cpuSeconds / run.release.cpuSeconds);
  row(
    `Each of ${runs.length} commits, by processor time`,
    { ...ours, seconds: ours.cpuSeconds },
    `release ${options.release}: ${median(runs.map((run) => run.release.cpuSeconds)).toFixed(1)} s`,
    `${median(shares).toFixed(2)} of its time (target 0.25); at most ${Math.max(...shares).toFixed(2)}`,
    median(shares) <= 0.25,
  );
  const peer = `building ${roots.length} local roots: ${all.seconds.toFixed(1)} s`;
  const slowest = runs.map((run) => run.ours).reduce((a, b) => (b.seconds > a.seconds ? b : a));
  row("The median of those commits", ours, peer, ...speedUp(ours, all, 20));
  row("The slowest of those commits", slowest, peer, ...speedUp(slowest, all, 8));
}
