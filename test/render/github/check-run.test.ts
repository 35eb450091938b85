import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "@jest/globals";
import { proseOf, renderGfm, tagsIn } from "../../support/github/gfm.js";
import {
  autoscaler,
  cleanRole,
  commentLines,
  deployment,
  faultyRole,
  faultyRoles,
} from "../../support/github/manifests.js";
import { annotationsOf } from "../../support/github/runner.js";
import { openPullRequest } from "../../support/github/scenario.js";
import { createFolder } from "../../support/repo.js";

test("the check run is on the head, has the job's summary, and takes the place of workflow commands", async () => {
  const { remote, github, run } = await openPullRequest(
    { "old.yaml": faultyRole("old") },
    {
      "old.yaml": commentLines(1) + faultyRole("old"),
      "role.yaml": `${cleanRole()}rules:\n  - {apiGroups: [""], resources: [pods], verbs: [get]}\n`,
    },
  );
  const step = await run({ "check-name": "manifests" });
  const annotations = [
    { path: "role.yaml", start_line: 8, end_line: 9, annotation_level: "failure" },
    { path: "old.yaml", start_line: 9, start_column: 1, end_column: 5, annotation_level: "notice" },
  ];
  const output = { title: "Failed: 1 new error", summary: step.summary, annotations };
  expect(github.checkRuns).toMatchObject([{ name: "manifests", head_sha: remote.head, conclusion: "failure", output }]);
  expect(annotationsOf(step)).toEqual([]);
  expect(step.log.match(/^\w+\.yaml:\d+/gm)).toEqual(["old.yaml:9", "role.yaml:8"]);
});

test("other events get a check run on their commit, and no review", async () => {
  const { remote, github, run } = await openPullRequest({}, { "role.yaml": cleanRole() });
  await run({}, remote.push(remote.author.commitId("main")));
  expect(github.calls).toEqual(["checks/create"]);
  expect(github.checkRuns).toMatchObject([{ head_sha: remote.head, conclusion: "success" }]);
});

test("hundreds of findings are all annotated, and the check's summary is cut by bytes", async () => {
  const { github, run } = await openPullRequest({}, { "役割.yaml": faultyRoles(260) });
  const step = await run({ review: "false" });
  expect(github.calls).toEqual(["checks/create", ...Array(5).fill("checks/update")]);
  expect(github.checkRuns[0].output.annotations).toHaveLength(260);
  expect(github.checkRuns[0].output.summary).toContain("Cut to GitHub's size limit");
  expect(step.summary).toContain("`role-259`");
  expect((await run({ review: "false", check: "false" })).summary).toContain("only 10 annotations of each level");
});

test("names and paths stay text everywhere", async () => {
  const name = JSON.stringify("@acme/all | ` <img src=x> --> [x](https://example.com)\n```\n::add-mask::a ##[group]b");
  const file = "::stop-commands::x @acme/all|`a`##[group] -->\n::add-mask::(b).yaml";
  const { github, run } = await openPullRequest({}, { [file]: `${deployment({ name })}---\n${autoscaler({ name })}` });
  const step = await run({ check: "false" });

  expect(step.commands.map(({ name }) => name)).toEqual(["error"]);
  expect(step.log).not.toContain("##[");
  const [comment, summary] = [github.comments[0].body, step.summary].map(renderGfm);
  expect(proseOf(comment + summary)).not.toMatch(/@acme|example\.com/);
  expect(tagsIn(comment + summary)).not.toContain("img");
  // One row is the finding's, and one the plan's.
  expect(tagsIn(summary).filter((tag) => tag === "td")).toHaveLength(6);
  expect(comment.match(/<pre><code class="[\w-]+"/g)).toEqual([
    '<pre><code class="language-sh"',
    '<pre><code class="language-suggestion"',
  ]);
  await run({ check: "false" });
  expect(github.calls).not.toContainEqual(expect.stringMatching(/create|update/));
});

describe("sarif-file", () => {
  test("is written, with its folders, even when the gate fails", async () => {
    const { remote, run } = await openPullRequest({}, { "role.yaml": faultyRole() });
    const job = remote.pullRequest();
    expect((await run({ "sarif-file": "out/lint.sarif" }, job)).status).toBe(1);
    const { runs } = JSON.parse(fs.readFileSync(path.join(job.workspace, "out/lint.sarif"), "utf8"));
    expect(runs[0].results).toMatchObject([{ ruleId: "aggregated-clusterrole-rules" }]);
  });

  test("is never written through a link that the change adds", async () => {
    const outside = createFolder({ "lint.sarif": "kept" });
    const links = { "lint.sarif": { linkTo: outside.path("lint.sarif") }, out: { linkTo: outside.root } };
    const { run } = await openPullRequest({}, links);
    expect((await run({ "sarif-file": "lint.sarif" })).status).toBe(0);
    expect((await run({ "sarif-file": "out/lint.sarif" })).status).toBe(2);
    expect(outside.read("lint.sarif")).toBe("kept");
  });
});
