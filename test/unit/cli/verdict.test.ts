import { expect, test } from "@jest/globals";
import { runCli } from "../../support/cli.js";
import { aggregatedRole, deployment } from "../../support/manifests.js";
import { createFolder } from "../../support/repo.js";

const TEMPLATE = { "web.yaml": deployment({ name: "{{ x }} {% y %}" }) };
const FIXABLE = { "role.yaml": aggregatedRole({ rules: [] }) };

test.each([
  [[], 1, /^Failed: 1 error\. 1 file was not checked\./],
  [["--fix"], 0, /^Incomplete: 1 file was not checked\. No findings\./],
  [["--fail-on", "never"], 0, /^Incomplete: 1 file was not checked\. 1 error\./],
  [["--fail-on", "never", "--fail-on-unchecked"], 1, /^Failed: 1 file was not checked\. With `fail-on-unchecked`/],
])("with %j the status is %i, and the last line is the verdict", (args, expected, line) => {
  const { status, stdout } = runCli(createFolder({ ...TEMPLATE, ...FIXABLE }), args);
  expect([status, stdout.trimEnd().split("\n").at(-1)]).toEqual([expected, expect.stringMatching(line)]);
});

test("an empty folder is no clean result, unless the manifests come from standard input", () => {
  const folder = createFolder();
  expect(runCli(folder)).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining("folder is empty") });
  expect(runCli(folder, ["-"], { input: deployment() }).status).toBe(0);
});
