// Finds or installs the programs that the tests and the linting need. They are installed in .tools/.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

interface Tool {
  condaPackage: string;
  /** The program's own name, where it differs from the tool's. */
  program?: string;
  /** Two versions of one package cannot share a prefix. */
  prefix?: string;
  /** Without these two, only a copy that was installed here counts. */
  versionArgs?: string[];
  fits?: RegExp;
}

const kubernetesServer = { condaPackage: "kubernetes-server=1.34", versionArgs: ["--version"], fits: /v1\.34\./ };

const TOOLS = {
  "kube-apiserver": kubernetesServer,
  "kube-controller-manager": kubernetesServer,
  kubeadm: { ...kubernetesServer, versionArgs: ["version"] },
  kubectl: { condaPackage: "kubernetes-client=1.34", versionArgs: ["version", "--client"], fits: /Version: v1\.34\./ },
  etcd: { condaPackage: "etcd", versionArgs: ["--version"], fits: /etcd Version: 3\.([4-9]|\d\d)\./ },
  helm: { condaPackage: "kubernetes-helm=4", versionArgs: ["version", "--short"], fits: /^v4\./ },
  helm3: {
    condaPackage: "kubernetes-helm=3",
    program: "helm",
    prefix: "helm3",
    versionArgs: ["version", "--short"],
    fits: /^v3\./,
  },
  kustomize: { condaPackage: "kustomize", versionArgs: ["version"], fits: /^v([5-9]|\d\d)\./ },
  flux: { condaPackage: "flux=2.8", prefix: "flux", versionArgs: ["--version"], fits: /^flux version 2\.8\./ },
  // Its package brings a Helm of its own, so it has a prefix of its own.
  helmfile: { condaPackage: "helmfile=1.5", prefix: "helmfile", versionArgs: ["--version"], fits: /version v?1\.5\./ },
  actionlint: { condaPackage: "actionlint", versionArgs: ["-version"], fits: /^v?1\.([7-9]|\d\d)\./ },
  // act runs only inside a network namespace, so it is not asked for its version.
  act: { condaPackage: "act" },
  kind: { condaPackage: "kubernetes-kind", versionArgs: ["version"], fits: /^kind v(0\.[3-9]\d|[1-9])/ },
} satisfies Record<string, Tool>;

export type ToolName = keyof typeof TOOLS;

export const TOOL_NAMES = Object.keys(TOOLS) as ToolName[];

const TOOLS_FOLDER = fileURLToPath(new URL("../.tools", import.meta.url));
/** Holds one link for each tool, so that putting this folder first on PATH shadows nothing else. */
const TOOLS_BIN = path.join(TOOLS_FOLDER, "bin");
/** Holds one file for each tool, with the fingerprint that it had when its version was last checked. */
const CHECKED = path.join(TOOLS_FOLDER, "checked");

/** The path of each program. Those of which no fitting version is at hand are installed first. */
export function ensureTools(names: ToolName[]): Map<ToolName, string> {
  // Asking every program for its version would add a second to each run of a single test.
  const found = new Map(names.filter((name) => !isChecked(name)).map((name) => [name, locate(name)]));
  install([...found.keys()].filter((name) => found.get(name) === undefined));
  for (const [name, program] of found) link(name, program ?? locate(name));
  return new Map(names.map((name) => [name, programOf(name)]));
}

export function ensureTool(name: ToolName): string {
  ensureTools([name]);
  return programOf(name);
}

function programOf(name: ToolName): string {
  return fs.readlinkSync(path.join(TOOLS_BIN, name));
}

function link(name: ToolName, program: string | undefined): void {
  if (program === undefined) {
    throw new Error(`${name} is installed in ${prefixOf(name)}, but does not run or has the wrong version.`);
  }
  for (const folder of [TOOLS_BIN, CHECKED]) fs.mkdirSync(folder, { recursive: true });
  // The link is renamed into place, because another test run may be using it.
  const file = path.join(TOOLS_BIN, name);
  fs.symlinkSync(path.join(fs.realpathSync(path.dirname(program)), path.basename(program)), `${file}.${process.pid}`);
  fs.renameSync(`${file}.${process.pid}`, file);
  fs.writeFileSync(path.join(CHECKED, name), fingerprint(name));
}

function isChecked(name: ToolName): boolean {
  const file = path.join(CHECKED, name);
  return fs.existsSync(file) && fs.readFileSync(file, "utf8") === fingerprint(name);
}

function fingerprint(name: ToolName): string {
  const { condaPackage, fits }: Tool = TOOLS[name];
  const stats = fs.statSync(path.join(TOOLS_BIN, name), { throwIfNoEntry: false });
  return JSON.stringify([condaPackage, fits?.source, stats?.size, stats?.mtimeMs]);
}

function prefixOf(name: ToolName): string {
  const { prefix = "main" }: Tool = TOOLS[name];
  return path.join(TOOLS_FOLDER, prefix);
}

function locate(name: ToolName): string | undefined {
  const { program = name, versionArgs, fits }: Tool = TOOLS[name];
  const installed = path.join(prefixOf(name), "bin", program);
  if (!versionArgs || !fits) return fs.existsSync(installed) ? installed : undefined;

  const folders = (process.env.PATH ?? "").split(path.delimiter).map((folder) => path.resolve(folder));
  const onPath = folders.filter((folder) => folder !== TOOLS_BIN).map((folder) => path.join(folder, program));
  return [installed, ...onPath].filter(fs.existsSync).find((candidate) => {
    const { status, stdout } = spawnSync(candidate, versionArgs, { encoding: "utf8", timeout: 30_000 });
    return status === 0 && fits.test(stdout);
  });
}

function install(missing: ToolName[]): void {
  for (const prefix of new Set(missing.map(prefixOf))) {
    const names = missing.filter((name) => prefixOf(name) === prefix);
    const packages = [...new Set(names.map((name) => TOOLS[name].condaPackage))];
    const verb = fs.existsSync(path.join(prefix, "conda-meta")) ? "install" : "create";
    console.error(`\nInstalling ${packages.join(", ")} from conda-forge into ${prefix}`);

    const args = [verb, "--yes", "--quiet", "--prefix", prefix, "--override-channels", "-c", "conda-forge"];
    const { error, status, stderr } = spawnSync("micromamba", [...args, ...packages], { encoding: "utf8" });
    if (status !== 0) {
      const cause = error
        ? `micromamba could not be run (${error.message}). Install micromamba, then try again.`
        : `micromamba could not install them:\n${stderr}`;
      throw new Error(`This needs ${packages.join(", ")} from conda-forge, and ${cause}`);
    }
  }
}
