// Renderers and git may start helpers of their own, which must end with the run.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { afterEach, describe, expect, test } from "@jest/globals";
import { CLI } from "../../support/cli.js";
import { eventually } from "../../support/cluster.js";
import { deployment } from "../../support/manifests.js";
import { createChange, createFolder, createRepo } from "../../support/repo.js";
import { Machine } from "./support/machine.js";

const START_HELPER = `require("child_process").spawn(process.execPath,
  ["-e", "setInterval(() => {}, 1000)", process.env.HOME + "/helper"], { stdio: "inherit" })`;
const overlay = () => createRepo({ "kustomization.yaml": "resources: [web.yaml]", "web.yaml": deployment() });

let machine: Machine;
afterEach(() => eventually(() => expect(machine.leftovers()).toEqual([])));

const untilHelperRuns = () =>
  eventually(() => expect(machine.processes()).toContainEqual(expect.stringContaining("/helper")));

describe("a renderer's helper ends", () => {
  test.each(["SIGINT", "SIGTERM", "SIGKILL"] as const)("on %s", async (signal) => {
    machine = new Machine().withScript("kustomize", START_HELPER);
    const { child, ended } = machine.start("cli", overlay());
    await untilHelperRuns();
    child.kill(signal);
    expect(await ended).toMatchObject({ signal, stdout: "" });
  });

  test("at the timeout", async () => {
    machine = new Machine().withScript("kustomize", START_HELPER);
    expect(await machine.start("cli", overlay(), ["--timeout", "2"]).ended).toMatchObject({ status: 2 });
  });

  test("with the renderer", async () => {
    machine = new Machine().withScript("kustomize", `${START_HELPER}.unref()`);
    expect(await machine.start("cli", overlay()).ended).toMatchObject({ status: 0 });
  });

  test("on an uncaught exception, which gives status 2 and no stack trace", async () => {
    machine = new Machine().withScript("kustomize", START_HELPER);
    const fault = createFolder({ "fault.cjs": 'process.on("SIGUSR2", () => { throw new Error("a bug"); });' });
    const { child, ended } = machine.start("cli", overlay(), [], { NODE_OPTIONS: `-r ${fault.path("fault.cjs")}` });
    await untilHelperRuns();
    child.kill("SIGUSR2");
    expect(await ended).toMatchObject({
      status: 2,
      stderr: "ssa-lint: unexpected failure: a bug\nSet SSA_LINT_DEBUG=1 for a trace to report.\n",
    });
  });
});

test("SIGTERM ends the Action's fetch of the base, with git's helper", async () => {
  machine = new Machine();
  const repo = createRepo({ "web.yaml": deployment() });
  // Git runs this program in place of a remote helper for the scheme `slow`.
  machine.withScript("git-remote-slow", START_HELPER);
  repo.git("remote", "add", "origin", "slow://example");
  const end = (sha: string) => ({ sha, repo: { full_name: "acme/shop" } });
  const event = { pull_request: { number: 1, base: end("1".repeat(40)), head: end(repo.commitId()) } };
  const { child, ended } = machine.start("action", repo, [], {
    GITHUB_EVENT_NAME: "pull_request",
    GITHUB_EVENT_PATH: createFolder({ event: JSON.stringify(event) }).path("event"),
    GITHUB_API_URL: "http://127.0.0.1:0",
    GITHUB_WORKSPACE: repo.root,
    RUNNER_TEMP: machine.temp,
  });
  await untilHelperRuns();
  child.kill("SIGTERM");
  expect(await ended).toMatchObject({ signal: "SIGTERM" });
});

describe("in a partial clone, git's fetch of the base's files ends", () => {
  function start(...flags: string[]) {
    machine = new Machine().withScript("git-remote-slow", START_HELPER);
    const upstream = createChange({ "web.yaml": deployment({ replicas: 2 }) }, { "web.yaml": deployment() });
    upstream.git("config", "uploadpack.allowFilter", "true");
    const clone = createFolder();
    upstream.git("clone", "--filter=blob:none", `file://${upstream.root}`, clone.root);
    upstream.git("-C", clone.root, "remote", "set-url", "origin", "slow://example");
    return machine.start("cli", clone, ["--base", "origin/main", ...flags]);
  }

  test("on SIGTERM", async () => {
    const { child, ended } = start();
    await untilHelperRuns();
    child.kill("SIGTERM");
    expect(await ended).toMatchObject({ signal: "SIGTERM" });
  });

  test("at the timeout", async () => {
    const { ended } = start("--timeout", "2");
    expect(await ended).toMatchObject({ status: 2, stderr: expect.stringContaining("did not finish in 2 s") });
  });
});

describe("a deleted working directory gives status 2 and a plain message", () => {
  const stderr = "ssa-lint: the working directory no longer exists. Change to a folder that does, and run again.\n";

  test("before the run", () => {
    machine = new Machine();
    const folder = createFolder().path("gone");
    fs.mkdirSync(folder);
    const script = 'rmdir "$PWD" && exec "$0" "$1"';
    const result = spawnSync("sh", ["-c", script, process.execPath, CLI], { cwd: folder, encoding: "utf8" });
    expect(result).toMatchObject({ status: 2, stderr });
  });

  test("during the run", async () => {
    const repo = overlay();
    const remove = `require("fs").rmSync(${JSON.stringify(repo.root)}, { recursive: true, force: true })`;
    machine = new Machine().withScript("kustomize", remove);
    expect(await machine.start("cli", repo).ended).toMatchObject({ status: 2, stderr });
  });
});
