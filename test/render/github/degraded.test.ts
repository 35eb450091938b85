import { describe, expect, test } from "@jest/globals";
import { connect } from "../../../src/github/api.js";
import type { Call } from "../../support/github/contract.js";
import { faultyRole, faultyRoles } from "../../support/github/manifests.js";
import { PULL_NUMBER, REPOSITORY } from "../../support/github/remote.js";
import { annotationsOf, runAction, type Step } from "../../support/github/runner.js";
import { openPullRequest } from "../../support/github/scenario.js";

const REVIEW = "pulls/create-review";
const whole = (call: Call) => call;
const bodyOnly = (call: Call) => ({ ...call, body: { ...call.body, comments: [] } });
const twoRoles = () => openPullRequest({}, { "a.yaml": faultyRole("a"), "b.yaml": faultyRole("b") });
const warningsOf = ({ commands }: Step) => commands.flatMap(({ name, message }) => (name === "warning" ? message : []));

describe("a read-only token", () => {
  test("leaves annotations, the summary, the gate and one line that names the permissions", async () => {
    const { remote, github, run } = await twoRoles();
    github.writes = [];
    const step = await run({}, remote.pullRequest({ isFork: true }));
    const line =
      "Left out the review and the check run: the token lacks `pull-requests: write` and `checks: write`. " +
      "A pull request from a fork gets a read-only token.";
    expect([step.status, annotationsOf(step), warningsOf(step)]).toEqual([
      1,
      ["error a.yaml:8", "error b.yaml:8"],
      [line],
    ]);
    expect(step.summary).toContain(line);
  });

  test("does not fail a clean change", async () => {
    const { github, run } = await openPullRequest({}, { "a.txt": "" });
    github.writes = [];
    const step = await run();
    expect([step.status, warningsOf(step)]).toEqual([0, [expect.stringContaining("lacks `checks: write`. Grant it")]]);
  });
});

describe("a finding without a line in GitHub's diff goes to the summary", () => {
  test("when its file has no patch", async () => {
    const { github, run, threads } = await twoRoles();
    github.pull.withoutPatch.add("a.yaml");
    const step = await run();
    expect(threads()).toEqual(["b.yaml:8 open"]);
    expect(github.reviews[0].body).toContain("[`a.yaml:8`]");
    expect(step.summary).toContain("No comment on 1 finding outside the diff");
    expect(github.checkRuns[0].output.annotations).toHaveLength(2);
  });

  test("past 3,000 changed files", async () => {
    const filler = Object.fromEntries(Array.from({ length: 3000 }, (_, index) => [`m/${index}.txt`, ""]));
    const files = { ...filler, "m/15.yaml": faultyRole("a"), "z.yaml": faultyRole("z") };
    const { run, threads } = await openPullRequest({}, files);
    const step = await run();
    expect([step.outputs.errors, threads()]).toEqual(["2", ["m/15.yaml:8 open"]]);
    expect(step.summary).toContain("holds only 3000 of the 3002 that changed");
  });
});

describe("a review that fails", () => {
  test.each([
    ["502 and landed", { status: 502, lands: whole }, 1],
    ["502 and did not land", { status: 502 }, 1],
    ["422 once", { status: 422 }, 1],
    ["422 and left its body behind", { status: 422, lands: bodyOnly }, 2],
  ])("with %s ends with each comment once", async (_, fault, reviews) => {
    const { github, run, threads } = await twoRoles();
    github.faults.push({ id: REVIEW, ...fault });
    const step = await run();
    expect([threads(), warningsOf(step)]).toEqual([["a.yaml:8 open", "b.yaml:8 open"], []]);
    expect(github.reviews).toHaveLength(reviews);
    expect(github.reviews.filter(({ body }) => body.includes("2 new errors"))).toHaveLength(1);
  });

  test("because of one comment is posted without it", async () => {
    const { github, run, threads } = await twoRoles();
    const when = ({ body }: Call) => body.comments?.some(({ path }) => path === "a.yaml") ?? false;
    github.faults.push({ id: REVIEW, status: 422, times: Infinity, when });
    const step = await run();
    expect([threads(), github.reviews.length]).toEqual([["b.yaml:8 open"], 1]);
    expect(step.summary).toContain("GitHub did not accept 1 comment");
  });

  test("for good leaves no more than two bodies, and changes neither the verdict nor the check run", async () => {
    const { github, run } = await twoRoles();
    github.faults.push({ id: REVIEW, status: 422, times: Infinity, lands: bodyOnly });
    const step = await run({ "fail-on": "never" });
    expect([step.status, github.reviews.length]).toEqual([0, 2]);
    expect(github.checkRuns[0].output.summary).toContain("Could not complete the review: 422");
  });
});

describe("a rate limit", () => {
  test.each([
    ["retry-after", 429, { "retry-after": "1" }],
    ["x-ratelimit-reset", 403, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "1" }],
  ])("is waited out by %s", async (_, status, headers) => {
    const { github, run } = await twoRoles();
    github.faults.push({ id: REVIEW, status, headers });
    const step = await run();
    expect([github.comments.length, warningsOf(step)]).toEqual([2, []]);
    expect(step.log).toContain("Waiting 1 s");
  });

  test("that lasts is not waited for, nor taken for a missing permission", async () => {
    const { github, run } = await twoRoles();
    github.faults.push({ id: REVIEW, status: 403, headers: { "retry-after": "3600" } });
    const step = await run();
    expect(warningsOf(step)).toEqual(["Could not complete the review: GitHub's rate limit was reached."]);
  });
});

test("nothing is posted blindly when the earlier comments cannot be listed", async () => {
  const { github, run } = await twoRoles();
  github.faults.push({ id: "pulls/list-review-comments", status: 503, times: Infinity });
  expect((await run()).status).toBe(1);
  expect(github.calls).toEqual([...Array(3).fill("pulls/list-review-comments"), "checks/create"]);
});

test("a list of comments that breaks off is asked for again, and not taken for an empty one", async () => {
  const { github, run } = await twoRoles();
  await run();
  github.faults.push({ id: "pulls/list-review-comments", status: 200, mishap: "breaks off" });
  expect(warningsOf(await run())).toEqual([]);
  expect(github.comments).toHaveLength(2);
});

test("an App that cannot learn its own name posts nothing twice", async () => {
  const { github, run } = await twoRoles();
  github.login = "acme-ci[bot]";
  await run();
  github.faults.push({ id: "graphql", status: 502 });
  expect(warningsOf(await run())).toEqual([expect.stringContaining("Could not complete the review: 502")]);
  expect(github.comments).toHaveLength(2);
});

test("an edit that is refused does not hold back the new comments", async () => {
  const { github, run, push, threads } = await twoRoles();
  await run();
  github.faults.push({ id: "pulls/update-review-comment", status: 422 });
  await push({ "a.yaml": null, "c.yaml": faultyRole("c") });
  expect(threads()).toEqual(["a.yaml:8 open", "b.yaml:8 open", "c.yaml:8 open"]);
});

test("an edit that is refused does not hold back the other edits", async () => {
  const { github, run, push, threads } = await twoRoles();
  await run();
  github.faults.push({ id: "pulls/update-review-comment", status: 422 });
  await push({ "a.yaml": null, "b.yaml": null });
  expect(threads()).toEqual(["a.yaml:8 open", "b.yaml:8 fixed"]);
});

test("an API that is unreachable leaves the annotations and the verdict", async () => {
  const { remote, github } = await twoRoles();
  github.stop();
  const step = await runAction(remote.pullRequest(), { apiUrl: github.apiUrl });
  expect([step.status, annotationsOf(step).length]).toEqual([1, 2]);
  expect(warningsOf(step)).toEqual(
    ["review", "check run"].map(
      (name) => `Could not complete the ${name}: GitHub's API is unreachable (ECONNREFUSED).`,
    ),
  );
});

test("one request that hangs is tried again, and a second ends all requests", async () => {
  const { github } = await twoRoles();
  const { octokit, repo } = connect("test-token", github.apiUrl, REPOSITORY, 2000);
  const list = () => octokit.rest.pulls.listReviews({ ...repo, pull_number: PULL_NUMBER });
  const hangOnce = () => github.faults.push({ id: "pulls/list-reviews", status: 200, mishap: "hangs" });

  hangOnce();
  await expect(list()).resolves.toMatchObject({ data: [] });
  hangOnce();
  await expect(list()).rejects.toThrow("unreachable (2 requests timed out)");
  await expect(list()).rejects.toThrow("unreachable");
  expect(github.calls).toHaveLength(3);
});

describe("a server with only the common endpoints", () => {
  test.each([
    ["404", { status: 404 }],
    ["405", { status: 405 }],
    ["501", { status: 501 }],
    ["next to nothing", { status: 200, body: [{}] }],
  ])("that answers %s to the others gets each comment once", async (_, answer) => {
    const { github, run, push, threads } = await twoRoles();
    github.faults.push({ id: REVIEW, status: 502 });
    for (const id of ["graphql", "pulls/get", "pulls/list-reviews"])
      github.faults.push({ id, times: Infinity, ...answer });
    const steps = [await run(), await push({ "a.yaml": null })];
    expect([threads(), steps.flatMap(warningsOf)]).toEqual([["a.yaml:8 fixed", "b.yaml:8 open"], []]);
  });
});

test("a check run whose requests land and answer 502 has each annotation once", async () => {
  const { github, run } = await openPullRequest({}, { "roles.yaml": faultyRoles(120) });
  github.faults.push(...["checks/create", "checks/update"].map((id) => ({ id, status: 502, lands: whole })));
  await run({ review: "false" });
  const lines = github.checkRuns.flatMap(({ output }) => output.annotations.map(({ start_line }) => start_line));
  expect(lines).toEqual(Array.from({ length: 120 }, (_, index) => 8 + 9 * index));
});

test("a personal token is told that it cannot post a check run", async () => {
  const { github, run } = await twoRoles();
  github.faults.push({
    id: "checks/create",
    status: 403,
    body: { message: "You must authenticate via a GitHub App." },
  });
  expect(warningsOf(await run())).toEqual([expect.stringContaining("needs the workflow's token or an App's")]);
});
