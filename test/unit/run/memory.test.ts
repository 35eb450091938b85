import { describe, expect, test } from "@jest/globals";
import { isData } from "../../../src/source/data-files.js";
import { SourceFile } from "../../../src/source/file.js";
import { headlines, runCli } from "../../support/cli.js";
import { aggregatedRole } from "../../support/manifests.js";
import { createRepo } from "../../support/repo.js";

test("files that do not fit in the heap together are named, and the small ones are checked", () => {
  const table = (name) =>
    `apiVersion: example.com/v1\nkind: Table\nmetadata: {name: ${name}}\nrows:\n${"- {a: 1}\n".repeat(45_000)}`;
  const tables = Array.from({ length: 24 }, (_, index) => [`table-${index}.yaml`, table(`t${index}`)]);
  const repo = createRepo({ ...Object.fromEntries(tables), "z.yaml": aggregatedRole({ rules: [] }) });
  const { status, stdout } = runCli(repo, ["--format", "json"], { env: { NODE_OPTIONS: "--max-old-space-size=72" } });
  const { summary, coverage, findings } = JSON.parse(stdout);
  expect([status, headlines({ findings })]).toEqual([1, ["z.yaml:5 error aggregated-clusterrole-rules"]]);
  expect(summary.stoppedBy).toBe("memory");
  expect(summary.objects + coverage.length).toBe(25);
  expect(coverage[0]).toMatchObject({ status: "unchecked", help: expect.stringContaining("--max-old-space-size") });
});

describe("a data file", () => {
  const LONG = "x".repeat(5000);
  const NESTED = { apiVersion: "v1", kind: "Pod", metadata: { name: LONG } };
  const indented = (indent) => `${indent}apiVersion: v1\n${indent}kind: Pod\n${indent}note: ${LONG}\n`;

  test.each([
    ["rows.json", JSON.stringify({ rows: [LONG] })],
    ["schema.json", JSON.stringify({ properties: NESTED }, null, 2)],
    ["rows.json", JSON.stringify([{ kind: "row", metadata: LONG }])],
    ["values.yaml", `# Defaults\n---\nextra:\n${indented("  ")}`],
    ["rows.yaml", `- kind: row\n  metadata: ${LONG}\n`],
  ])("%s is one, number %#", (path, text) => expect(isData(path, text)).toBe(true));

  test.each([
    ["pod.json", JSON.stringify({ spec: { kind: "}" }, ...NESTED })],
    ["pods.json", JSON.stringify([NESTED])],
    ["pods.json", JSON.stringify({ rows: [] }) + JSON.stringify(NESTED)],
    ["broken.json", `{"spec": {"a": 1, ${JSON.stringify(NESTED).slice(1)}`],
    ["pod.yaml", `spec: {}\n${indented("")}`],
    ["pod.yaml", indented("  ")],
    ["pod.yaml", `rows: []\n---\n${indented("  ")}`],
    ["pod.yaml", `shared: &shared\n${indented("  ")}<<: *shared\n`],
    ["pod.yaml", JSON.stringify(NESTED)],
    ["pods.yaml", `- ${indented("  ").trimStart()}`],
  ])("%s is none, number %#", (path, text) => expect(isData(path, text)).toBe(false));

  test("is read again after another, unless it is to be kept", () => {
    const reads = [];
    const [first, second] = ["first", "second"].map(
      (name) => new SourceFile(`${name}.json`, () => Buffer.from(JSON.stringify([reads.push(name), LONG]))),
    );
    void [first.text, first.text, second.text, first.keepText(), second.text, first.text];
    expect(reads).toEqual(["first", "second", "first", "second"]);
  });
});
