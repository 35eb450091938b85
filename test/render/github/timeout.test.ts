import { once } from "node:events";
import net from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "@jest/globals";
import { kustomization } from "../../support/deployers.js";
import { serveGit, TOKEN } from "../../support/github/git-server.js";
import { faultyRole } from "../../support/github/manifests.js";
import { Remote, REPOSITORY } from "../../support/github/remote.js";
import { runAction } from "../../support/github/runner.js";
import { openPullRequest } from "../../support/github/scenario.js";
import { withWrapped } from "../../support/programs.js";
import { Repo } from "../../support/repo.js";

test("at the timeout, the findings so far are published and no comment is closed", async () => {
  const overlay = { "web/kustomization.yaml": kustomization({ resources: ["a.yaml"] }), "web/a.yaml": faultyRole() };
  const { remote, github, run, threads } = await openPullRequest({}, overlay);
  await run();
  const job = remote.commit({ "b.yaml": faultyRole("other") }).pullRequest();
  const { env } = withWrapped(["kustomize"], "exec sleep 100");
  const step = await runAction(job, { inputs: { timeout: "4" }, apiUrl: github.apiUrl, env });

  expect(step).toMatchObject({
    status: 2,
    outputs: { passed: "false", verdict: "failed", errors: "1" },
    findings: ["b.yaml:8 error aggregated-clusterrole-rules"],
    summary: expect.stringContaining("stopped at its timeout"),
  });
  expect(threads()).toEqual(["web/a.yaml:8 open", "b.yaml:8 open"]);
  expect(github.checkRuns.at(-1)).toMatchObject({ conclusion: "failure", output: { summary: step.summary } });
  expect(step.log).toMatch(/^::group::Progress\n(.+ \(\d+ s\)\n)+::endgroup::$/m);
});

/** Runs the Action on a shallow clone, whose server answers through `pass`. */
async function fetchThrough(pass) {
  const remote = new Remote({}).commit({ "a.yaml": faultyRole() });
  const [job, git] = [remote.pullRequest(), await serveGit(remote.bare)];
  const proxy = net.createServer((client) => {
    const server = net.connect(Number(new URL(git.serverUrl).port), "127.0.0.1");
    client.on("error", () => {}).pipe(server);
    pass(server, client).catch(() => {});
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const serverUrl = `http://127.0.0.1:${(proxy.address() as net.AddressInfo).port}`;
  Object.assign(new Repo(), { root: job.workspace }).git("remote", "set-url", "origin", `${serverUrl}/${REPOSITORY}`);
  const inputs = { token: TOKEN, review: "false", check: "false", timeout: "3" };
  return runAction(job, { serverUrl, inputs }).finally(() => [git.close(), proxy.close()]);
}

test("a fetch that takes longer than the timeout is waited for while it makes progress", async () => {
  let pauses = 8;
  const step = await fetchThrough(async (server, client) => {
    for await (const chunk of server)
      for (let at = 0; at < chunk.length; at += 40) {
        if (pauses-- > 0) await delay(500);
        client.write(chunk.subarray(at, at + 40));
      }
  });
  expect([pauses < 0, step.status, step.findings.length]).toEqual([true, 1, 1]);
});

test("a fetch from a silent server is stopped", async () => {
  expect(await fetchThrough(async () => {})).toMatchObject({
    status: 2,
    outputs: { passed: "false", verdict: "incomplete" },
    summary: expect.stringContaining("git fetch made no progress for 3 s"),
  });
});
