import { spawnSync } from "node:child_process";
import { expect, test } from "@jest/globals";
import { headlines, lintIn } from "../../support/cli.js";
import { lines } from "../../support/manifests.js";
import { chartYaml } from "../../support/render.js";
import { CLEAN_ENV, createFolder } from "../../support/repo.js";
import { toolPath } from "../../support/tools.js";

const chartWith = (body, values = "") =>
  createFolder({
    "web/Chart.yaml": chartYaml(),
    "web/values.yaml": values,
    "web/templates/a.yaml": lines("apiVersion: v1", "kind: ConfigMap", "metadata:", "  name: web", ...body),
  });

test.each([
  ["a key twice", ["data:", "  a: x", "  a: z"], [7]],
  ["a key twice, once in quotes", ["data:", "  a: x", '  "a": x'], [7]],
  ["a key twice in flow style", ["data: {a: x, a: z}"], [5]],
  ["a whole map twice", ["  labels: {a: x}", "  labels: {b: x}"], [6]],
  ["a line twice in a string", ["data:", "  a: |", "    b: x", "    b: x"], []],
  ["a key that overrides a merged one", ["  labels: &all {a: x}", "data:", "  <<: *all", "  a: z"], []],
])("a chart with %s is reported just when Kustomize refuses its output", async (_, body, expected) => {
  const folder = chartWith(body);
  const run = (tool, ...args) =>
    spawnSync(toolPath(tool), args, { cwd: folder.root, env: CLEAN_ENV, encoding: "utf8" });
  expect(headlines(await lintIn(folder))).toEqual(
    expected.map((line) => `web/templates/a.yaml:${line} warning repeated-map-key`),
  );
  folder.write({ "all.yaml": run("helm", "template", "web").stdout, "kustomization.yaml": "resources: [all.yaml]" });
  expect(run("kustomize", "build").stderr).toMatch(expected.length > 0 ? /already defined/ : /^$/);
});

test("a key that only made-up values repeat is no fault, and one that the template repeats for them is", async () => {
  const printing = (name, indent) => `{{- with .Values.${name} }}${indent}{{ toYaml . | nindent 4 }}\n{{- end }}`;
  const values = "own: {}\nshared: {}\n";
  const merged = chartWith(["  labels:", "    app: web", printing("own", ""), printing("shared", "")], values);
  expect(headlines(await lintIn(merged))).toEqual([]);
  const twice = chartWith(["  labels: {app: web}", printing("own", "\n  labels:")], values);
  expect(headlines(await lintIn(twice))).toEqual(["web/templates/a.yaml:7 warning repeated-map-key"]);
});
