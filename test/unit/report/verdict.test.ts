import { beforeAll, describe, expect, test } from "@jest/globals";
import type { Finding, Report } from "../../../src/report/finding.js";
import { withoutCredentialsIn } from "../../../src/report/gaps.js";
import { formatJson } from "../../../src/report/json.js";
import { formatMarkdown } from "../../../src/report/markdown.js";
import { summarize } from "../../../src/report/summary.js";
import { formatText } from "../../../src/report/text.js";
import { resultLineOf } from "../../../src/report/verdict.js";
import type { FileCoverage, Gap } from "../../../src/units/coverage.js";
import { lintIn } from "../../support/cli.js";
import { proseOf, renderGfm, tagsIn } from "../../support/github/gfm.js";
import { deployment } from "../../support/manifests.js";
import { createFolder } from "../../support/repo.js";

const REMOTE = { cause: "The chart is remote.", reason: "Its chart is remote.", help: "Allow it." };
const checked = (file: string): FileCoverage => ({ file, status: "checked" });
const unrelated = (file: string): FileCoverage => ({ file, status: "unrelated", reason: "Prose.", help: "None." });
const unchecked = (file: string, gap: Partial<Gap> = {}): FileCoverage => ({
  file,
  status: "unchecked",
  ...REMOTE,
  ...gap,
});
const partial = (file: string, lines?: Gap["lines"]): FileCoverage => ({ file, status: "partial", ...REMOTE, lines });
const many = <T>(length: number, make: (index: number) => T): T[] => Array.from({ length }, (_, index) => make(index));
const textOf = (report: Report) => formatText(report, { hasColour: false, width: 100 });

let sample: Report;
const noticeIn = (file: string): Finding => ({ ...sample.findings[0], file, help: REMOTE.help });

beforeAll(async () => {
  sample = await lintIn(createFolder({ "job.yaml": deployment({ name: "{{ x }} {% y %}" }) }));
  expect(sample.findings).toMatchObject([{ rule: "not-checked" }]);
});

function changeWith(coverage: FileCoverage[], findings: Finding[] = []): Report {
  const summary = summarize(findings, coverage, {}, { suppressed: 0, files: 0, objects: 0 }, true);
  return { ...sample, base: "1", coverage, findings, summary, isDecidedByCoverage: summary.verdict === "incomplete" };
}

test.each<[FileCoverage[], string]>([
  [[], "Passed: no findings. No file has changed."],
  [[unrelated("a")], "Passed: no findings. Nothing to check: the changed file is unrelated to a cluster, or excluded."],
  [[checked("a")], "Passed: no findings. 1 of 1 changed file was checked."],
  [[checked("a"), partial("b")], "Incomplete: 1 of 2 changed files were checked in full, and 1 in part. No findings."],
  [
    [checked("a"), unchecked("b"), unrelated("c"), unrelated("d")],
    "Incomplete: 1 of 2 changed files were checked. No findings. 2 other files are unrelated to a cluster, or excluded.",
  ],
])("the result line of change %#", (coverage, line) => {
  expect(resultLineOf(changeWith(coverage))).toBe(line);
});

test("without a base, the verdict counts the files with a gap", () => {
  expect(resultLineOf({ ...changeWith([unchecked("a"), unchecked("b"), partial("c")]), base: undefined })).toBe(
    "Incomplete: 2 files were not checked, and 1 file was checked only in part. No findings.",
  );
});

describe("what was not checked", () => {
  test("is one entry for each cause, and its notices are only in the JSON report", () => {
    const coverage = many(200, (index) => unchecked(`r${index}.yaml`, { reason: `Chart ${index} is remote.` }));
    const report = changeWith(
      coverage,
      coverage.map(({ file }) => noticeIn(file)),
    );
    expect(textOf(report).split("\n")).toEqual([
      "Not checked: r0.yaml",
      "             r1.yaml",
      "             r2.yaml",
      "             and 197 more",
      "  The chart is remote. In the first file: Chart 0 is remote.",
      "  help: Allow it.",
      "",
      "Incomplete: 0 of 200 changed files were checked. No findings.",
      "",
    ]);
    expect(formatMarkdown(report).trim().split("\n").slice(4)).toEqual([
      "| Not checked | Why | What to do |",
      "| --- | --- | --- |",
      "| `r0.yaml`<br>`r1.yaml`<br>`r2.yaml`<br>and 197 more | The chart is remote. In the first file: Chart 0 is remote. | Allow it. |",
    ]);
    const json = JSON.parse(formatJson(report));
    expect(json.findings).toHaveLength(200);
    expect(json.coverage[0]).toEqual({
      file: "r0.yaml",
      status: "unchecked",
      reason: "Chart 0 is remote.",
      help: "Allow it.",
    });
  });

  test("has its lines, and a link unless the file is deleted", () => {
    const report = changeWith([
      partial("job.yaml", [
        [2, 4],
        [9, 9],
      ]),
      unchecked("gone.yaml"),
    ]);
    expect(textOf(report)).toContain("Not checked: job.yaml:2-4,9\n             gone.yaml\n  Its chart is remote.");
    expect(formatMarkdown(report, { filesUrl: "https://github.example.com/files" })).toContain(
      "| [`job.yaml:2-4,9`](https://github.example.com/files/job.yaml#L2-L4)<br>`gone.yaml` |",
    );
  });

  test("does not repeat the reason and the remedy of a warning", () => {
    const warning: Finding = { ...noticeIn("a.yaml"), severity: "warning", message: REMOTE.reason };
    const text = textOf(changeWith([unchecked("a.yaml")], [warning]));
    expect(text).toContain("Not checked: a.yaml\n  The chart is remote.\n  help: As above.");
  });

  test("is cut to a few notices where the coverage does not have it", () => {
    const report = changeWith(
      [],
      many(200, (index) => noticeIn(`t${index}.yaml`)),
    );
    for (const text of [textOf(report), formatMarkdown(report)]) {
      expect(text.match(/t\d+\.yaml/g)).toHaveLength(3);
      expect(text).toContain("197 more notices");
    }
  });

  test("is cut to a number of bytes, the rarest cause first", () => {
    const rare = many(500, (index) => unchecked(`a${index}`, { cause: `Cause ${index}.`, reason: "é".repeat(5000) }));
    const text = formatMarkdown(changeWith([...rare, unchecked("y"), unchecked("z")]), { maxBytes: 65_535 });
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(65_535);
    expect(text).toMatch(/^## ⚠️ ssa-lint · Incomplete: 0 of 502[^]*\d+ more causes[^]*`y`<br>`z`/);
  });

  test("stays text, whatever the file is called and the reason says", () => {
    const reportOf = (text: string) => changeWith([unchecked(text, { reason: text, help: text })]);
    const hostile = reportOf("a | <img src=x> [b](c) @acme\n\n# d\u001b[2J");
    const [html, plain] = [hostile, reportOf("a")].map((report) => renderGfm(formatMarkdown(report)));
    expect(tagsIn(html)).toEqual(tagsIn(plain));
    expect(proseOf(html)).not.toContain("@acme");
    expect(textOf(hostile)).not.toContain("\u001b");
  });

  test("shows no password of a URL", () => {
    const text = "See https://ci:hunter2@charts.example.com/a?token=hunter2";
    const entry = withoutCredentialsIn(unchecked("a", { cause: text, reason: text, help: text }));
    expect(JSON.stringify(entry)).not.toContain("hunter2");
    expect(entry).toMatchObject({ reason: expect.stringContaining("https://charts.example.com/a") });
  });
});
