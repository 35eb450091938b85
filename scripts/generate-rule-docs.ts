// Writes docs/rules.md, or the file given as the argument.
import { writeFileSync } from "node:fs";
import { describeRule } from "../src/report/explain.js";
import { BUILT_IN_RULES } from "../src/rules/built-in.js";
import type { Rule } from "../src/rules/schema.js";

function rowOf({ id, summary, severity, severityOnReset }: Rule): string {
  const onReset = severityOnReset ? `; ${severityOnReset} on a reset` : "";
  return `| [\`${id}\`](#${id}) | ${severity}${onReset} | ${summary.replaceAll("|", "\\|")} |`;
}

const parts = [
  "<!-- Generated from rules/ by `npm run generate:docs`. DO NOT EDIT. -->",
  "# Rules",
  "`ssa-lint --explain RULE` prints a rule's section. The outcome depends on the [applier](appliers.md). You can\n[write your own](writing-rules.md).",
  ["| Rule | Severity | Finding |", "|---|---|---|", ...BUILT_IN_RULES.map(rowOf)].join("\n"),
  ...BUILT_IN_RULES.flatMap((rule) => [`## ${rule.id}`, describeRule(rule)]),
];

writeFileSync(process.argv[2] ?? "docs/rules.md", `${parts.join("\n\n")}\n`);
