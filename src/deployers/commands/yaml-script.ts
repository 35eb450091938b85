import type { TracedValue } from "../../manifest/traced-value.js";
import { scalarAt } from "../../render/helm/release.js";
import type { Script } from "../../shell/command.js";

/** A script that is a string in a YAML file. Only a `|` block keeps its lines. */
export function scriptOf({ value, trace }: TracedValue, text = scalarAt(value) ?? ""): Script {
  const { file, start, end } = trace([]);
  const isBlock = /^[^\n|]*\|[-+\d]*[ \t]*(?:#.*)?\r?\n/.test(file.text.slice(start, end));
  return { text, path: file.path, line: file.positionAt(start).line + Number(isBlock), isFolded: !isBlock };
}
