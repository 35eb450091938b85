// A run records its processes and its kind cluster in its temporary folder, so that they can be removed even after a
// crash.
import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { SetupError } from "../errors.js";
import { type Environment, killWithChildren, runSync } from "./subprocess.js";

const PROCESS_NOTE = "process-";
const KIND_PROGRAM = "kind-program";
const KILL_WAIT_MS = 5_000;
const KIND_DELETE_TIMEOUT_MS = 120_000;

/** The folder's name is also the kind cluster's name. That must be lower case, which rules out `mkdtemp`. */
export function nameRunFolder(parent: string): string {
  return path.resolve(parent, `ssa-lint-${randomBytes(5).toString("hex")}`);
}

export function isRunFolder(folder: string): boolean {
  return path.isAbsolute(folder) && /^ssa-lint-[\da-f]{10}$/.test(path.basename(folder));
}

/**
 * Records a process with its arguments, which distinguish it from a later process that reuses the id. Returns a
 * function that deletes the record.
 */
export function noteProcess(folder: string, pid: number, args: readonly string[]): () => void {
  const note = path.join(folder, PROCESS_NOTE + String(pid));
  writeFileSync(note, args.join("\0"));
  return () => rmSync(note, { force: true });
}

export function noteKindCluster(folder: string, kind: string): void {
  writeFileSync(path.join(folder, KIND_PROGRAM), kind);
}

export function kindClusterOf(folder: string): { name: string; kubeconfig: string } {
  return { name: path.basename(folder), kubeconfig: path.join(folder, "kubeconfig") };
}

/** This is synchronous because an exiting process cannot await. It throws if the kind cluster could not be deleted. */
export function removeLeftovers(folder: string, env: Environment): void {
  try {
    endProcesses(folder);
    deleteKindCluster(folder, env);
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

function endProcesses(folder: string): void {
  const isOurs = (pid: number): boolean => {
    const [commandLine, args] = [commandLineOf(pid), readNote(folder, PROCESS_NOTE + String(pid))];
    return pid > 1 && args !== "" && args.split("\0").every((arg) => commandLine.includes(arg));
  };
  const running = (existsSync(folder) ? readdirSync(folder) : [])
    .flatMap((name) => (name.startsWith(PROCESS_NOTE) ? Number(name.slice(PROCESS_NOTE.length)) : []))
    .filter(isOurs);
  running.forEach(killWithChildren);
  // Wait for them to exit, or they could write to the folder while it is being removed.
  const deadline = performance.now() + KILL_WAIT_MS;
  const neverSet = new Int32Array(new SharedArrayBuffer(4));
  while (running.some(isOurs) && performance.now() < deadline) Atomics.wait(neverSet, 0, 0, 10);
}

/**
 * Returns "" for a process that has ended. Linux reads /proc because containers often lack `ps`, and macOS has no
 * /proc.
 */
function commandLineOf(pid: number): string {
  try {
    return process.platform === "linux"
      ? readFileSync(`/proc/${pid}/cmdline`, "utf8")
      : runSync("/bin/ps", ["-ww", "-o", "args=", "-p", String(pid)], { cwd: "/", env: {} }).stdout.toString();
  } catch {
    return "";
  }
}

function deleteKindCluster(folder: string, env: Environment): void {
  const kind = readNote(folder, KIND_PROGRAM);
  if (kind === "") return;
  const { name, kubeconfig } = kindClusterOf(folder);
  const args = ["delete", "cluster", `--name=${name}`, `--kubeconfig=${kubeconfig}`];
  // Detached, so that a second Ctrl-C does not interrupt the deletion.
  const options = { cwd: folder, env, timeoutMs: KIND_DELETE_TIMEOUT_MS, detached: true };
  const { status, error, stderr } = runSync(kind, args, options);
  if (status === 0) return;
  const cause = error?.message ?? stderr.toString().trim();
  throw new SetupError(`The kind cluster is still there. Run "kind delete cluster --name ${name}". Cause: ${cause}`);
}

function readNote(folder: string, name: string): string {
  const file = path.join(folder, name);
  return existsSync(file) ? readFileSync(file, "utf8") : "";
}
