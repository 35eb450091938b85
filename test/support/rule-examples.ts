import type { LintRequest } from "../../src/lint.js";
import { BUILT_IN_RULES } from "../../src/rules/built-in.js";
import type { Example, Rule } from "../../src/rules/schema.js";
import { createChange, createRepo, type Repo } from "./repo.js";

export interface RuleExample {
  title: string;
  rule: Rule;
  example: Example;
}

/**
 * An expression that cannot be evaluated is filled with "?", and only a URL has one otherwise. `${file}` is a shell
 * variable that one message quotes.
 */
export const UNFILLED = /\$\{(?!file\})|\?(?!\w+=)|\bundefined\b|\[object /;

/** Every rule's examples of one sort, as rows for `test.each`. */
export function ruleExamples(sort: "wrong" | "right"): RuleExample[] {
  return BUILT_IN_RULES.flatMap((rule) =>
    rule.examples[sort].map((example, index) => ({ title: `${rule.id}, ${sort} example ${index + 1}`, rule, example })),
  );
}

/** The example as a repository, with `before` on `main`, and the request that lints it. */
export function layOutExample(example: Example): { repo: Repo; path: string; request: Partial<LintRequest> } {
  const { path = "manifests.yaml", before, manifests, applier, platform, snapshot } = example;
  const start = { ...example.with, ...(snapshot && { "live.yaml": snapshot }), [path]: before ?? manifests };
  const request: Partial<LintRequest> = { applier, platform, snapshot: snapshot && "live.yaml" };
  return before === undefined
    ? { repo: createRepo(start), path, request }
    : { repo: createChange(start, { [path]: manifests }), path, request: { ...request, base: "main" } };
}
