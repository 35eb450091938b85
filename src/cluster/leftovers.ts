// What a run has started is noted in its temporary folder, so that it can be undone by the run or after its death.
import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { SetupError } from "../errors.js";
import type { Environment } from "../source/git.js";

const PROCESS_IDS = "process-ids";
const KIND_PROGRAM = "kind-program";
const KILL_WAIT_MS = 5_000;
const KIND_DELETE_TIMEOUT_MS = 120_000;

/** Its name will be a kind cluster's too, which mkdtemp's capital letters would not suit. */
export function nameRunFolder(parent: string): string {
  return path.resolve(parent, `ssa-lint-${randomBytes(5).toString("hex")}`);
}

export function isRunFolder(folder: string): boolean {
  return path.isAbsolute(folder) && /^ssa-lint-[\da-f]{10}$/.test(path.basename(folder));
}

/** The process must have the folder in its command line: that tells it from a later one with the same id. */
export function noteProcess(folder: string, pid: number): void {
  appendFileSync(path.join(folder, PROCESS_IDS), `${pid}\n`);
}

export function noteKindCluster(folder: string, kind: string): void {
  writeFileSync(path.join(folder, KIND_PROGRAM), kind);
}

export function kindClusterOf(folder: string): { name: string; kubeconfig: string } {
  return { name: path.basename(folder), kubeconfig: path.join(folder, "kubeconfig") };
}

/** Synchronous, since a process that is exiting can await nothing. Throws if a kind cluster remains. */
export function removeLeftovers(folder: string, env: Environment): void {
  try {
    endProcesses(folder);
    deleteKindCluster(folder, env);
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Its children go too, if it leads a process group. */
export function killWithChildren(pid: number): void {
  for (const target of [-pid, pid]) {
    try {
      process.kill(target, "SIGKILL");
    } catch {
      // It leads no group, or has ended already.
    }
  }
}

function endProcesses(folder: string): void {
  const isOurs = (pid: number): boolean => pid > 1 && commandLineOf(pid).includes(folder + path.sep);
  const running = readNote(folder, PROCESS_IDS).split("\n").map(Number).filter(isOurs);
  running.forEach(killWithChildren);
  // Until they are gone they could write to the folder again.
  const deadline = performance.now() + KILL_WAIT_MS;
  const neverSet = new Int32Array(new SharedArrayBuffer(4));
  while (running.some(isOurs) && performance.now() < deadline) Atomics.wait(neverSet, 0, 0, 10);
}

/** Empty for a process that has ended. Containers often lack `ps`, and macOS lacks /proc. */
function commandLineOf(pid: number): string {
  try {
    return process.platform === "linux"
      ? readFileSync(`/proc/${pid}/cmdline`, "utf8")
      : spawnSync("/bin/ps", ["-ww", "-o", "args=", "-p", String(pid)]).stdout.toString();
  } catch {
    return "";
  }
}

function deleteKindCluster(folder: string, env: Environment): void {
  const kind = readNote(folder, KIND_PROGRAM);
  if (kind === "") return;
  const { name, kubeconfig } = kindClusterOf(folder);
  // Detached, so that a second Ctrl-C does not reach it.
  const options = { cwd: folder, env, timeout: KIND_DELETE_TIMEOUT_MS, detached: true };
  const args = ["delete", "cluster", `--name=${name}`, `--kubeconfig=${kubeconfig}`];
  const { status, error, stderr } = spawnSync(kind, args, options);
  if (status === 0) return;
  const cause = error?.message ?? stderr.toString().trim();
  throw new SetupError(`The kind cluster is still there. Run "kind delete cluster --name ${name}". Cause: ${cause}`);
}

function readNote(folder: string, name: string): string {
  const file = path.join(folder, name);
  return existsSync(file) ? readFileSync(file, "utf8") : "";
}
