import { describe, expect, test } from "@jest/globals";
import { cleanRole, faultyRole } from "../../support/github/manifests.js";
import { Remote } from "../../support/github/remote.js";
import { runAction } from "../../support/github/runner.js";
import { openPullRequest } from "../../support/github/scenario.js";
import { deployment } from "../../support/manifests.js";
import { createFolder } from "../../support/repo.js";

const CHANGE = {
  "role.yaml": cleanRole(),
  "web.yaml": deployment({ name: "{{ x }} {% y %}" }),
  "README.md": "# Shop\n",
};

test.each([
  ["false", "Incomplete", 0, "neutral"],
  ["true", "Failed", 1, "failure"],
])("with fail-on-unchecked: %s, an unchecked file is %s everywhere", async (input, name, status, conclusion) => {
  const { github, run } = await openPullRequest({}, CHANGE);
  const step = await run({ "fail-on-unchecked": input });
  const title = `${name}: 1 of 2 changed files were checked`;
  expect(step).toMatchObject({ status, outputs: { verdict: name.toLowerCase(), passed: String(status === 0) } });
  expect(github.checkRuns).toMatchObject([{ conclusion, output: { title, summary: step.summary } }]);
  expect(step.summary.split("\n")[0]).toContain(title);
  expect(step.log).toContain(`\n${title}.`);
  expect(step.commands).toEqual([]);
});

test("without a check run, an incomplete check is a warning", async () => {
  const { commands } = await runAction(new Remote({}).commit(CHANGE).pullRequest());
  expect(commands).toContainEqual(
    expect.objectContaining({ name: "warning", message: expect.stringMatching(/^Incomplete/) }),
  );
});

describe("a workspace without git", () => {
  const runIn = (workspace: string, inputs = {}) =>
    runAction({ eventName: "schedule", payload: {}, sha: "0".repeat(40), workspace }, { inputs });

  test("cannot be checked if it is empty", async () => {
    const step = await runIn(createFolder().root);
    expect([step.status, step.outputs]).toEqual([2, { passed: "false", verdict: "failed" }]);
    expect(step.summary).toMatch(/workspace is empty.*actions\/checkout/);
  });

  test("is checked if it has files, or if the paths lead elsewhere", async () => {
    const { root } = createFolder({ "role.yaml": faultyRole() });
    expect((await runIn(root)).outputs.errors).toBe("1");
    expect((await runIn(createFolder().root, { paths: root })).outputs.errors).toBe("1");
  });
});
