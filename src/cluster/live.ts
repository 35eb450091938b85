// Connects to the user's own cluster through `kubectl proxy`, so that every login method in their kubeconfig works.
import { existsSync } from "node:fs";
import path from "node:path";
import { messageOf, SetupError } from "../errors.js";
import { redact } from "../manifest/redact.js";
import type { ProcessGroup } from "../processes/process-group.js";
import { findProgram } from "../processes/programs.js";
import type { Environment } from "../source/git.js";
import { describeResponse, DryRunClient } from "./api.js";
import { startCluster } from "./life-cycle.js";
import { isListening } from "./ports.js";
import type { Cluster, TargetOptions } from "./target.js";

/** This is the limit on macOS. Linux allows four more bytes. */
const LONGEST_SOCKET_PATH = 103;

export async function openLive(options: TargetOptions): Promise<Cluster> {
  const { env, kubeconfig, context, signal, progress } = options;
  if (process.platform === "win32") throw new SetupError("Connecting to your own cluster needs Linux, macOS or WSL.");
  const kubectl = findProgram("kubectl", env);
  if (kubectl === undefined)
    throw new SetupError("Cannot find kubectl on PATH. It is needed to connect to your own cluster.");
  if (kubeconfig !== undefined && !existsSync(kubeconfig))
    throw new SetupError(`There is no kubeconfig at ${kubeconfig}.`);
  const selection = [
    ...(kubeconfig === undefined ? [] : [`--kubeconfig=${path.resolve(kubeconfig)}`]),
    ...(context === undefined ? [] : [`--context=${context}`]),
  ];

  return startCluster({ ...options, env: withAbsoluteKubeconfigs(env) }, async (group) => {
    progress(`Connecting to the context ${await contextOf(group, kubectl, selection)}, where nothing will be written`);
    const socketPath = socketIn(group.folder);
    // The proxy's filter protects a TCP port from browsers, which a socket does not need. It would also reject object
    // names such as `exec`.
    const flags = [`--unix-socket=${socketPath}`, "--disable-filter", "--append-server-path"];
    const proxy = group.startTool("kubectl proxy", kubectl, ["proxy", ...selection, ...flags]);
    await group.waitFor(proxy.name, () => isListening(socketPath));

    const api = new DryRunClient({ socketPath }, { signal });
    // Test the credentials on /api, because /version is open to anonymous users.
    const response = await api.request("GET", "/api").catch((error: unknown) => {
      signal?.throwIfAborted();
      // A credential plugin's error appears only in kubectl's log.
      throw new SetupError(`${messageOf(error)}\nkubectl's log:\n${redactLog(proxy.tail)}`, { cause: error });
    });
    if (!response.ok) throw new SetupError(`The cluster refuses this user: ${describeResponse(response)}`);
    return { api, isThrowaway: false, hasControllers: true };
  });
}

/** kubectl's error quotes a kubeconfig that it cannot parse, including any token in it. */
function redactLog(log: string): string {
  return log.replace(/\S.*/g, (line) => redact(line));
}

/** kubectl runs in a temporary folder, where relative paths in KUBECONFIG would not resolve. */
function withAbsoluteKubeconfigs(env: Environment): Environment {
  const files = env.KUBECONFIG?.split(path.delimiter).filter(Boolean);
  return { ...env, KUBECONFIG: files?.map((file) => path.resolve(file)).join(path.delimiter) };
}

/**
 * Returns the context's name, and fails if it has no server. kubectl would fall back to localhost:8080 or to the
 * cluster that it runs in.
 */
async function contextOf(group: ProcessGroup, kubectl: string, selection: string[]): Promise<string> {
  const output = String.raw`--output=jsonpath={.current-context}{"\n"}{.clusters[0].cluster.server}`;
  const { ok, stdout, log } = await group.runTool("kubectl", kubectl, [
    "config",
    "view",
    "--minify",
    ...selection,
    output,
  ]);
  const [name, server] = stdout.toString().split("\n");
  if (ok && name && server) return name;
  const isUnset = log.includes("current-context must exist");
  const cause = ok ? "the context names no server." : isUnset ? "no kubeconfig has a current context." : redactLog(log);
  throw new SetupError(`Cannot tell which cluster to ask: ${cause}`);
}

function socketIn(folder: string): string {
  const socketPath = path.join(folder, "api");
  if (Buffer.byteLength(socketPath) <= LONGEST_SOCKET_PATH) return socketPath;
  throw new SetupError(`The path ${socketPath} is too long for a socket. Set TMPDIR to a shorter one.`);
}
