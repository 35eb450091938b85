import { execFileSync } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { describe, expect, test } from "@jest/globals";
import { autoscaler, cleanRole, commentLines, deployment, faultyRole } from "../../support/github/manifests.js";
import { Remote } from "../../support/github/remote.js";
import { annotationsOf, runAction, SERVER_URL } from "../../support/github/runner.js";
import { CLEAN_ENV, createFolder } from "../../support/repo.js";

const NO_COMMIT = "0".repeat(40);
const roleError = (file: string, line = 8) => `${file}:${line} error aggregated-clusterrole-rules`;
const withNewRole = () => new Remote({ "old.yaml": faultyRole("old") }).commit({ "new.yaml": faultyRole() });
const gitIn = (cwd: string, ...args: string[]) => execFileSync("git", args, { cwd, env: CLEAN_ENV, encoding: "utf8" });

/** Empty commits on the current branch. */
function lengthen(remote: Remote, amount: number): void {
  for (let index = 0; index < amount; index++) remote.author.git("commit", "-qm", `Step ${index}`, "--allow-empty");
}

describe("pull_request", () => {
  test("reports the head's lines from a depth-1 merge checkout whose base has shifted them", async () => {
    const remote = new Remote({ "role.yaml": cleanRole(), "old.yaml": faultyRole("old") })
      .commit({ "role.yaml": faultyRole() })
      .commitToMain({ "role.yaml": commentLines(5) + cleanRole(), "theirs.yaml": faultyRole("theirs") });
    const job = remote.pullRequest();
    const step = await runAction(job);

    expect(step.findings).toEqual([roleError("role.yaml")]);
    expect(annotationsOf(step)).toEqual(["error role.yaml:8"]);
    expect(step.outputs).toMatchObject({ errors: "1", warnings: "0", passed: "false" });
    expect(step.summary).toContain(`${SERVER_URL}/acme/deploy/blob/${remote.head}/role.yaml#L8`);
    expect(step.status).toBe(1);
    expect(gitIn(job.workspace, "status", "--porcelain") + gitIn(job.workspace, "rev-parse", "HEAD")).toBe(
      `${job.sha}\n`,
    );
  });

  test("flags an untouched workload when its autoscaler is added, and obeys fail-on", async () => {
    const job = new Remote({ "web.yaml": deployment() }).commit({ "hpa.yaml": autoscaler() }).pullRequest();
    const step = await runAction(job, { inputs: { "fail-on": "never" } });
    expect(step.findings).toEqual(["web.yaml:6 error autoscaled-replicas"]);
    expect([step.status, step.outputs.passed]).toEqual([0, "true"]);
  });

  test("passes when the base has the finding too, and annotates it as a notice", async () => {
    const remote = new Remote({ "role.yaml": faultyRole() }).commit({ "role.yaml": commentLines(1) + faultyRole() });
    const step = await runAction(remote.pullRequest());
    expect([step.status, annotationsOf(step)]).toEqual([0, ["notice role.yaml:9"]]);
  });

  test("does not blame the change for what it merged in when the event's base lags", async () => {
    const remote = withNewRole();
    const base = remote.author.commitId("main");
    remote.commitToMain({ "theirs.yaml": faultyRole("theirs") }).author.git("merge", "-qm", "Merge", "main");
    expect((await runAction(remote.pullRequest({ base }))).findings).toEqual([roleError("new.yaml")]);
  });

  test("deepens the clone past an ancestor that is not the merge base", async () => {
    const remote = new Remote({});
    remote.author.git("branch", "side");
    remote.commitToMain({ "theirs.yaml": faultyRole("theirs") }).rebase();
    remote.commit({ "new.yaml": faultyRole() });
    remote.author.switchTo("side").commit({ "side.txt": "" }).switchTo("main");
    lengthen(remote, 20);
    remote.author.git("merge", "-qm", "Merge", "side");
    expect((await runAction(remote.pullRequest())).findings).toEqual([roleError("new.yaml")]);
  });

  test("finds a checkout below the workspace through paths", async () => {
    const job = withNewRole().pullRequest();
    const workspace = createFolder().root;
    fs.renameSync(job.workspace, path.join(workspace, "app"));
    const step = await runAction({ ...job, workspace }, { inputs: { paths: "app" } });
    expect(step.findings).toEqual([roleError("new.yaml")]);
  });

  test("offers the token to the server, stores it nowhere, and exits with 2 when it is refused", async () => {
    const offered: (string | undefined)[] = [];
    const server = http.createServer((request, response) => {
      offered.push(request.headers.authorization);
      response.writeHead(403).end();
    });
    await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
    const serverUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const job = withNewRole().pullRequest();
    gitIn(job.workspace, "remote", "set-url", "origin", `${serverUrl}/acme/deploy`);
    const step = await runAction(job, { serverUrl, inputs: { token: "secret" } }).finally(() => server.close());

    const credentials = btoa("x-access-token:secret");
    expect(offered).toEqual([`basic ${credentials}`]);
    expect(step.log + gitIn(job.workspace, "config", "--list")).not.toContain(credentials);
    expect([step.status, step.outputs.passed]).toEqual([2, "false"]);
    expect(step.log).toContain("Give the job `contents: read`");
  });

  test("asks for actions/checkout when there is no repository", async () => {
    const step = await runAction({ ...withNewRole().pullRequest(), workspace: createFolder({ "a.txt": "" }).root });
    expect([step.status, step.log]).toEqual([2, expect.stringContaining("Run actions/checkout")]);
  });
});

test("pull_request_target checks the head without checking it out, under the base's configuration", async () => {
  const remote = withNewRole().commit({ ".ssa-lint.yaml": "rules: {aggregated-clusterrole-rules: 'off'}\n" });
  const job = remote.pullRequest({ eventName: "pull_request_target", isFork: true });
  const step = await runAction(job, { inputs: { "config-from": "head" } });
  expect(step.findings).toEqual([roleError("new.yaml")]);
  expect(fs.readdirSync(job.workspace).sort()).toEqual([".git", "old.yaml"]);
});

describe("pull_request_target", () => {
  const eventName = "pull_request_target";
  const lenient = { ".ssa-lint.yaml": "rules: {aggregated-clusterrole-rules: notice}\n" };

  test.each([
    ["names it", false],
    ["lags behind it", true],
  ])("takes the configuration from the target's tip when the event %s", async (_, lags) => {
    const remote = new Remote(lenient).commit({ "new.yaml": faultyRole() });
    const mergeBase = remote.author.commitId("main");
    remote.commitToMain({ ".ssa-lint.yaml": null });
    const step = await runAction(remote.pullRequest({ eventName, base: lags ? mergeBase : undefined }));
    expect(step.findings).toEqual([roleError("new.yaml")]);
  });

  test("still has a base once the change is merged", async () => {
    const remote = withNewRole();
    const base = remote.author.commitId("main");
    remote.author.git("branch", "--force", "main", remote.mergeCommit());
    expect((await runAction(remote.pullRequest({ eventName, base }))).findings).toEqual([roleError("new.yaml")]);
  });
});

test.each(["pull_request", "pull_request_target"])("on %s, paths may be added or removed", async (eventName) => {
  const remote = new Remote({ "gone/role.yaml": cleanRole() });
  const job = remote.commit({ "gone/role.yaml": null, "apps/new.yaml": faultyRole() }).pullRequest({ eventName });
  const step = await runAction(job, { inputs: { paths: "apps\napps/*.yaml\ngone" } });
  expect([step.status, step.findings]).toEqual([1, [roleError("apps/new.yaml")]]);
  const mistyped = await runAction(job, { inputs: { paths: "aps" } });
  expect([mistyped.status, mistyped.log]).toEqual([2, expect.stringContaining('"aps" does not exist')]);
});

test("merge_group compares the group's head with its base", async () => {
  const remote = withNewRole().commitToMain({ "theirs.yaml": faultyRole("theirs") });
  const merge_group = { base_sha: remote.author.commitId("main"), head_sha: remote.mergeCommit() };
  const step = await runAction(remote.job("merge_group", { merge_group }, merge_group.head_sha));
  expect([step.status, step.findings]).toEqual([1, [roleError("new.yaml")]]);
});

describe("push", () => {
  test("reports what the pushed commits change", async () => {
    const remote = withNewRole();
    const before = remote.head;
    const step = await runAction(remote.commit({ "next.yaml": faultyRole("next") }).push(before));
    expect(step.findings).toEqual([roleError("next.yaml")]);
  });

  test("compares a new branch with the default branch", async () => {
    expect((await runAction(withNewRole().push(NO_COMMIT))).findings).toEqual([roleError("new.yaml")]);
  });

  test("does not blame a rebased branch for what the default branch gained", async () => {
    const remote = withNewRole().commitToMain({ "theirs.yaml": faultyRole("theirs") });
    const before = remote.head;
    remote.checkOut(before);
    expect((await runAction(remote.rebase().push(before, { forced: true }))).findings).toEqual([roleError("new.yaml")]);
  });

  test("does not blame a branch for what it merges from the default branch, then or later", async () => {
    const remote = withNewRole().commitToMain({ "theirs.yaml": faultyRole("theirs") });
    const before = remote.head;
    remote.author.git("merge", "-qm", "Merge", "main");
    expect((await runAction(remote.push(before))).findings).toEqual([roleError("new.yaml")]);

    const merged = remote.head;
    remote.author
      .branch("side")
      .commit({ "side.yaml": faultyRole("side") })
      .switchTo("change");
    remote.author.git("merge", "--no-ff", "-qm", "Merge", "side");
    expect((await runAction(remote.push(merged))).findings).toEqual([roleError("side.yaml")]);
  });

  test("checks everything after a forced push to the default branch whose old head is gone", async () => {
    const step = await runAction(withNewRole().push("1".repeat(40), { ref: "refs/heads/main", forced: true }));
    expect(step.findings).toEqual([roleError("new.yaml"), roleError("old.yaml")]);
    expect(step.log).toContain("no base to compare with");
  });
});

describe("other events", () => {
  test("check everything, even without git", async () => {
    const workspace = createFolder({ "old.yaml": faultyRole() }).root;
    const step = await runAction({ eventName: "schedule", payload: {}, sha: "1".repeat(40), workspace });
    expect([step.status, step.findings]).toEqual([1, [roleError("old.yaml")]]);
  });

  test("obey paths and exclude, and refuse a mistyped input", async () => {
    const job = withNewRole().job("workflow_dispatch", {});
    const narrowed = await runAction(job, { inputs: { paths: "*.{yaml,yml}", exclude: "old.yaml\nother.yaml" } });
    expect(narrowed.findings).toEqual([roleError("new.yaml")]);
    const mistyped = await runAction(job, { inputs: { applier: "fluxx" } });
    expect([mistyped.status, mistyped.log]).toEqual([2, expect.stringContaining('Did you mean "flux"?')]);
  });
});
