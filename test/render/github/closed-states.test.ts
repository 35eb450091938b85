import { describe, expect, test } from "@jest/globals";
import { autoscaler, cleanRole, deployment, faultyRole } from "../../support/github/manifests.js";
import { openPullRequest } from "../../support/github/scenario.js";

describe("a comment follows its finding", () => {
  test("to a renamed file, and is fixed there", async () => {
    const { github, run, push, threads } = await openPullRequest({}, { "a.yaml": faultyRole() });
    await run();
    await push({ "a.yaml": null, "b.yaml": faultyRole() });
    expect(threads()).toEqual(["a.yaml:8 open"]);
    expect(github.comments[0].body).toContain("[`b.yaml:8`]");
    await push({ "b.yaml": cleanRole() });
    expect(threads()).toEqual(["a.yaml:8 fixed"]);
  });

  test("to another file when the old one stays", async () => {
    const { run, push, threads } = await openPullRequest({}, { "all.yaml": `${faultyRole()}---\n${deployment()}` });
    await run();
    await push({ "all.yaml": deployment(), "role.yaml": faultyRole() });
    expect(threads()).toEqual(["all.yaml:8 open"]);
  });

  test("but not to a copy in another folder", async () => {
    const { run, push, threads } = await openPullRequest({}, { "dev/r.yaml": faultyRole(), "qa/r.yaml": faultyRole() });
    await run();
    await push({ "dev/r.yaml": cleanRole(), "prod/r.yaml": faultyRole() });
    expect(threads()).toEqual(["dev/r.yaml:8 fixed", "qa/r.yaml:8 open", "prod/r.yaml:8 open"]);
  });
});

describe("a finding is not called fixed", () => {
  const scaled = () => openPullRequest({ "web.yaml": deployment() }, { "hpa.yaml": autoscaler() });

  test("while the file of its evidence does not parse", async () => {
    const { run, push, threads } = await scaled();
    await run();
    await push({ "hpa.yaml": `${autoscaler()}  behavior: [\n` });
    expect(threads()).toEqual(["hpa.yaml:6 open", "hpa.yaml:12 open"]);
    await push({ "hpa.yaml": autoscaler() });
    expect(threads()).toEqual(["hpa.yaml:6 open", "hpa.yaml:12 fixed"]);
  });

  test("when the base gains it and its files drop out of the change", async () => {
    const { remote, run, threads } = await scaled();
    await run();
    remote.commitToMain({ "hpa.yaml": autoscaler() }).commit({ "other.txt": "" }).rebase();
    expect((await run()).findings).toEqual([]);
    expect(threads()).toEqual(["hpa.yaml:6 no longer new"]);
  });

  test("when the base gains it in a file that the change still touches", async () => {
    const { remote, run, push, threads } = await scaled();
    await run();
    remote.commitToMain({ "hpa.yaml": autoscaler() }).rebase();
    await push({ "web.yaml": deployment({ image: "web:2" }) });
    expect(threads()).toEqual(["hpa.yaml:6 no longer new"]);
  });

  test.each([
    ["a suppression", { "web.yaml": deployment().replace("2\n", "2 # ssa-lint-ignore autoscaled-replicas: ok\n") }],
    ["an ignore", { ".ssa-lint.yaml": "ignore: [{name: web}]\n" }],
    ["a rule that is off", { ".ssa-lint.yaml": "rules: {autoscaled-replicas: 'off'}\n" }],
    ["excluding its evidence", { ".ssa-lint.yaml": "exclude: [hpa.yaml]\n" }],
  ])("when it is hidden by %s", async (_, files) => {
    const { run, push, threads } = await scaled();
    await run();
    const step = await push(files);
    expect([step.status, threads()]).toEqual([0, ["hpa.yaml:6 silenced"]]);
    expect(step.summary).toMatch(/This change itself \*\*(adds 1 suppression|changes the configuration)/);
  });

  test.each([
    ["check names", { "check-name": "ssa" }, { "check-name": "kapp", applier: "kapp" }],
    ["paths", { paths: "a" }, { paths: "b" }],
  ])("by a job of a matrix over %s", async (_, finder, other) => {
    const { run, threads } = await openPullRequest({}, { "a/r.yaml": faultyRole(), "b/web.yaml": deployment() });
    await run(finder);
    expect((await run(other)).status).toBe(0);
    expect(threads()).toEqual(["a/r.yaml:8 open"]);
  });

  test("by a run for an older commit, nor is it reopened by one", async () => {
    const { remote, run, push, threads } = await openPullRequest({}, { "role.yaml": cleanRole() });
    const clean = remote.pullRequest();
    const faulty = remote.commit({ "role.yaml": faultyRole() }).pullRequest();
    await run({}, faulty);
    expect((await run({}, clean)).summary).toContain("has a newer commit");
    expect(threads()).toEqual(["role.yaml:8 open"]);
    await push({ "role.yaml": cleanRole() });
    expect((await run({}, faulty)).status).toBe(1);
    expect(threads()).toEqual(["role.yaml:8 fixed"]);
  });
});

test("jobs whose paths overlap post each finding once", async () => {
  const { run, threads } = await openPullRequest({}, { "a/r.yaml": faultyRole() });
  await run({ paths: "a" });
  await run({ paths: "." });
  expect(threads()).toEqual(["a/r.yaml:8 open"]);
});
