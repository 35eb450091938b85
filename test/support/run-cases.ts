import { describe, expect, test } from "@jest/globals";
import { lazy } from "../../src/collections.js";
import { formatJson } from "../../src/report/json.js";
import { caseFiles, casesIn, layOutCase } from "./cases.js";
import { headlines, lintIn } from "./cli.js";
import { type Project, projectFor } from "./projects.js";

/** Declares a test for each case in test/fixtures/cases/ that belongs to the project. */
export function testCasesOf(project: Project): void {
  describe.each(caseFiles())("%s", (file) => {
    for (const testCase of casesIn(file)) {
      if (projectFor({ ...testCase.base, ...testCase.files, ...testCase.uncommitted }) !== project) continue;
      const repo = lazy(() => layOutCase(testCase));
      test.each(runsOf(testCase))("%s", async (_, request, findings) => {
        const report = JSON.parse(formatJson(await lintIn(repo(), request)));
        expect(headlines(report)).toEqual(findings.map(({ is }) => is));
        expect(report.findings.map(inCaseTerms)).toMatchObject(findings.map(detailsOf));
        expect(report.summary).toMatchObject(testCase.summary);
      });
    }
  });
}

function runsOf({ name, base, options, findings, byApplier }) {
  const request = { base: base && "main", ...options };
  if (!byApplier) return [[name, request, findings]];
  return Object.entries(byApplier).flatMap(([appliers, findings]) =>
    appliers.split(" ").map((applier) => [`${name}: ${applier}`, { ...request, applier }, findings]),
  );
}

/** Words are compared without regard to where a rule file wraps its lines. */
function inCaseTerms({ message, help, related, fix = "none", ...rest }) {
  return {
    ...rest,
    fix,
    message: message.replace(/\s+/g, " "),
    help: help.replace(/\s+/g, " "),
    related: related.map(({ file, line }) => `${file}:${line}`),
  };
}

function detailsOf(finding) {
  const details = Object.entries(finding).filter(([key]) => key !== "is");
  return Object.fromEntries(
    details.map(([key, value]) => [key, key === "message" || key === "help" ? expect.stringContaining(value) : value]),
  );
}
