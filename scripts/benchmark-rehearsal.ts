// Times a rehearsal from cold, and against kubectl on a running control plane. docs/dry-runs.md has the method.
import { execFile, execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { startControlPlane } from "../src/cluster/control-plane.js";
import { obtainBinaries } from "../src/cluster/local.js";
import { lint } from "../src/lint.js";
import { median } from "./benchmark/measure.js";

const ROUNDS = Number(process.argv[2] ?? 5);
const APPS = 50;
const OBJECTS = APPS * 4;
const COLD_TARGET_SECONDS = 15;

const run = promisify(execFile);
const { env } = process;
const scratch = mkdtempSync(join(tmpdir(), "ssa-lint-benchmark-"));

function application(name: string, namespace: string, release: number): string {
  const metadata = `metadata: {name: ${name}, namespace: ${namespace}, labels: {release: "${release}"}}`;
  const pod = `{metadata: {labels: {app: ${name}}}, spec: {containers: [{name: main, image: "app:${release}"}]}}`;
  return [
    ["apps/v1", "Deployment", `spec: {selector: {matchLabels: {app: ${name}}}, template: ${pod}}`],
    ["v1", "Service", `spec: {selector: {app: ${name}}, ports: [{port: 80}]}`],
    ["v1", "ConfigMap", `data: {release: "${release}"}`],
    ["v1", "ServiceAccount", "automountServiceAccountToken: false"],
  ]
    .map(
      ([apiVersion = "", kind = "", body = ""]) =>
        `---\napiVersion: ${apiVersion}\nkind: ${kind}\n${metadata}\n${body}\n`,
    )
    .join("");
}

function fleet(namespace: string, release: number): string {
  return Array.from({ length: APPS }, (_, index) => application(`app-${index}`, namespace, release)).join("");
}

/** Its range lies above the default count, so the rehearsal has a real controller to wait for. */
const AUTOSCALER = `---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: shop}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, minReplicas: 2, maxReplicas: 5}
`;

/** A repository with `base` committed on main, and `head` in its working tree. */
function layOut(name: string, base: string, head: string): string {
  const cwd = join(scratch, name);
  const git = (...args: string[]): unknown =>
    execFileSync("git", ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", ...args], { cwd });
  mkdirSync(cwd);
  writeFileSync(join(cwd, "all.yaml"), base);
  git("init", "--quiet", "--initial-branch=main");
  git("add", "all.yaml");
  git("commit", "--quiet", "--no-gpg-sign", "--message=Base");
  writeFileSync(join(cwd, "all.yaml"), head);
  return cwd;
}

async function secondsFor(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

function show(title: string, samples: readonly number[], unit = " s"): void {
  const range = `${Math.min(...samples).toFixed(2)} to ${Math.max(...samples).toFixed(2)}`;
  console.log(`${title.padEnd(28)} ${median(samples).toFixed(2)}${unit} (${range})`);
}

async function fromCold(): Promise<boolean> {
  const dist = join(scratch, "dist");
  await run(process.execPath, ["--import", "tsx", "scripts/bundle.ts", dist]);
  const release = (number: number): string => application("web", "shop", number) + AUTOSCALER;
  const cwd = layOut("small", release(1), release(2));
  const args = [join(dist, "cli.js"), "--base=main", "--dry-run=local"];
  const samples: number[] = [];
  for (let round = 0; round < ROUNDS; round++)
    samples.push(await secondsFor(() => run(process.execPath, args, { cwd })));
  show("Small change, from cold", samples);
  return median(samples) < COLD_TARGET_SECONDS;
}

async function againstKubectl(): Promise<boolean> {
  const controlPlane = await startControlPlane({ binaries: await obtainBinaries({ env, progress: console.error }) });
  const { kubeconfig } = controlPlane;

  async function rehearsal(namespace: string): Promise<number> {
    const cwd = layOut(namespace, fleet(namespace, 1), fleet(namespace, 2));
    return secondsFor(async () => {
      const { summary, findings } = await lint({
        cwd,
        env,
        paths: ["."],
        base: "main",
        dryRun: { target: "local" },
        cluster: controlPlane,
      });
      if (summary.objects !== OBJECTS || findings.length > 0)
        throw new Error("The rehearsal did not try every object.");
    });
  }

  function script(namespace: string): Promise<number> {
    const [base, head] = [join(scratch, "base.yaml"), join(scratch, "head.yaml")];
    writeFileSync(base, fleet(namespace, 1));
    writeFileSync(head, fleet(namespace, 2));
    const apply = ["apply", "--server-side", "-f"];
    const dryRun = [...apply, head, "--dry-run=server"];
    const steps = [["create", "namespace", namespace], [...apply, base], dryRun, [...apply, head], dryRun];
    return secondsFor(async () => {
      for (const step of steps)
        await run("kubectl", step, { env: { PATH: env.PATH, KUBECONFIG: kubeconfig, HOME: dirname(kubeconfig) } });
    });
  }

  try {
    const [ours, theirs]: [number[], number[]] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      const turns = [
        async () => ours.push(await rehearsal(`rehearsal-${round}`)),
        async () => theirs.push(await script(`kubectl-${round}`)),
      ];
      // Whoever goes second meets controllers that are still busy.
      for (const turn of round % 2 === 0 ? turns : turns.toReversed()) await turn();
    }
    const ratios = ours.map((seconds, round) => seconds / (theirs[round] ?? NaN));
    show(`${OBJECTS} objects, ssa-lint`, ours);
    show(`${OBJECTS} objects, kubectl`, theirs);
    show("Ratio", ratios, "");
    return median(ratios) <= 1;
  } finally {
    await controlPlane.stop();
  }
}

try {
  const load = loadavg()[0]?.toFixed(1) ?? "?";
  console.log(
    `${cpus().length} x ${cpus()[0]?.model ?? "CPU"}, load ${load}, Node ${process.version}, ${ROUNDS} rounds`,
  );
  const targetsMet = [await fromCold(), await againstKubectl()];
  if (targetsMet.includes(false)) {
    console.error("A target was missed.");
    process.exitCode = 1;
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
