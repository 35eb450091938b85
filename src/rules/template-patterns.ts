import { kindOf } from "../kubernetes/kinds.js";
import { parsePattern } from "../manifest/field-pattern.js";
import type { Rule } from "./schema.js";

/**
 * Patterns that find the two halves of a claim in a Helm template: what triggers the controller, and the field that it
 * writes. They help to choose which of a chart's optional features to render.
 */
export interface TemplatePatterns {
  readonly evidence: RegExp;
  readonly field: RegExp;
}

function anyOf(words: readonly string[]): string {
  return words.map((word) => word.replace(/[^\w\s]/g, "\\$&")).join("|");
}

export function templatePatternsOf(rules: readonly Rule[]): TemplatePatterns[] {
  return rules.flatMap(({ claims }) =>
    claims.flatMap(({ mentions, source, field, platform }) => {
      const evidence = mentions ? anyOf(mentions) : source && `kind: *["']?(?:${anyOf(source.kinds.map(kindOf))})\\b`;
      const keys = field.map((text) => parsePattern(text)?.findLast((step) => typeof step === "string") ?? "");
      return evidence && !platform && keys.length > 0
        ? { evidence: new RegExp(evidence, "g"), field: new RegExp(`\\b(?:${anyOf(keys)})"?:`, "g") }
        : [];
    }),
  );
}
