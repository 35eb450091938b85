// Says why a file was not checked, in the words of the finding that reports the same thing.
import { reportNotChecked } from "../check/not-checked.js";
import { placeOf } from "../manifest/origin.js";
import type { RuleSet } from "../rules/rule-set.js";
import { rangesOf } from "../source/changed-lines.js";
import type { Gap } from "../units/coverage.js";
import type { NotChecked } from "../units/not-checked.js";
import { code } from "../words.js";

const CAUSES: Record<NotChecked["type"], string> = {
  syntax: "A manifest does not parse.",
  template: "The file is a template.",
  malformed: "An object lacks its API version, kind or name.",
  unreadable: "The file cannot be read.",
  tooManyFindings: "The file has more faults than the limit.",
  unlisted: "No kustomization lists the file.",
  failed: "A chart or a kustomization does not render.",
  defaults: "A chart does not render with its default values.",
  otherVersion: "A version of a chart's dependency is not at hand.",
  upgrade: "A chart's next upgrade does not render without a cluster.",
  tool: "Helm or Kustomize is not installed.",
  remote: "A kustomization uses a remote base or file.",
  remoteChart: "The chart is in a remote repository.",
  plugin: "A kustomization uses a plugin.",
  elsewhere: "What is deployed, or its values, cannot be read from this repository.",
  command: "A part of a deploy command is known only when it runs.",
  unresolved: "A part of what is deployed could not be worked out.",
};

/** The messages of these types make sense for another file only together with their own place. */
const SPEAKS_OF_ITS_LINE: ReadonlySet<NotChecked["type"]> = new Set(["syntax", "template", "unreadable", "failed"]);

export function gapOf(entry: NotChecked, path: string, rules: RuleSet): Gap {
  const [{ message, help } = { message: "", help: "" }] = reportNotChecked([entry], undefined, rules);
  const { file, isUnreadable } = entry.origin;
  const place = (): string => (isUnreadable ? file.path : placeOf(entry.origin));
  return {
    cause: CAUSES[entry.type],
    reason:
      file.path === path || !(SPEAKS_OF_ITS_LINE.has(entry.type) || entry.lines)
        ? message
        : `${code(place())}: ${message}`,
    help,
    ...(entry.lines && file.path === path && { lines: rangesOf(entry.lines) }),
  };
}
