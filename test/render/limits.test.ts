import fs from "node:fs";
import { expect, test } from "@jest/globals";
import { LIMITS } from "../../src/limits.js";
import { headlines, lintIn } from "../support/cli.js";
import { aggregatedRole, lines } from "../support/manifests.js";
import { createFolder, createRepo } from "../support/repo.js";

const ROLE = aggregatedRole({ rules: [] });

const widget = (spec) => lines("apiVersion: example.com/v1", "kind: Widget", "metadata: {name: w0}", `spec: ${spec}`);

test("a file that was past a limit at the base is reported as new only once it is edited", async () => {
  const big = widget("{}") + "\n".repeat(LIMITS.fileEntries);
  const repo = createRepo({
    "chart/Chart.yaml": lines("apiVersion: v2", "name: a", "version: 1.0.0"),
    "big.yaml": big,
  });
  fs.mkdirSync(repo.path("chart/templates"));
  fs.symlinkSync("nowhere", repo.path("chart/templates/link.yaml"));
  repo.commit();
  repo.write({ "big.yaml": ROLE + big, "chart/values.yaml": "a: 1\n" });
  expect(headlines(await lintIn(repo, { base: "HEAD" }))).toEqual([
    "big.yaml:1 warning unreadable-file",
    "chart/templates/link.yaml:1 warning unreadable-file (old)",
  ]);
});

test("a chart that prints too much is refused, and the rest is checked", async () => {
  const { findings } = await lintIn(
    createFolder({
      "chart/Chart.yaml": lines("apiVersion: v2", "name: big", "version: 1.0.0"),
      "chart/templates/big.yaml": widget(`[{{ repeat ${LIMITS.documentEntries} "1," }}]`),
      "role.yaml": ROLE,
    }),
  );
  expect(findings).toMatchObject([
    { rule: "render-failed", message: expect.stringContaining("its output has a document with more") },
    { file: "role.yaml" },
  ]);
});
