// The plan in a summary. Deletions are in view, and the rest is folded.
import { groupBy } from "../collections.js";
import { code } from "../words.js";
import type { Report } from "./finding.js";
import { folded, inline, tableRow } from "./markdown-text.js";
import {
  describeUnlisted,
  hasSeveralClusters,
  type PlannedObject,
  placesOf,
  planLineOf,
  type StepGroup,
  stepGroupsOf,
} from "./plan-groups.js";

const MAX_ROWS = 100;
const OPEN_ROWS = 10;
const OBJECTS_IN_ROW = 12;
const NAMED_PLACES = 2;

/** Ever shorter versions of the plan. The last has no table, and is empty for an empty plan. */
export function* planVersionsOf(report: Report): Generator<string> {
  const groups = stepGroupsOf(report);
  const line = planLineOf(report);
  for (let rows = Math.min(groups.length, MAX_ROWS); rows > 0; rows = Math.floor(rows * 0.7))
    yield compose(line, groups, rows);
  yield groups.length > 0 ? compose(line, groups, 0) : "";
}

function compose(line: string, groups: readonly StepGroup[], rows: number): string {
  const listed = groups.slice(0, rows);
  const open = listed.filter(({ action }) => action === "delete").slice(0, OPEN_ROWS);
  const rest = listed.slice(open.length);
  const namesClusters = hasSeveralClusters(groups);
  const unlisted = describeUnlisted(groups, new Set(listed.flatMap(({ objects }) => objects.slice(0, OBJECTS_IN_ROW))));
  const note = unlisted ? [`The log and the JSON report have ${unlisted}.`] : [];
  const inFold = [table(rest, namesClusters), ...note].join("\n\n");
  if (open.length === 0 && rest.length > 0) return folded(`<b>${line}</b>`, inFold);

  const title = describeUnlisted(groups.slice(open.length), new Set());
  return [
    `**${line}**`,
    ...(open.length > 0 ? [table(open, namesClusters)] : []),
    ...(title && rest.length > 0 ? [folded(title, inFold)] : note),
  ].join("\n\n");
}

function table(groups: readonly StepGroup[], namesClusters: boolean): string {
  const columns = groups.some(({ reason }) => reason) ? 4 : 3;
  const rows = groups.map((group) => [
    group.action,
    objectsCell(group.objects),
    inline(placesOf(group, namesClusters, NAMED_PLACES)),
    inline(group.reason?.replace(/\s+/g, " ") ?? ""),
  ]);
  return [["Step", "Objects", "In", "Why"], ["---", "---", "---", "---"], ...rows]
    .map((cells) => tableRow(cells.slice(0, columns)))
    .join("\n");
}

/** One line for each kind. */
function objectsCell(objects: readonly PlannedObject[]): string {
  const lines = [...groupBy(objects.slice(0, OBJECTS_IN_ROW), ({ kind }) => kind)].map(([kind, ofKind]) =>
    inline(`${/^\w{1,100}$/.test(kind) ? kind : code(kind)} ${ofKind.map(({ name }) => code(name)).join(", ")}`),
  );
  const more = objects.length - OBJECTS_IN_ROW;
  return [...lines, ...(more > 0 ? [`and ${more} more`] : [])].join("<br>");
}
