// The output of `--list-rules` and `--explain`.
import type { Example, Rule } from "../rules/schema.js";
import { codeBlock } from "../words.js";
import { plainLines } from "./prose.js";

export function formatRuleList(rules: readonly Rule[]): string {
  const width = Math.max(...rules.map(({ id }) => id.length));
  return rules.map(({ id, severity, summary }) => `${id.padEnd(width)}  ${severity.padEnd(7)}  ${summary}\n`).join("");
}

/** The rule's description, one wrong and one right example, and the links to its evidence. */
export function describeRule({ description, examples, evidence }: Rule): string {
  return [
    description?.trim(),
    ...examples.wrong.slice(0, 1).map((example) => describeExample("Wrong", example)),
    ...examples.right.slice(0, 1).map((example) => describeExample("Right", example)),
    evidence.length > 0 && `Evidence: ${evidence.join(" and ")}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function describeExample(label: string, { about, applier, before, manifests }: Example): string {
  const heading = `${label}${applier ? `, under \`${applier}\`` : ""}${about ? `: ${about}` : ":"}`;
  if (!before) return `${heading}\n\n${codeBlock("yaml", manifests)}`;
  return `${heading}\n\n${codeBlock("yaml", `# Before the change\n${before}`)}\n\n${codeBlock("yaml", `# After the change\n${manifests}`)}`;
}

export function formatExplanation(rule: Rule, width: number): string {
  const body = describeRule(rule)
    .split(/\n\n(?=Wrong|Right|Evidence)/)
    .map((part) => plainLines(part, width).join("\n"));
  return `${[`${rule.id} (${rule.severity}): ${rule.summary}`, ...body].join("\n\n")}\n`;
}
