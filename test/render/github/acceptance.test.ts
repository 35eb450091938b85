import { describe, expect, test } from "@jest/globals";
import { PULL_NUMBER } from "../../support/github/remote.js";
import { annotationsOf, runAction, SERVER_URL } from "../../support/github/runner.js";
import { openPullRequest } from "../../support/github/scenario.js";
import { deployment, reselected, volumeClaim } from "../../support/manifests.js";
import { claim, fluxCluster, settings, sync } from "../../support/plan.js";

const LABEL = "ssa-lint:accept";
const openBreak = () => openPullRequest({ "web.yaml": deployment() }, { "web.yaml": reselected() });

function labelledJob(remote) {
  const job = remote.pullRequest();
  job.payload.pull_request.labels = [{ name: LABEL }];
  return job;
}

test("one comment follows the label, whatever the event of a re-run says", async () => {
  const { github, remote, run, push } = await openBreak();
  github.writes.push("contents");
  const inputs = { "resolve-threads": "true" };
  expect((await run(inputs)).status).toBe(1);
  expect(github.comments[0].body).toContain(`add the label \`${LABEL}\``);

  github.labels = ["SSA-Lint:Accept"];
  expect(await run(inputs)).toMatchObject({ status: 0, outputs: { verdict: "passed", errors: "1" } });
  expect(github.comments).toMatchObject([
    { body: expect.stringMatching(/\*\*Accepted\*\*[^]*by the label/), isResolved: true },
  ]);
  expect(github.checkRuns[1]).toMatchObject({
    conclusion: "success",
    output: { title: "Passed: 1 accepted error", annotations: [{ annotation_level: "notice" }] },
  });
  await run(inputs);
  expect(github.calls).not.toContain("pulls/update-review-comment");

  github.labels = [];
  expect((await run(inputs, labelledJob(remote))).status).toBe(1);
  expect(github.comments).toMatchObject([{ body: expect.stringContaining("**ssa-lint error**"), isResolved: false }]);

  github.labels = [LABEL];
  await run(inputs);
  await push({ "web.yaml": deployment({ image: "web:2" }) }, inputs);
  expect(github.comments).toMatchObject([{ body: expect.stringMatching(/\*\*Fixed\*\*[^]*> This change edits/) }]);
});

test("a break that is accepted from the start gets a comment, and accept-label names the only label that counts", async () => {
  const { github, run } = await openBreak();
  github.labels = ["breaking"];
  expect((await run({ "accept-label": "breaking" })).status).toBe(0);
  expect(github.comments).toMatchObject([{ body: expect.stringContaining("by the label `breaking`") }]);
  github.labels = [LABEL];
  expect((await run({ "accept-label": "breaking" })).status).toBe(1);
});

test("without the API, the event's labels count only on the first attempt", async () => {
  const { remote } = await openBreak();
  const first = await runAction(labelledJob(remote), { env: { GITHUB_RUN_ATTEMPT: "1" } });
  expect([first.status, annotationsOf(first)]).toEqual([0, ["notice web.yaml:5"]]);
  const second = await runAction(labelledJob(remote), { env: { GITHUB_RUN_ATTEMPT: "2" } });
  expect(second).toMatchObject({ status: 1, log: expect.stringContaining("set the label anew") });
});

test("the input accept works with a base, and is no mistake without one", async () => {
  const { remote } = await openBreak();
  const inputs = { accept: "data-loss\nimmutable-field:Deployment/web" };
  expect(await runAction(remote.pullRequest(), { inputs })).toMatchObject({
    status: 0,
    log: expect.stringContaining("data-loss accepts nothing"),
  });
  expect((await runAction(remote.job("schedule", {}), { inputs })).status).toBe(0);
});

test("a merge queue accepts what its pull request's label does", async () => {
  const { github, remote, run } = await openBreak();
  const queued = (number) => {
    const [base_sha, head_sha] = [remote.author.commitId("main"), remote.mergeCommit()];
    const head_ref = `refs/heads/gh-readonly-queue/release/1/pr-${number}-${base_sha}`;
    return run({}, remote.job("merge_group", { merge_group: { base_sha, head_sha, head_ref } }, head_sha));
  };
  expect((await queued(PULL_NUMBER)).status).toBe(1);
  github.labels = [LABEL];
  expect((await queued(PULL_NUMBER)).status).toBe(0);
  expect((await queued(PULL_NUMBER + 1)).status).toBe(1);
});

describe("a push", () => {
  test("to a pull request's branch has its label, if the token may read it", async () => {
    const { github, remote, run } = await openBreak();
    github.labels = [LABEL];
    const job = () => remote.push(remote.author.commitId("main"));
    expect((await run({}, job())).status).toBe(0);
    github.readsPulls = false;
    expect(await run({}, job())).toMatchObject({ status: 1, log: expect.stringContaining("`pull-requests: read`") });
  });

  test("that merges a pull request has its label, unless it brings a commit of its own", async () => {
    const { github, remote, run } = await openBreak();
    github.labels = [LABEL];
    const [before, after] = [remote.author.commitId("main"), remote.mergeCommit()];
    github.mergedAs = [after];
    expect((await run({}, remote.push(before, { ref: "refs/heads/main", after }))).status).toBe(0);
    const direct = remote.author.git("commit-tree", `${after}^{tree}`, "-p", after, "-m", "Direct");
    expect((await run({}, remote.push(before, { ref: "refs/heads/main", after: direct }))).status).toBe(1);
  });
});

test("a finding in a deleted file is commented on its deleted line, and links to the base", async () => {
  const base = { "web.yaml": deployment(), "claim.yaml": volumeClaim() };
  const { github, remote, run, push, threads } = await openPullRequest(base, { "claim.yaml": null });
  const inputs = { applier: "kapp" };
  const step = await run(inputs);
  expect(step.findings).toEqual(["claim.yaml:2 error data-loss"]);
  expect(github.comments).toMatchObject([{ path: "claim.yaml", line: 2, side: "LEFT" }]);
  expect(step.summary).toContain(
    `(${SERVER_URL}/acme/deploy/blob/${remote.author.commitId("main")}/claim.yaml#L2) (deleted)`,
  );
  expect(github.checkRuns[0].output.annotations).toMatchObject([
    { title: expect.stringContaining("in a deleted file") },
  ]);
  await run(inputs);
  await push(base, inputs);
  expect(threads()).toEqual(["claim.yaml:2 fixed"]);
});

test("a finding on a deployer that the diff lacks is commented on its object's deleted line", async () => {
  const base = {
    ...fluxCluster("cluster", sync("shop")),
    "shop/a.yaml": settings("a"),
    "shop/claim.yaml": claim("data"),
  };
  const { github, run, push, threads } = await openPullRequest(base, { "shop/claim.yaml": null });
  expect((await run()).findings).toEqual(["cluster/sync.yaml:15 error data-loss"]);
  expect(github.comments).toMatchObject([{ path: "shop/claim.yaml", line: 2, side: "LEFT" }]);
  await run();
  await push(base);
  expect(threads()).toEqual(["shop/claim.yaml:2 fixed"]);
});
