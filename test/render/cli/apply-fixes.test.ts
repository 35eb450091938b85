import fs from "node:fs";
import { expect, test } from "@jest/globals";
import { applyFixes } from "../../../src/cli/apply-fixes.js";
import { lintIn } from "../../support/cli.js";
import { aggregatedRole } from "../../support/manifests.js";
import { createFolder } from "../../support/repo.js";

const WRONG = aggregatedRole({ rules: [] });

test("a file is left alone if it is saved after Kustomize got its copy", async () => {
  const folder = createFolder({ "kustomization.yaml": "resources: [a.yaml]\n", "a.yaml": WRONG });
  const { findings, root } = await lintIn(folder);
  folder.write({ "a.yaml": `${WRONG}# new\n` });
  expect(applyFixes(findings, root, false)).toEqual({ changed: ["a.yaml"], fixed: [], failures: [] });
  expect(folder.read("a.yaml")).toBe(`${WRONG}# new\n`);
  expect(fs.readdirSync(root).sort()).toEqual(["a.yaml", "kustomization.yaml"]);
});
