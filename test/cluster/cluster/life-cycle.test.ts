import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { afterEach, describe, expect, test } from "@jest/globals";
import { nameRunFolder, noteProcess } from "../../../src/processes/leftovers.js";
import { eventually } from "../../support/cluster.js";
import { deployment } from "../../support/manifests.js";
import { createFolder, createRepo } from "../../support/repo.js";
import { execPlugin, kubeconfigFor, Machine, SERVERS } from "./support/machine.js";

const repo = createRepo({ "web.yaml": deployment() });
const HANG = "setInterval(() => {}, 1000)";
const TARGETS = ["local", "kind", "cluster"] as const;

let machine: Machine;
afterEach(() => expect(machine.leftovers()).toEqual([]));

/** Sets up a machine on which the target's start never ends. Gives what is running by then. */
function stall(target: (typeof TARGETS)[number]): string {
  machine = new Machine([...SERVERS, "kubectl"]);
  if (target === "local") {
    machine.withScript("kube-controller-manager", HANG);
    return "--controllers=";
  }
  if (target === "kind") {
    machine.withStandIn("kind").env.STAND_IN = "hangs";
    return "docker-exec";
  }
  // The plugin never answers, so the server is never dialled.
  const config = kubeconfigFor({ server: "https://127.0.0.1:0" }, execPlugin("login"));
  machine.withScript("login", HANG).env.KUBECONFIG = createFolder({ config }).path("config");
  return "bin/login";
}

const untilRunning = (command: string) =>
  eventually(() => expect(machine.processes()).toContainEqual(expect.stringContaining(command)));

function startAction(inputs: Record<string, string>, eventName = "workflow_dispatch", event: object = {}) {
  const runner = createFolder({ event: JSON.stringify(event), output: "", state: "" });
  const step = machine.start("action", repo, [], {
    ...Object.fromEntries(Object.entries(inputs).map(([name, value]) => [`INPUT_${name.toUpperCase()}`, value])),
    GITHUB_EVENT_NAME: eventName,
    GITHUB_EVENT_PATH: runner.path("event"),
    GITHUB_API_URL: "http://127.0.0.1:0",
    GITHUB_OUTPUT: runner.path("output"),
    GITHUB_STATE: runner.path("state"),
    GITHUB_WORKSPACE: repo.root,
    RUNNER_TEMP: machine.temp,
  });
  const post = () => {
    const saved = [...runner.read("state").matchAll(/^(\w+)<<(.+)\n(.*)\n\2$/gm)];
    return machine.start(
      "post",
      repo,
      [],
      Object.fromEntries(saved.map(([, name, , value]) => [`STATE_${name}`, value])),
    ).ended;
  };
  return { ...step, post };
}

describe("the command", () => {
  test.each(["local", "kind"])(
    "leaves nothing of %s after a run, whose progress is not in the report",
    async (target) => {
      machine = new Machine([...SERVERS, "kubectl", "openssl"]).withStandIn("kind");
      const { status, stdout, stderr } = await machine.start("cli", repo, ["--dry-run", target, "--format", "json"])
        .ended;
      expect(stderr).toMatch(/^(Starting a local control plane|Creating the kind cluster)/);
      expect([status, JSON.parse(stdout).findings]).toEqual([0, []]);
    },
  );

  test("leaves nothing after a failure", async () => {
    machine = new Machine(SERVERS).withScript("kube-apiserver", 'console.error("Out of memory"); process.exit(1)');
    expect(await machine.start("cli", repo, ["--dry-run", "local"]).ended).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/kube-apiserver exited with status 1.*Out of memory/s),
    });
  });

  describe.each(TARGETS)("on %s", (target) => {
    test.each(["SIGINT", "SIGTERM", "SIGHUP"] as const)("leaves nothing, and dies of %s", async (signal) => {
      const command = stall(target);
      const { child, ended } = machine.start("cli", repo, ["--dry-run", target]);
      await untilRunning(command);
      child.kill(signal);
      expect(await ended).toMatchObject({ signal, stdout: "" });
    });

    test.each(["SIGKILL", "SIGABRT"] as const)("leaves the clean-up to its watchdog after %s", async (signal) => {
      const command = stall(target);
      const { child, ended } = machine.start("cli", repo, ["--dry-run", target]);
      await untilRunning(command);
      child.kill(signal);
      expect(await ended).toMatchObject({ signal });
      await eventually(() => expect(machine.leftovers()).toEqual([]));
    });

    test("leaves nothing when its time is up", async () => {
      stall(target);
      expect(await machine.start("cli", repo, ["--dry-run", target, "--timeout", "2"]).ended).toMatchObject({
        status: 2,
        stdout: expect.stringContaining("stopped at its timeout"),
        stderr: expect.stringContaining("did not finish in 2 s"),
      });
    });
  });

  test("ends the control plane on SIGTERM, also when a kustomization was rendered first", async () => {
    machine = new Machine([...SERVERS, "kustomize"]).withScript("kube-controller-manager", HANG);
    const overlay = createRepo({ "kustomization.yaml": "resources: [web.yaml]", "web.yaml": deployment() });
    const { child, ended } = machine.start("cli", overlay, ["--dry-run", "local"]);
    await untilRunning("--controllers=");
    child.kill("SIGTERM");
    expect(await ended).toMatchObject({ signal: "SIGTERM" });
  });

  test("dies of Ctrl-C in the middle of synchronous work", async () => {
    machine = new Machine().withScript("git", 'process.kill(process.ppid, "SIGINT")');
    expect(await machine.start("cli", repo).ended).toMatchObject({ signal: "SIGINT", stdout: "", stderr: "" });
  });

  test.each([
    ["--dry-run kidn", 'Did you mean "kind"?'],
    ["--dry-run local --context prod", "--context needs --dry-run cluster"],
    ["--kubernetes-version latest", "is not a Kubernetes version"],
    ["--crds crds", "--crds needs --dry-run"],
    ["--timeout 10m", "a number of seconds"],
    ["--timeout 0", "a number of seconds"],
  ])("refuses %s", async (flags, message) => {
    machine = new Machine();
    const result = await machine.start("cli", repo, flags.split(" ")).ended;
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  });
});

describe("the Action", () => {
  test.each(TARGETS)("cleans up %s in its post step after it was killed", async (target) => {
    const command = stall(target);
    const { child, ended, post } = startAction({ "dry-run": target });
    await untilRunning(command);
    child.kill("SIGKILL");
    await ended;
    const left = machine.leftovers();

    expect(await post()).toMatchObject({ status: 0, stdout: expect.stringContaining("Removed") });
    expect(left).not.toEqual([]);
  });

  test("cleans up by itself when its time is up, and leaves the post step nothing to do", async () => {
    stall("kind");
    const { ended, post } = startAction({ "dry-run": "kind", timeout: "2" });
    expect(await ended).toMatchObject({ status: 2, stdout: expect.stringContaining("did not finish in 2 s") });
    expect(await post()).toMatchObject({ status: 0, stdout: "" });
    // The report is an output of the step, and stays.
    expect(machine.leftovers()).toEqual([expect.stringMatching(/^ssa-lint-report-/)]);
    fs.rmSync(`${machine.temp}/${machine.leftovers()[0]}`, { recursive: true });
  });

  test("spares a process that has since been given a noted id, and a folder that is not its own", async () => {
    machine = new Machine();
    const [folder, foreign] = [nameRunFolder(machine.temp), createFolder()];
    const bystander = spawn(process.execPath, ["-e", HANG]);
    const closed = once(bystander, "close");
    fs.mkdirSync(folder);
    noteProcess(folder, bystander.pid!, [`--data-dir=${folder}/etcd`]);

    await machine.start("post", repo, [], { STATE_folders: JSON.stringify([folder, foreign.root]) }).ended;
    bystander.kill("SIGTERM");

    expect(await closed).toEqual([null, "SIGTERM"]);
    expect(fs.existsSync(foreign.root)).toBe(true);
  });

  test.each([
    ["pull_request", "fork/shop", "", "is refused for a pull request from a fork"],
    ["pull_request_target", "fork/shop", "false", "is refused for a pull request from a fork"],
    ["pull_request", "fork/shop", "true", "Cannot find kubectl"],
    ["pull_request", "fork/shop", "True", "Cannot find kubectl"],
    ["pull_request", "acme/shop", "", "Cannot find kubectl"],
  ])("on %s from %s, with cluster-on-forks '%s': %s", async (eventName, origin, allowed, message) => {
    machine = new Machine();
    const base = repo.commitId();
    const head = repo.commit({ "web.yaml": deployment({ image: `web:${base}` }) }).commitId();
    const end = (sha: string, full_name: string) => ({ sha, repo: { full_name } });
    const event = { pull_request: { number: 1, base: end(base, "acme/shop"), head: end(head, origin) } };
    const { ended } = startAction({ "dry-run": "cluster", "cluster-on-forks": allowed }, eventName, event);
    expect(await ended).toMatchObject({ status: 2, stdout: expect.stringContaining(message) });
  });

  test("does not print a kubeconfig that was given in place of its path", async () => {
    machine = new Machine(["kubectl"]);
    const { status, stdout } = await startAction({ "dry-run": "cluster", kubeconfig: "user:\n  token: hunter2" }).ended;
    expect([status, stdout]).toEqual([2, expect.stringContaining("takes the path of a file")]);
    expect(stdout).not.toContain("hunter2");
  });
});
