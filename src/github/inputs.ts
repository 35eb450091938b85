import { CONFIG_SOURCES } from "../config/config.js";
import { APPLIER_NAMES } from "../kubernetes/appliers.js";
import type { LintRequest } from "../lint.js";
import { GATES } from "../report/summary.js";
import { optionalOneOf } from "../words.js";

/** An input's value; `undefined` when it is empty. */
export type ReadInput = (name: string) => string | undefined;

/** Entries are separated by line breaks or commas. A comma inside braces belongs to its glob. */
export function listInput(text: string | undefined): string[] {
  return (text?.split(/\n|,(?![^{]*\})/) ?? []).map((entry) => entry.trim()).filter(Boolean);
}

export function lintInputs(input: ReadInput): Omit<LintRequest, "cwd" | "env"> {
  const paths = listInput(input("paths"));
  return {
    paths: paths.length > 0 ? paths : ["."],
    exclude: listInput(input("exclude")),
    applier: optionalOneOf("applier", input("applier"), APPLIER_NAMES),
    fieldManager: input("field-manager"),
    failOn: optionalOneOf("fail-on level", input("fail-on"), GATES),
    config: input("config"),
    configFrom: optionalOneOf("config-from value", input("config-from"), CONFIG_SOURCES),
  };
}
