// Plays kind. Where kind would start a container, it starts the real servers with the flags that the configuration
// gives them, and they outlive it as a container would. STAND_IN chooses a fault.
import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { parseArgs } from "node:util";
import { parse, stringify } from "yaml";
import { writeCredentials } from "../../../../src/cluster/credentials.js";
import { freePorts, isListening } from "../../../../src/cluster/ports.js";
import * as flags from "../../../../src/cluster/server-flags.js";
import { noteProcess, removeLeftovers } from "../../../../src/processes/leftovers.js";

const { HOME = "", STAND_IN } = process.env;
const text = { type: "string", default: "" } as const;
const options = { name: text, kubeconfig: text, config: text, image: text };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const node = path.join(HOME, "engine", values.name);

function fail(message: string): never {
  console.error(`ERROR: ${message}`);
  process.exit(1);
}

function startServer(program: string, args: string[]) {
  const server = spawn(program, args, { detached: true, stdio: "ignore" });
  noteProcess(node, server.pid!, args);
  server.unref();
}

/** The local control plane's flags, less all that the configuration is meant to bring, plus what it does bring. */
function configured(local: string[], meant: object, extraArgs: object = {}): string[] {
  const plumbing = local.filter((flag) => !(flag.slice(2).split("=")[0] in meant));
  return [...plumbing, ...Object.entries(extraArgs).map(([name, value]) => `--${name}=${value}`)];
}

async function create() {
  fs.mkdirSync(node, { recursive: true });
  const ports = await freePorts();
  startServer("etcd", flags.etcdFlags(node, ports));
  if (STAND_IN === "fails") fail("failed to create cluster: failed to init node with kubeadm");
  if (STAND_IN === "hangs")
    return void spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)", `${node}/docker-exec`]);

  const config = parse(fs.readFileSync(values.config, "utf8"));
  const format = STAND_IN === "newer" ? "kubeadm.k8s.io/v1" : "kubeadm.k8s.io/v1beta3";
  const patch = config.kubeadmConfigPatches
    .map((source) => parse(source))
    .find(({ apiVersion }) => apiVersion === format);
  const [mount] = config.nodes[0].extraMounts;
  const url = `https://127.0.0.1:${ports.apiServer}`;
  const credentials = writeCredentials(node, url);
  const [cert, key] = [path.join(node, "admin.crt"), path.join(node, "admin.key")];
  const request = "req -x509 -newkey rsa:2048 -nodes -subj /O=system:masters/CN=admin".split(" ");
  execFileSync("openssl", [...request, "-out", cert, "-keyout", key], { stdio: "ignore" });

  while (!(await isListening(ports.etcdClient))) await delay(25);
  const serverFlags = configured(
    flags.apiServerFlags(credentials, ports, ""),
    flags.throwawayServerSettings(""),
    patch?.apiServer.extraArgs,
  );
  startServer("kube-apiserver", [
    ...serverFlags.map((flag) => flag.replace(mount.containerPath, mount.hostPath)),
    `--client-ca-file=${cert}`,
  ]);
  const kubectl = (...args: string[]) =>
    execFileSync("kubectl", [`--kubeconfig=${credentials.kubeconfig}`, ...args], { stdio: "ignore" });
  const storageClass = path.join(node, "storage-class.yaml");
  fs.writeFileSync(
    storageClass,
    stringify({
      apiVersion: "storage.k8s.io/v1",
      kind: "StorageClass",
      metadata: { name: "standard" },
      provisioner: "none",
    }),
  );
  while (!(await isListening(ports.apiServer))) await delay(25);
  for (let isReady = false; !isReady; await delay(100)) {
    try {
      kubectl("get", "--raw=/readyz");
      isReady = true;
    } catch {
      // Still starting.
    }
  }
  kubectl("create", "-f", storageClass);
  const managerFlags = flags.controllerManagerFlags(credentials);
  startServer(
    "kube-controller-manager",
    configured(managerFlags, flags.THROWAWAY_CONTROLLER_SETTINGS, patch?.controllerManager.extraArgs),
  );

  const data = (file: string) => fs.readFileSync(file, "base64");
  const name = `kind-${values.name}`;
  const clusters = [
    { name, cluster: { server: url, "certificate-authority-data": data(credentials.certificateFile) } },
  ];
  const users = [{ name, user: { "client-certificate-data": data(cert), "client-key-data": data(key) } }];
  fs.writeFileSync(values.kubeconfig, stringify({ apiVersion: "v1", kind: "Config", clusters, users }));
}

fs.appendFileSync(path.join(HOME, "calls"), `${JSON.stringify(process.argv.slice(2))}\n`);
if (positionals[0] === "create") void create();
if (positionals[0] === "delete" && values.name) removeLeftovers(node, {});
if (positionals[0] === "delete" && process.env.STAND_IN_DELETE === "fails") fail("failed to delete nodes");
