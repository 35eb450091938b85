// Tells which files of the repository go into a chart's render. Helm loads every file in the chart's folder, but most
// of them, such as the README, change nothing unless a template asks for them through `.Files`.
import { posix } from "node:path";
import { memoizeWeakly } from "../../collections.js";
import { isOutside } from "../../source/folders.js";
import { matcherOf, type PathMatcher } from "../../source/globs.js";
import type { Revision } from "../../source/revision.js";
import { textOf } from "../files.js";
import { type Chart, chartsOf, withSubcharts } from "./chart.js";
import { type Action, actionsIn, type Template, templatesOf } from "./templates.js";

const READ_BY_HELM =
  /^(?:(?:Chart|requirements)\.(?:yaml|lock)|values\.yaml|values\.schema\.json|\.helmignore|templates\/.*|crds\/.*\.(?:ya?ml|json)|charts\/[^/]*\.tgz)$/;
const PROSE = /(?:^|\/)(?:LICENSE|OWNERS|NOTICE)$|\.md(?:\.gotmpl)?$/;
/** A use of `.Files`, with its method and the string or `printf` format that names the file. */
const FILES_CALL = /\.Files\b(?:\.(Get|GetBytes|Lines|Glob)\b\s*(?:(\(\s*printf?\s+)?["`]([^"`]*)["`])?)?/g;

/** Whether rendering the chart in `chartFolder` reads this path. For a deleted file, ask the base revision. */
export function readsFile(revision: Revision, chartFolder: string, path: string): boolean {
  const top = chartsOf(revision)(chartFolder);
  return (
    top !== undefined &&
    placesOf(top, path).some(({ name }) => READ_BY_HELM.test(name) || actionsReading(top, name).length > 0)
  );
}

/** The chart and the subcharts that hold a path, with its name in each. A link gives a file a second name. */
export function placesOf(top: Chart, path: string): { chart: Chart; prefix: readonly string[]; name: string }[] {
  return withSubcharts(top).flatMap(({ chart, prefix }) => {
    const direct = posix.relative(chart.folder, path);
    const linked = [...chart.files].flatMap(([name, file]) => (file.path === path ? name : []));
    const isOwn = !isOutside(direct) && !/^charts\/[^/]+\//.test(direct);
    return [...new Set([...(isOwn ? [direct] : []), ...linked])].map((name) => ({ chart, prefix, name }));
  });
}

export interface FileReader {
  readonly template: Template;
  readonly action: Action;
  readonly reads: PathMatcher;
}

/** The actions that may read a file through `.Files`. `name` is the file's path inside its chart. */
export function actionsReading(top: Chart, name: string): FileReader[] {
  return /^(?:templates\/|values\.yaml$|Chart\.yaml$)/.test(name)
    ? []
    : fileReadersIn(top).filter(({ reads }) => reads(name));
}

const fileReadersIn = memoizeWeakly((top: Chart): FileReader[] => {
  const templates = templatesOf(top);
  const valuesFiles = withSubcharts(top).flatMap(({ chart }) =>
    [...chart.files].flatMap(([name, file]) => (/^(?:ci\/|values).*\.ya?ml$/.test(name) ? file : [])),
  );
  const texts = [...valuesFiles, ...templates.map(({ file }) => file)];
  // A name that is computed comes from a `Glob`, which is an action of its own, or is written in the chart somewhere.
  const isMentioned: PathMatcher = (name) => !PROSE.test(name) && texts.some((file) => textOf(file).includes(name));
  return templates
    .filter(({ file }) => file.text.includes(".Files"))
    .flatMap((template) =>
      actionsIn(template.file).flatMap((action) =>
        Array.from(action.text.matchAll(FILES_CALL), ([, method, print, written]) => {
          if (written !== undefined) return { template, action, reads: matcherFor(written, print !== undefined) };
          const takesAll = method === "Glob" || (!method && action.text.startsWith("range"));
          return { template, action, reads: takesAll ? (name: string) => !PROSE.test(name) : isMentioned };
        }),
      ),
    );
});

/** Matches the files that a name, a glob or the format of a `printf` can stand for. */
function matcherFor(written: string, isFormat: boolean): PathMatcher {
  // In Helm's globs `**` crosses folders wherever it stands, as in `files/**.yaml`.
  const [start = "", ...rest] = written.split(isFormat ? /%\w|\*+|$/ : /\*\*/);
  if (!isFormat && rest.length === 0) return matcherOf([written]);
  const end = rest.at(-1)?.replace(/^.*[*?\]}/]/, "") ?? "";
  const literalStart = start.replace(/[*?[{].*/, "");
  return (name) => name.startsWith(literalStart) && name.endsWith(end) && (end !== "" || !PROSE.test(name));
}
