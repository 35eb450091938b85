// The plan in the terminal and in the Action's log.
import { printable } from "../words.js";
import type { Report } from "./finding.js";
import {
  describeUnlisted,
  hasSeveralClusters,
  type PlannedObject,
  placesOf,
  planLineOf,
  stepGroupsOf,
} from "./plan-groups.js";
import { plainLines } from "./prose.js";
import type { Palette, TextOptions } from "./text-options.js";

const SHORT = { objects: 10, objectsInGroup: 5, places: 2 };
const WHOLE = { objects: Infinity, objectsInGroup: Infinity, places: Infinity };

const COLOURS = {
  delete: "red",
  replace: "yellow",
  move: "yellow",
  orphan: "yellow",
  create: "green",
  update: "cyan",
} as const;

export function linesOfPlan(report: Report, palette: Palette, { width, showsWholePlan }: TextOptions): string[] {
  const groups = stepGroupsOf(report);
  if (groups.length === 0) return [];
  const most = showsWholePlan ? WHOLE : SHORT;
  const namesClusters = hasSeveralClusters(groups);
  const shown = new Set<PlannedObject>();
  const lines = [palette.bold(planLineOf(report))];
  for (const group of groups) {
    const { action, objects, reason } = group;
    const listed = objects.slice(0, Math.min(most.objectsInGroup, most.objects - shown.size));
    if (listed.length === 0) break;
    const heading = `${action} in ${placesOf(group, namesClusters, most.places)}${reason ? `. ${reason}` : ":"}`;
    for (const [index, line] of plainLines(heading, width - 2).entries())
      lines.push(`  ${index === 0 ? printable(line).replace(action, palette[COLOURS[action]]) : printable(line)}`);
    for (const object of listed) {
      shown.add(object);
      lines.push(`    ${printable(`${object.kind} ${object.name}`)}`);
    }
    if (listed.length < objects.length) lines.push(`    and ${objects.length - listed.length} more`);
  }
  const unlisted = describeUnlisted(groups, shown);
  return unlisted ? [...lines, `  --show-plan lists ${unlisted}.`] : lines;
}
