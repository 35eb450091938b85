// The Action after each kind of checkout that actions/checkout can make.
import { execFile } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { promisify } from "node:util";
import { afterAll, describe, expect, test } from "@jest/globals";
import { headlines, lintIn } from "../../support/cli.js";
import { serveGit, TOKEN } from "../../support/github/git-server.js";
import { autoscaler, cleanRole, deployment, faultyRole } from "../../support/github/manifests.js";
import { type Job, Remote, REPOSITORY } from "../../support/github/remote.js";
import { runAction } from "../../support/github/runner.js";
import { openPullRequest } from "../../support/github/scenario.js";
import { serveProxy } from "../../support/proxy.js";
import { CLEAN_ENV, createFolder, Repo } from "../../support/repo.js";

const ROLE_ERROR = "roles/new.yaml:8 error aggregated-clusterrole-rules";
const REPLICAS_ERROR = "apps/web.yaml:6 error autoscaled-replicas";
const LOGIN = btoa(`x-access-token:${TOKEN}`);

const remote = new Remote({
  "apps/web.yaml": deployment().replace(/.*replicas.*\n/, ""),
  "scaling/hpa.yaml": autoscaler(),
  "scaling/link.yaml": { linkTo: "../roles/kept.yaml" },
  "roles/kept.yaml": cleanRole(),
  "media/film.bin": "large",
}).commit({ "apps/web.yaml": deployment(), "roles/new.yaml": faultyRole() });
const pullRequest = remote.pullRequest();
const server = await serveGit(remote.bare);
afterAll(server.close);

/** As with `persist-credentials: false`, the token is there for these commands only. */
async function checkOut(job: Job, { filter = "", sparse = "" } = {}) {
  const repo = new Repo();
  const git = (...args: string[]) =>
    promisify(execFile)("git", ["-c", `http.extraheader=Authorization: basic ${LOGIN}`, ...args], {
      cwd: repo.root,
      env: CLEAN_ENV,
    });
  repo.git("init", "--quiet", "--template=");
  repo.git("remote", "add", "origin", `${server.serverUrl}/${REPOSITORY}`);
  await git("fetch", "--depth=1", ...(filter ? [`--filter=${filter}`] : []), "origin", job.sha);
  if (sparse) await git("sparse-checkout", "set", sparse);
  await git("checkout", job.sha);
  return repo;
}

const runIn = (workspace: string, { job = pullRequest, inputs = {}, env = {}, serverUrl = server.serverUrl } = {}) =>
  runAction(
    { ...job, workspace },
    { serverUrl, env, inputs: { token: TOKEN, review: "false", check: "false", ...inputs } },
  );

describe("without stored credentials", () => {
  test.each([
    ["blobless", { filter: "blob:none" }],
    ["treeless", { filter: "tree:0" }],
    ["sparse", { filter: "blob:none", sparse: "apps" }],
  ])("a %s checkout gives the findings of a full one, and keeps no token", async (_, options) => {
    const repo = await checkOut(pullRequest, options);
    const onDisk = fs.readdirSync(repo.root);
    const step = await runIn(repo.root);
    expect([step.status, step.findings]).toEqual([1, [REPLICAS_ERROR, ROLE_ERROR]]);
    expect(step.log + repo.git("config", "--list")).not.toContain(LOGIN);
    expect(fs.readdirSync(repo.root)).toEqual(onDisk);
  });

  test("outside a sparse checkout, a file that nothing reads is not fetched", async () => {
    const repo = await checkOut(pullRequest, { filter: "blob:none", sparse: "apps" });
    expect((await runIn(repo.root, { inputs: { paths: "roles" } })).findings).toEqual([ROLE_ERROR]);
    const missing = repo.git("rev-list", "--objects", "--missing=print", "HEAD").match(/(?<=^\?)\w+/gm);
    expect(missing).toEqual([repo.git("rev-parse", "HEAD:media/film.bin")]);
  });

  test("files outside a sparse checkout that cannot be fetched are reported", async () => {
    const repo = await checkOut(pullRequest, { filter: "blob:none", sparse: "apps" });
    const env = { ...CLEAN_ENV, GIT_ALLOW_PROTOCOL: "none" };
    const { findings } = await lintIn(repo, { env });
    const unread = findings.filter(({ message }) => message.includes("is outside the sparse checkout"));
    expect(unread.map(({ file }) => file)).toEqual(expect.arrayContaining(["roles/new.yaml", "scaling/hpa.yaml"]));
    await expect(lintIn(repo, { env, base: "HEAD" })).rejects.toThrow(
      "outside the sparse checkout could not be fetched",
    );
  });

  test("a sparse checkout of a full clone needs no server", async () => {
    const repo = await checkOut(pullRequest, { sparse: "apps" });
    expect(headlines(await lintIn(repo))).toEqual([REPLICAS_ERROR, ROLE_ERROR]);
  });

  test("a checkout with an SSH key is fetched into with the token", async () => {
    const repo = await checkOut(pullRequest);
    repo.git("remote", "set-url", "origin", `git@127.0.0.1:${REPOSITORY}.git`);
    expect((await runIn(repo.root, { env: { GIT_ALLOW_PROTOCOL: "http" } })).findings).toContain(ROLE_ERROR);
  });

  test("the token follows no redirect to another server", async () => {
    const redirecting = http.createServer(({ url }, response) =>
      response.writeHead(302, { location: `${server.serverUrl}${url}` }).end(),
    );
    await once(redirecting.listen(0, "127.0.0.1"), "listening");
    const serverUrl = `http://127.0.0.1:${(redirecting.address() as AddressInfo).port}`;
    const repo = await checkOut(pullRequest);
    repo.git("remote", "set-url", "origin", `${serverUrl}/${REPOSITORY}`);
    server.requests.length = 0;
    const step = await runIn(repo.root, { serverUrl }).finally(() => redirecting.close());
    expect([step.status, server.requests.length]).toEqual([2, 0]);
  });
});

test("a blobless checkout gets no more history than the comparison needs", async () => {
  const long = new Remote({ "a.txt": "" }).commit({ "a.txt": "changed" });
  const root = long.author.commitId("main");
  for (let index = 0; index < 20; index++) long.author.git("commit", "-qm", `Step ${index}`, "--allow-empty");
  const before = long.head;
  long.commit({ "roles/new.yaml": faultyRole() }).checkOut(long.head);
  long.bare.git("config", "uploadpack.allowFilter", "true");
  const repo = new Repo();
  repo.git("clone", "--quiet", "--depth=1", "--filter=blob:none", "--branch=change", `file://${long.bare.root}`, ".");
  const job = long.push(before);
  expect((await runIn(repo.root, { job })).findings).toEqual([ROLE_ERROR]);
  expect(repo.git("cat-file", "--batch-all-objects", "--batch-check")).not.toContain(root);
});

describe("in a container job, where another user owns the checkout", () => {
  const env = { GIT_TEST_ASSUME_DIFFERENT_OWNER: "1" };

  test("the workspace is checked, with the job's own git settings", async () => {
    const repo = await checkOut(pullRequest, { filter: "blob:none" });
    const own = { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "http.userAgent", GIT_CONFIG_VALUE_0: "git/job" };
    expect((await runIn(repo.root, { env: { ...env, ...own } })).findings).toEqual([REPLICAS_ERROR, ROLE_ERROR]);
    expect(server.requests.at(-1)?.headers["user-agent"]).toBe("git/job");
  });

  test("a checkout below the workspace is trusted, and one outside it is not", async () => {
    const [repo, workspace] = [await checkOut(pullRequest), createFolder()];
    const outside = await runIn(workspace.root, { env, inputs: { paths: repo.root } });
    expect([outside.status, outside.log]).toEqual([2, expect.stringContaining("dubious ownership")]);
    fs.renameSync(repo.root, workspace.path("app"));
    expect((await runIn(workspace.root, { env, inputs: { paths: "app/roles" } })).findings).toEqual([ROLE_ERROR]);
  });
});

test("a push whose checkout has another `ref` is compared through that commit's history", async () => {
  const moved = new Remote({ "old.yaml": faultyRole("old") }).commit({ "a.txt": "" });
  const job = moved.push(moved.author.commitId("main"));
  const workspace = moved.checkOut(moved.commit({ "roles/new.yaml": faultyRole() }).head).root;
  expect((await runAction({ ...job, workspace })).findings).toEqual([ROLE_ERROR]);
});

test("a review's event is checked like its pull request", async () => {
  const job = new Remote({ "old.yaml": faultyRole("old") }).commit({ "roles/new.yaml": faultyRole() }).pullRequest();
  expect((await runAction({ ...job, eventName: "pull_request_review" })).findings).toEqual([ROLE_ERROR]);
});

describe("the check run", () => {
  const open = () => openPullRequest({ "a.txt": "" }, { "roles/new.yaml": faultyRole() });

  test("of an annotated tag is on the tag's commit", async () => {
    const { remote, github, run } = await open();
    remote.author.git("tag", "--annotate", "--message=Release", "v1");
    const tag = { ref: "refs/tags/v1", before: "0".repeat(40), after: remote.author.git("rev-parse", "v1") };
    await run({}, remote.job("push", { ...tag, head_commit: { id: remote.head } }));
    expect(github.checkRuns).toMatchObject([{ head_sha: remote.head }]);
  });

  test("of another event is on the commit that was checked out, unless the job made that commit", async () => {
    const { remote, github, run } = await open();
    const job = { ...remote.job("workflow_run", {}), sha: remote.author.commitId("main") };
    const git = (...args: string[]) => promisify(execFile)("git", args, { cwd: job.workspace, env: CLEAN_ENV });
    await git("remote", "set-url", "origin", `https://github.example.com/${REPOSITORY}`);
    await run({}, job);
    await git("commit", "--allow-empty", "--message=Generate");
    await run({}, job);
    expect(github.checkRuns).toMatchObject([{ head_sha: remote.head }, { head_sha: job.sha }]);
  });

  test("is posted through the proxy", async () => {
    const [{ remote, github }, proxy] = [await open(), await serveProxy()];
    // GitHub's client never uses a proxy for 127.0.0.1, but does for this spelling of it.
    const apiUrl = github.apiUrl.replace("127.0.0.1", "[::ffff:7f00:1]");
    await runAction(remote.job("schedule", {}), { apiUrl, env: { HTTP_PROXY: proxy.url } }).finally(proxy.close);
    expect(proxy.requests).toContain(`CONNECT ${new URL(apiUrl).host}`);
    expect(github.checkRuns).toHaveLength(1);
  });
});
