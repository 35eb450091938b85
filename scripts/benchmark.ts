// Runs the bundled CLI beside its peers, in one run. docs/performance.md has the method.
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { graphOf, isComponent } from "../src/render/kustomize/graph.js";
import { isRemote, referencesIn } from "../src/render/kustomize/references.js";
import { Revision } from "../src/source/revision.js";
import { walk } from "../src/source/working-tree.js";
import { type Command, type Cost, measure } from "./benchmark/measure.js";
import {
  allFilesIn,
  applications,
  deployment,
  overlays,
  plainManifestsIn,
  snapshotOf,
  type Tree,
  withDefinitions,
} from "./benchmark/trees.js";

const { values: options } = parseArgs({
  options: {
    "crd-heavy": { type: "string" },
    "many-files": { type: "string" },
    overlays: { type: "string" },
    only: { type: "string", default: "" },
    rounds: { type: "string", default: "5" },
    cli: { type: "string", default: "dist/cli.js" },
  },
});
const rounds = Number(options.rounds);
const scratch = mkdtempSync(join(tmpdir(), "ssa-lint-benchmark-"));
const POLICY = fileURLToPath(new URL("benchmark/policy.rego", import.meta.url));
const READ_ALL =
  "for (const file of fs.readdirSync('.', {recursive: true})) if (/\\.ya?ml$/.test(file)) fs.readFileSync(file, 'utf8').split('\\n---')";

function commit(tree: Tree): string {
  const cwd = mkdtempSync(join(scratch, "tree-"));
  for (const [path, content] of tree) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), content);
  }
  const identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "gc.auto=0"];
  for (const args of [
    ["init", "-q"],
    ["add", "-Af"],
    ["commit", "-q", "--no-gpg-sign", "-m", "Base"],
  ])
    execFileSync("git", [...identity, ...args], { cwd });
  return cwd;
}

const ssaLint = (cwd: string, ...args: string[]): Command => ({
  cwd,
  argv: [process.execPath, resolve(options.cli), ...args],
});
const show = ({ seconds, megabytes }: Cost): string => `${seconds.toFixed(2)} s, ${megabytes.toFixed(0)} MB`;

function row(work: string, ours: Cost, peer: string, result: string, isMet: boolean): void {
  console.log(`| ${work} | ${show(ours)} | ${peer} | ${result} | ${isMet ? "met" : "missed"} |`);
}

function againstConftest(name: string, tree: Tree, targets: { whole: number; change: number; memory?: number }): void {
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
  const [faster, memory, changeFaster] = [
    peer.seconds / whole.seconds,
    whole.megabytes / peer.megabytes,
    peer.seconds / change.seconds,
  ];
  const memoryResult = `${memory.toFixed(2)} of its memory${targets.memory ? ` (target ${targets.memory})` : ""}`;
  const isMet = faster >= targets.whole && memory <= (targets.memory ?? Infinity);
  row(
    `Whole tree, ${name} (${size})`,
    whole,
    `conftest: ${show(peer)}; reading only: ${show(floor)}`,
    `${faster.toFixed(1)} times faster (target ${targets.whole}), ${memoryResult}`,
    isMet,
  );
  row(
    `One-file change, ${name}`,
    change,
    `conftest: ${show(peer)}`,
    `${changeFaster.toFixed(1)} times faster (target ${targets.change})`,
    changeFaster >= targets.change,
  );
}

function oneOverlay(tree: Tree): void {
  const cwd = commit(tree);
  const graph = graphOf(new Revision(new Map(walk(cwd, "."))));
  const used = new Set(graph.kustomizations().flatMap((kustomization) => graph.linksOf(kustomization).bases));
  const roots = graph.kustomizations().filter((root) => {
    const isLocal = graph
      .closureOf(root)
      .every(
        (kustomization) =>
          graph.linksOf(kustomization).charts.length === 0 &&
          !referencesIn(kustomization.declaration.value).some(({ target }) => isRemote(target)),
      );
    return isLocal && !used.has(root) && !isComponent(root);
  });
  const folders = roots.map(({ folder }) => folder).sort();
  const fileOf = (folder: string): string => join(cwd, graph.fileOf(folder)?.path ?? folder);
  const isUnannotated = (folder: string): boolean =>
    !readFileSync(fileOf(folder), "utf8").includes("commonAnnotations");
  const changed = folders.slice(Math.floor(folders.length / 2)).find(isUnannotated) ?? ".";
  appendFileSync(fileOf(changed), "\ncommonAnnotations: {example.com/team: shop}\n");
  const buildAll = `printf '%s\\n' "$@" | xargs -P ${cpus().length} -n 1 kustomize build --load-restrictor=LoadRestrictionsNone 2>/dev/null; true`;
  const { ours, all } = measure(
    { ours: ssaLint(cwd, "--base", "HEAD"), all: { cwd, argv: ["sh", "-c", buildAll, "sh", ...folders] } },
    Math.min(rounds, 3),
  );
  const share = ours.seconds / all.seconds;
  row(
    `One overlay changed (${changed})`,
    ours,
    `building ${folders.length} local roots: ${all.seconds.toFixed(1)} s`,
    `${share.toFixed(2)} of the time (target 0.1)`,
    share <= 0.1,
  );
}

function oneSmallFile(): void {
  const cwd = commit(new Map([["web.yaml", deployment("web")]]));
  const { ours, node } = measure(
    { ours: ssaLint(cwd, "web.yaml"), node: { cwd, argv: [process.execPath, "-e", ""] } },
    4 * rounds,
  );
  const ratio = ours.seconds / node.seconds;
  row("One small file", ours, `node -e '': ${show(node)}`, `${ratio.toFixed(1)} times (target 2.5)`, ratio <= 2.5);
}

function tenTimes(what: string, treeOf: (scale: number) => Tree): void {
  const { small, large } = measure(
    { small: ssaLint(commit(treeOf(1))), large: ssaLint(commit(treeOf(10))) },
    Math.min(rounds, 3),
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

function withSnapshot(): void {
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

const ROWS: Record<string, () => void> = {
  "crd-heavy": () =>
    againstConftest(
      "CRD-heavy",
      options["crd-heavy"] ? plainManifestsIn(options["crd-heavy"]) : withDefinitions(applications(250), 45),
      { whole: 5, change: 10, memory: 0.5 },
    ),
  "many-files": () =>
    againstConftest(
      "many small files",
      options["many-files"] ? plainManifestsIn(options["many-files"]) : applications(1500),
      { whole: 2.5, change: 5 },
    ),
  overlays: () => oneOverlay(options.overlays ? allFilesIn(options.overlays) : overlays(150)),
  small: oneSmallFile,
  "scale-objects": () => tenTimes("objects (22,000)", (scale) => applications(1000 * scale)),
  "scale-autoscalers": () => tenTimes("autoscalers (5,000)", (scale) => applications(500 * scale, 1)),
  "scale-units": () => tenTimes("units (300)", (scale) => overlays(10 * scale)),
  snapshot: withSnapshot,
};

try {
  console.log(
    `${cpus().length} cores (${cpus()[0]?.model ?? ""}), load ${loadavg()[0]?.toFixed(1) ?? ""}, Node ${process.version}\n`,
  );
  console.log("| Work | ssa-lint | Peer | Result | Target |\n|---|---|---|---|---|");
  for (const [name, run] of Object.entries(ROWS)) if (new RegExp(options.only).test(name)) run();
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
