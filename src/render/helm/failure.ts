// Interprets Helm's error messages.
import { type Origin, originAt } from "../../manifest/origin.js";
import type { ProgramError } from "../../units/not-checked.js";
import { isReadable } from "../files.js";
import { type Chart, resolveSource } from "./chart.js";

/**
 * Shortens Helm's error, which names every template in the chain of includes, to the last template and the cause. The
 * result may quote values, so it must pass through `redactStrictly` before it is shown.
 */
export function reasonOf({ output }: ProgramError): string {
  return output
    .replace(/^[^]*?^Error: /m, "")
    .replace(/\s*Use --debug flag.*/, "")
    .replace(/\s+/g, " ")
    .replace(/^.*error calling (?:include|tpl): (?=.*\/templates\/)/, "")
    .replace(/^template: | executing "[^"]*"(?= at )/g, "");
}

/** The first template that the message names, such as `web/charts/cache/templates/a.yaml`. */
export function sourceOfFailure(reason: string): { source: string; line?: string } {
  const [, source = "", line] = /([\w.-]+\/(?:charts\/[^\s:]+\/)?templates\/[^\s:()]+)(?::(\d+))?/.exec(reason) ?? [];
  return { source, line };
}

export function placeOfFailure(chart: Chart, reason: string): Origin | undefined {
  const { source, line } = sourceOfFailure(reason);
  const { file } = resolveSource(chart, source);
  if (!file || !isReadable(file)) return undefined;
  // A helper's line may hold a value for any template that includes it.
  const mayHoldSecret = /\bSecret\b|\{\{-?\s*define\b/.test(file.text);
  return originAt(file, file.offsetOfLine(Number(line ?? 1)), mayHoldSecret);
}

/** Whether the chart failed on purpose to demand a value, with `required`, `fail` or its values schema. */
export function isDeliberate(reason: string): boolean {
  return /execution error at |error calling (?:required|fail)\b/.test(reason) || isRefusedBySchema(reason);
}

export function isRefusedBySchema(reason: string): boolean {
  return reason.includes("don't meet the specifications");
}

export function lacksTemplate(reason: string): boolean {
  return /no template "|template "[^"]*" not defined/.test(reason);
}

export function failsWithAnyValues(reason: string): boolean {
  return lacksTemplate(reason) || /parse error at |nil pointer/.test(reason);
}

export function lacksValue(reason: string): boolean {
  return /nil pointer|of untyped nil|invalid value; expected|wrong type for value/.test(reason);
}
