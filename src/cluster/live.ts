// The user's own cluster. kubectl does the authentication, so whatever works in their kubeconfig works here.
import { existsSync } from "node:fs";
import path from "node:path";
import { messageOf, SetupError } from "../errors.js";
import { redact } from "../manifest/redact.js";
import type { ProcessGroup } from "../processes/process-group.js";
import { findProgram } from "../processes/programs.js";
import type { Environment } from "../source/git.js";
import { describeResponse } from "./api.js";
import { DryRunClient } from "./dry-run-client.js";
import { startCluster } from "./life-cycle.js";
import { isListening } from "./ports.js";
import type { Cluster, TargetOptions } from "./target.js";

/** On macOS; Linux allows four more. */
const LONGEST_SOCKET_PATH = 103;

export async function openLive(options: TargetOptions): Promise<Cluster> {
  const { env, kubeconfig, context, signal, progress } = options;
  if (process.platform === "win32")
    throw new SetupError("Reaching your own cluster needs Linux or macOS. WSL will do.");
  const kubectl = findProgram("kubectl", env);
  if (kubectl === undefined) throw new SetupError("Cannot find kubectl on PATH. Reaching your own cluster needs it.");
  if (kubeconfig !== undefined && !existsSync(kubeconfig))
    throw new SetupError(`There is no kubeconfig at ${kubeconfig}.`);
  const selection = [
    ...(kubeconfig === undefined ? [] : [`--kubeconfig=${path.resolve(kubeconfig)}`]),
    ...(context === undefined ? [] : [`--context=${context}`]),
  ];

  return startCluster({ ...options, env: withAbsoluteKubeconfigs(env) }, async (group) => {
    progress(`Connecting to the context ${await contextOf(group, kubectl, selection)}, where nothing will be written`);
    const socketPath = socketIn(group.folder);
    // The filter guards a TCP port against browsers, and would refuse objects whose names look like `exec`.
    const flags = [`--unix-socket=${socketPath}`, "--disable-filter", "--append-server-path"];
    const proxy = group.startTool("kubectl proxy", kubectl, ["proxy", ...selection, ...flags]);
    await group.waitFor(proxy.name, () => isListening(socketPath));

    const api = new DryRunClient({ socketPath }, { signal });
    // Anyone may read the version, so that would prove no credentials.
    const response = await api.request("GET", "/api").catch((error: unknown) => {
      signal?.throwIfAborted();
      // A credential plugin explains itself only there.
      throw new SetupError(`${messageOf(error)}\nkubectl's log:\n${redactLog(proxy.tail)}`, { cause: error });
    });
    if (!response.ok) throw new SetupError(`The cluster refuses this user: ${describeResponse(response)}`);
    return { api, isThrowaway: false, hasControllers: true };
  });
}

/** kubectl quotes a kubeconfig that it cannot parse, and that has a token in it. */
function redactLog(log: string): string {
  return log.replace(/\S.*/g, (line) => redact(line));
}

/** kubectl runs in another folder. */
function withAbsoluteKubeconfigs(env: Environment): Environment {
  const files = env.KUBECONFIG?.split(path.delimiter).filter(Boolean);
  return { ...env, KUBECONFIG: files?.map((file) => path.resolve(file)).join(path.delimiter) };
}

/** Left without a server, kubectl would fall back on localhost:8080, or on the cluster that it runs in. */
async function contextOf(group: ProcessGroup, kubectl: string, selection: string[]): Promise<string> {
  const output = String.raw`--output=jsonpath={.current-context}{"\n"}{.clusters[0].cluster.server}`;
  const { ok, stdout, log } = await group.runTool("kubectl", kubectl, [
    "config",
    "view",
    "--minify",
    ...selection,
    output,
  ]);
  const [name, server] = stdout.split("\n");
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
