// Reads a chart's `.helmignore`.
import type { SourceFile } from "../../source/file.js";
import { matcherOf, type PathMatcher } from "../../source/globs.js";
import { textOf } from "../files.js";

/** Matches the paths inside the chart that Helm leaves out. With a negated rule, no path is taken to be left out. */
export function ignoreRulesOf(file: SourceFile | undefined): PathMatcher {
  const rules = (file ? textOf(file) : "")
    .split("\n")
    .map((line) => line.trim().replace(/\/$/, ""))
    .filter((rule) => rule !== "" && !rule.startsWith("#"));
  if (rules.length === 0 || rules.some((rule) => rule.startsWith("!"))) return () => false;
  // A rule without a slash matches a name at any depth.
  const globs = rules.map((rule) => (rule.includes("/") ? rule.replace(/^\//, "") : `**/${rule}`));
  return matcherOf(globs.flatMap((glob) => [glob, `${glob}/**`]));
}
