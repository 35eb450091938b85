import { describe, expect, test } from "@jest/globals";
import {
  autoscaler,
  cleanRole,
  commentLines,
  deployment,
  faultyRole,
  faultyRoles,
} from "../../support/github/manifests.js";
import { SERVER_URL } from "../../support/github/runner.js";
import { applySuggestion, openPullRequest } from "../../support/github/scenario.js";

test("a pull request's life: open, rerun, push, rebase, fix and relapse", async () => {
  const { remote, github, run, push, threads } = await openPullRequest(
    { "role.yaml": cleanRole(), "web.yaml": deployment() },
    { "role.yaml": faultyRole(), "hpa.yaml": autoscaler() },
  );
  const writes = () => github.calls.filter((id) => /^pulls\/(create|update)/.test(id));
  const shifted = commentLines(5) + cleanRole();
  remote.commitToMain({ "role.yaml": shifted });

  expect((await run()).status).toBe(1);
  expect(threads()).toEqual(["role.yaml:8 open", "hpa.yaml:6 open"]);
  expect(github.reviews).toMatchObject([{ commit_id: remote.head, body: expect.stringContaining("2 new errors") }]);
  expect(github.calls).toEqual([
    "pulls/list-review-comments",
    "pulls/list-files",
    "pulls/get",
    "pulls/create-review",
    "checks/create",
  ]);
  const [role, scaled] = github.comments;
  expect(applySuggestion(faultyRole(), role)).toBe(cleanRole());
  expect(scaled.body).toContain(`(${SERVER_URL}/acme/deploy/blob/${remote.head}/web.yaml#L6)`);
  expect(scaled.body).not.toContain("```suggestion");

  await run();
  expect(writes()).toEqual([]);
  await push({ "hpa.yaml": commentLines(3) + autoscaler() });
  expect(writes()).toEqual([]);
  remote.rebase();
  expect((await run()).findings).toContain("role.yaml:13 error aggregated-clusterrole-rules");
  expect(writes()).toEqual([]);

  expect((await push({ "role.yaml": shifted, "hpa.yaml": null })).status).toBe(0);
  expect(threads()).toEqual(["role.yaml:8 fixed", "hpa.yaml:6 fixed"]);
  expect(role.body).toMatch(/Fixed.* as of \w{7}\.\n\n> Kubernetes fills in the rules[^\n]*$/);
  await run();
  expect(writes()).toEqual([]);

  await push({ "role.yaml": `${shifted}rules: []\n` });
  expect(threads()).toEqual(["role.yaml:8 open", "hpa.yaml:6 fixed"]);
  expect(role.body).toContain("```suggestion");
  expect(github.reviews).toHaveLength(1);
});

describe("what is posted", () => {
  test("nothing for a clean change, an old finding or a notice", async () => {
    const { github, run } = await openPullRequest(
      { "old.yaml": faultyRole() },
      {
        "old.yaml": commentLines(1) + faultyRole(),
        "web.yaml": deployment(),
        "t.yaml": deployment({ name: "{{ x }}" }),
      },
    );
    expect((await run()).findings).toHaveLength(2);
    expect(github.calls).toEqual(["pulls/list-review-comments", "checks/create"]);
  });

  test("an unsafe fix comes after its step, with a link to the evidence; a generated file gets no fix", async () => {
    const { remote, github, run } = await openPullRequest(
      { "hpa.yaml": autoscaler() },
      { "web.yaml": deployment(), "gen.yaml": `# DO NOT EDIT\n${faultyRole()}` },
    );
    await run();
    const [generated, unsafe] = github.comments;
    expect(generated.body).not.toContain("suggestion");
    expect(unsafe.body).toMatch(/--field-manager=replicas-handover[^]*only after the step above[^]*```suggestion/);
    expect(unsafe.body).toContain(`/blob/${remote.head}/hpa.yaml#L6)`);
    expect(applySuggestion(deployment(), unsafe)).toBe(deployment({ replicas: null }));
  });

  test("a suggestion spans the lines that its fix needs", async () => {
    const role = { apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole", metadata: { name: "a" } };
    const json = (rest: object) =>
      JSON.stringify({ ...role, aggregationRule: { clusterRoleSelectors: [{}] }, ...rest }, null, 2);
    const text = json({ rules: [] }).replaceAll("\n", "\r\n");
    const { github, run, threads } = await openPullRequest({}, { "role.json": text });
    await run();
    expect(threads()).toEqual(["role.json:11-12 open"]);
    expect(applySuggestion(text, github.comments[0])).toBe(json({}).replaceAll("\n", "\r\n"));
  });

  test("thirty comments at most, however often it runs, and more as those are fixed", async () => {
    const { github, run, push } = await openPullRequest({}, { "a.yaml": faultyRole(), "b.yaml": faultyRoles(34) });
    const step = await run();
    expect(github.reviews[0].body).toContain("the summary has 5 more findings");
    expect(step.summary).toContain("`role-33`");
    await run();
    expect(github.comments).toHaveLength(30);
    await push({ "a.yaml": cleanRole() });
    expect(github.comments).toHaveLength(31);
  });

  test("a comment is rewritten when its advice changes, and loses a suggestion that no longer fits", async () => {
    const { github, run, push, threads } = await openPullRequest({}, { "role.yaml": faultyRole() });
    await run();
    await push({ "role.yaml": `${cleanRole()}rules:\n  - {apiGroups: [""], resources: [pods], verbs: [get]}\n` });
    expect(threads()).toEqual(["role.yaml:8 open"]);
    expect(github.comments[0].body).toContain("First move the permissions");
    expect(github.comments[0].body).not.toContain("```suggestion");
  });

  test("the inputs turn the review and the check off, and refuse what is no boolean", async () => {
    const { github, run } = await openPullRequest({}, { "role.yaml": faultyRole() });
    await run({ review: "false" });
    expect(github.calls).toEqual(["checks/create"]);
    await run({ check: "False" });
    expect([github.checkRuns.length, github.reviews.length]).toEqual([1, 1]);
    const step = await run({ review: "flase" });
    expect([step.status, github.calls]).toEqual([2, []]);
    expect(step.summary).toMatch(/could not run[^]*Did you mean "false"/);
  });
});

describe("whose comment it is", () => {
  test.each(["github-actions[bot]", "acme-ci[bot]", "acme-machine"])("as %s, only its own count", async (login) => {
    const { github, run, push } = await openPullRequest({}, { "role.yaml": faultyRole() });
    github.login = login;
    await run();
    const [original] = github.comments.splice(0);
    const strangers = [
      ...["a-person", "acme-ci", "other[bot]", "github-actions[bot]"]
        .filter((other) => other !== login)
        .map((other) => ({ user: { login: other } })),
      { user: null },
      { in_reply_to_id: 100 },
      { body: original.body.replace(/^/gm, "> ") },
      { body: `I was told:\n${original.body}` },
    ].map((difference) => github.addComment({ ...original, ...difference }));
    const before = structuredClone(strangers);

    await run();
    await push({ "role.yaml": cleanRole() });
    expect(github.comments.slice(0, -1)).toEqual(before);
    expect(github.comments.at(-1)?.body).toContain("**Fixed**");
  });

  test("its own is found on a later page, without GraphQL or the pull request's details", async () => {
    const { github, run, remote } = await openPullRequest({}, { "role.yaml": faultyRole() });
    for (const id of ["graphql", "pulls/get", "users/get-authenticated"])
      github.faults.push({ id, status: 404, times: Infinity });
    const job = remote.pullRequest();
    const remark = github.addComment({ path: "role.yaml", line: 1, body: "Hm.", user: { login: "a-person" } });
    for (let id = 1; id < 100; id++) github.comments.push({ ...remark, id });
    await run({}, job);
    const step = await run({}, job);
    expect([github.comments.length, step.commands]).toEqual([101, []]);
  });
});

describe("resolve-threads", () => {
  const inputs = { "resolve-threads": "true" };

  test("resolves a fixed thread that has no replies, and unresolves it on a relapse", async () => {
    const files = { "a.yaml": faultyRole("a"), "b.yaml": faultyRole("b") };
    const { github, run, push } = await openPullRequest({}, files);
    github.writes.push("contents");
    await run(inputs);
    const [quiet, discussed] = github.comments;
    github.addComment({ ...discussed, body: "Why?", in_reply_to_id: discussed.id, user: { login: "a-person" } });
    await push({ "a.yaml": cleanRole("a"), "b.yaml": cleanRole("b") }, inputs);
    expect([quiet.isResolved, discussed.isResolved]).toEqual([true, undefined]);
    await push(files, inputs);
    expect(quiet.isResolved).toBe(false);
  });

  test("names its permission, and still edits the comment", async () => {
    const { run, push, threads } = await openPullRequest({}, { "role.yaml": faultyRole() });
    await run(inputs);
    const step = await push({ "role.yaml": cleanRole() }, inputs);
    expect([step.status, threads()]).toEqual([0, ["role.yaml:8 fixed"]]);
    expect(step.summary).toContain("the token lacks `contents: write`");
  });
});
