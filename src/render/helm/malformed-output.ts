import { documentsOf } from "../../manifest/document.js";
import { originAt } from "../../manifest/origin.js";
import { SourceFile } from "../../source/file.js";
import type { NotChecked } from "../../units/not-checked.js";
import { flawIn } from "../malformed.js";
import { type Chart, resolveSource } from "./chart.js";

/** Helm prints an object that has no name or kind without complaint, as when the value for its name is unset. */
export function malformedOutputOf(chart: Chart, output: string): NotChecked[] {
  let source = "";
  return documentsOf(SourceFile.fromText("", output)).flatMap((document): NotChecked | [] => {
    source = /^# Source: (.*)/m.exec(document.text)?.[1] ?? source;
    const flaw = flawIn(document);
    if (!flaw) return [];
    const { file } = resolveSource(chart, source);
    return {
      type: "unresolved",
      origin: file ? originAt(file, 0, true) : chart.metadata.trace(["name"]),
      reason: `a template prints an object that ${flaw.reason}`,
      content: document.text,
    };
  });
}
