// Lists what a person or a CI system can start: each job of a workflow, each target of a Makefile and each script.
import { posix } from "node:path";
import { memoize } from "../../collections.js";
import type { Command } from "../../shell/command.js";
import { CHECKOUT, type Words } from "../../shell/words.js";
import { ancestorsOf } from "../../source/folders.js";
import type { PathMatcher } from "../../source/globs.js";
import type { Revision } from "../../source/revision.js";
import { exists } from "../steps/files.js";
import { isTestFile } from "../steps/test-names.js";
import { githubRunsOf } from "./github.js";
import { gitlabRunsOf } from "./gitlab.js";
import { pathOf } from "./paths.js";
import {
  GITLAB_FILE,
  isScript,
  MAKEFILE,
  mayDeploy,
  mayHoldCommands,
  relevantAmong,
  WORKFLOW,
} from "./relevant-files.js";
import type { Run } from "./run.js";
import { ScriptReader } from "./script-reader.js";
import { isDeploy } from "./tools.js";

export function runsIn(revision: Revision, reads: PathMatcher): Run[] {
  const files = [...revision.files].filter(
    ([path, file]) => (mayHoldCommands(path) || isScript(path, file)) && reads(path),
  );
  const scripts = files.flatMap(([path, file]) => (isScript(path, file) ? path : []));
  const reader = new ScriptReader(revision, reads, new Set(scripts));
  const makefileAt = memoize((path: string) =>
    reader.makefileAt(path, { folder: folderOf(path), variables: new Map() }),
  );
  const names = scripts.flatMap((path) => (isTestFile(path) ? [] : posix.basename(path)));
  const targetsOf = memoize(
    (path: string) =>
      makefileAt(path)?.targetsLeadingTo((text) => mayDeploy(text) || names.some((name) => text.includes(name))) ?? [],
  );
  const relevant = relevantAmong(files, targetsOf);
  if (relevant.size === 0) return [];
  const paths = (kind: RegExp): string[] => [...relevant].filter((path) => kind.test(path));
  const followed = scripts.filter((path) => relevant.has(path));
  reader.follow(followed);
  for (const test of scripts.filter(isTestFile).flatMap((path) => reader.scriptAt(path) ?? [])) reader.outlineOf(test);

  const makeRunsOf = (path: string): Run[] =>
    targetsOf(path).flatMap((target) => {
      const [makefile, entry] = [makefileAt(path), `${path}:${target}`];
      if (!makefile || reader.reached.has(entry)) return [];
      reader.entry = entry;
      return { entry, name: target, commands: reader.readTarget(makefile, path, target, folderOf(path)) };
    });
  const runs = [
    ...paths(WORKFLOW).flatMap((path) => githubRunsOf(path, reader)),
    ...(paths(GITLAB_FILE).length > 0 ? gitlabRunsOf(reader) : []),
    ...paths(MAKEFILE).flatMap(makeRunsOf),
    ...followed.flatMap((path) => (reader.reached.has(path) ? [] : scriptRunOf(path, reader))),
  ];
  // What something else runs has been read there, with its real arguments.
  return runs.filter(({ entry }) => !reader.reached.has(entry));
}

function folderOf(path: string): string {
  return posix.join(CHECKOUT, posix.dirname(path));
}

/** Nothing says where a script is started. It is the nearest folder, from its own upwards, in which most of its paths exist. */
function scriptRunOf(path: string, reader: ScriptReader): Run[] {
  const script = reader.scriptAt(path);
  if (!script) return [];
  reader.entry = path;
  const variables = new Map<string, Words>([["0", [posix.join(CHECKOUT, path)]]]);
  // A script that finds the scripts that it calls has more commands, too.
  const countPaths = (commands: readonly Command[]): number =>
    commands.length +
    commands.flatMap((command) =>
      command.words.slice(1).filter((word) => {
        // Of a path with a variable or a wildcard, the folders before that count.
        const start = word.replace(/^--?[\w-]+=/, "").replace(/[^/]*[\uFFFD*].*/s, "");
        return /\w/.test(start) && exists(pathOf(start, command, reader.revision), reader.revision);
      }),
    ).length;
  const [own = ".", ...above] = ancestorsOf(path);
  const readFrom = (folder: string): Command[] =>
    reader.read([script], { folder: posix.join(CHECKOUT, folder), variables });
  const first = readFrom(own);
  // A script that deploys nothing, and calls nothing by a relative path, reads the same from anywhere.
  const others = first.some((command) => isDeploy(command) || command.words.some((word) => /^[\w.].*\.sh$/.test(word)))
    ? [...above.slice(0, 1), "."]
    : [];
  const readings = [first, ...[...new Set(others)].filter((folder) => folder !== own).map(readFrom)];
  const [commands = first] = readings.toSorted((a, b) => countPaths(b) - countPaths(a));
  return [{ entry: path, commands }];
}
