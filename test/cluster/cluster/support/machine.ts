import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { buildSync } from "esbuild";
import { openCluster } from "../../../../src/cluster/open.js";
import type { TargetOptions } from "../../../../src/cluster/target.js";
import { findProgram } from "../../../../src/processes/programs.js";
import { BUNDLE, PROJECT_ROOT } from "../../../support/paths.js";
import { CLEAN_ENV, createFolder, type Folder } from "../../../support/repo.js";

export const SERVERS = ["etcd", "kube-apiserver", "kube-controller-manager"];

/** A PATH with only the programs that a test names, so that no real Docker or kubeconfig is in reach. */
export class Machine {
  readonly home = createFolder();
  readonly bin = this.#folder("bin");
  readonly temp = this.#folder("tmp");
  readonly progress: string[] = [];
  readonly env: Record<string, string | undefined> = {
    ...CLEAN_ENV,
    PATH: this.bin,
    HOME: this.home.root,
    TMPDIR: this.temp,
  };

  constructor(programs: string[] = []) {
    for (const name of ["git", ...programs]) fs.symlinkSync(findProgram(name, process.env)!, path.join(this.bin, name));
  }

  /** Installs a Node program. */
  withScript(name: string, source: string): this {
    fs.rmSync(path.join(this.bin, name), { force: true });
    fs.writeFileSync(path.join(this.bin, name), `#!${process.execPath}\n${source}`, { mode: 0o755 });
    return this;
  }

  /** Installs `<name>-stand-in.ts` from this folder. */
  withStandIn(name: "kind" | "docker"): this {
    const entryPoints = [path.join(PROJECT_ROOT, `test/cluster/cluster/support/${name}-stand-in.ts`)];
    return this.withScript(
      name,
      buildSync({ entryPoints, bundle: true, platform: "node", write: false }).outputFiles[0].text,
    );
  }

  open(options: Pick<TargetOptions, "target"> & Partial<TargetOptions>) {
    return openCluster({
      env: this.env,
      parentFolder: this.temp,
      progress: (line) => this.progress.push(line),
      ...options,
    });
  }

  /** Starts a bundled entry point. */
  start(entry: "cli" | "action" | "post", where: Folder, args: string[] = [], env: object = {}) {
    const child = spawn(process.execPath, [path.join(BUNDLE, `${entry}.js`), ...args], {
      cwd: where.root,
      env: { ...this.env, ...env },
    });
    const output = { stdout: "", stderr: "" };
    child.stdout.on("data", (chunk) => (output.stdout += chunk));
    child.stderr.on("data", (chunk) => (output.stderr += chunk));
    return { child, ended: once(child, "close").then(([status, signal]) => ({ status, signal, ...output })) };
  }

  /** The command lines that mention this machine. */
  processes(): string[] {
    return execFileSync("ps", ["-A", "-ww", "-o", "args="], { encoding: "utf8" })
      .split("\n")
      .filter((command) => command.includes(this.home.root));
  }

  leftovers(): string[] {
    const clusters = this.home.path("engine");
    return [
      ...this.processes(),
      ...fs.readdirSync(this.temp),
      ...(fs.existsSync(clusters) ? fs.readdirSync(clusters) : []),
    ];
  }

  /** The arguments of each call to a stand-in. */
  calls(): string[][] {
    return this.home
      .read("calls")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  }

  #folder(name: string): string {
    fs.mkdirSync(this.home.path(name));
    return this.home.path(name);
  }
}

export function kubeconfigFor(cluster: object, user: object): string {
  return JSON.stringify({
    apiVersion: "v1",
    kind: "Config",
    "current-context": "staging",
    contexts: [{ name: "staging", context: { cluster: "staging", user: "ci" } }],
    clusters: [{ name: "staging", cluster }],
    users: [{ name: "ci", user }],
  });
}

export function execPlugin(command: string): object {
  return { exec: { apiVersion: "client.authentication.k8s.io/v1", command, interactiveMode: "Never" } };
}
