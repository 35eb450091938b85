// `npm run test:act`. It is apart from the other tests because it needs Linux and the right to make a network namespace.
import { execFileSync } from "node:child_process";
import { expect, test } from "@jest/globals";
import { PROJECT_ROOT } from "../support/paths.js";

test("`uses:` with no inputs posts a review and a check run, sets its outputs and fails the job", () => {
  const namespace = process.getuid?.() === 0 ? ["--net"] : ["--net", "--map-root-user"];
  const command = [process.execPath, "--import", "tsx", "test/act/act-run.ts"];
  const options = { cwd: PROJECT_ROOT, env: process.env, encoding: "utf8" } as const;
  const result = JSON.parse(execFileSync("unshare", [...namespace, ...command], options));
  expect(result.log).toContain("errors=1 passed=false");
  expect(result).toMatchObject({
    status: 1,
    comments: [{ path: "role.yaml", line: 8, body: expect.stringContaining("```suggestion") }],
    checkRuns: [{ name: "ssa-lint", head_sha: result.head, conclusion: "failure" }],
    violations: [],
  });
});
