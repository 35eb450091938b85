// Lists what a person or a CI system can start: each job of a workflow, each target of a Makefile and each script.
import { posix } from "node:path";
import { memoize } from "../../collections.js";
import { type Command, programOf } from "../../shell/command.js";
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
  isScript,
  MAKEFILE,
  mayDeploy,
  mayDeployInYaml,
  mayHoldCommands,
  relevantAmong,
  WORKFLOW,
} from "./relevant-files.js";
import { realCommandsOf, type Run } from "./run.js";
import { ScriptReader } from "./script-reader.js";
import { isDeploy } from "./tools.js";

/** The programs whose paths say where a script starts: those that move, run other scripts, or read manifests. */
const MAY_LEAD_TO_DEPLOY = /^(?:cd|pushd|source|\.|make|cat|find|ls|sed|sops|yq)$|sh$|kubectl|kustomize|helm/i;

export function runsIn(revision: Revision, reads: PathMatcher): Run[] {
  const files = [...revision.files].filter(
    ([path, file]) => (mayHoldCommands(path) || isScript(path, file)) && reads(path),
  );
  const scripts = files.flatMap(([path, file]) => (isScript(path, file) ? path : []));
  const reader = new ScriptReader(revision, reads, new Set(scripts));
  const makefilesAt = memoize((path: string) =>
    reader.makefilesAt(path, { folder: folderOf(path), variables: new Map() }),
  );
  const names = scripts.flatMap((path) => (isTestFile(path) ? [] : posix.basename(path)));
  const namesScript = (text: string): boolean => names.some((name) => text.includes(name));
  const targetsOf = memoize((path: string) => [
    ...new Set(
      makefilesAt(path).flatMap((makefile) =>
        makefile.targetsLeadingTo((text) => mayDeploy(text) || namesScript(text)),
      ),
    ),
  ]);
  const relevant = relevantAmong(files, targetsOf);
  const paths = (kind: RegExp): string[] => [...relevant].filter((path) => kind.test(path));
  const followed = scripts.filter((path) => relevant.has(path));
  reader.follow(followed);
  // What a test runs counts as reached, and so is not read for its own sake.
  const tests = relevant.size > 0 ? scripts.filter(isTestFile) : [];
  for (const test of tests.flatMap((path) => reader.scriptAt(path) ?? [])) reader.outlineOf(test);

  const makeRunsOf = (path: string): Run[] =>
    targetsOf(path).flatMap((target) => {
      const entry = `${path}:${target}`;
      if (reader.reached.has(entry)) return [];
      reader.entry = entry;
      return makefilesAt(path).map((makefile) => ({
        entry,
        name: target,
        commands: reader.readTarget(makefile, path, target, folderOf(path)),
      }));
    });
  const runs = [
    ...paths(WORKFLOW).flatMap((path) => githubRunsOf(path, reader)),
    ...gitlabRunsOf(reader, (text) => mayDeployInYaml(text) || /\bmake\b/.test(text) || namesScript(text)),
    ...paths(MAKEFILE).flatMap(makeRunsOf),
    ...followed.flatMap((path) => (reader.reached.has(path) ? [] : scriptRunOf(path, reader))),
  ];
  // What something else runs has been read there, with its real arguments.
  return [
    ...runs.filter(({ entry }) => !reader.reached.has(entry)),
    ...[...reader.unread.values()].map((unreadAt) => ({ entry: unreadAt.path, commands: [], unreadAt })),
  ];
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
  const { revision } = reader;
  const readFrom = (folder: string): Command[] =>
    reader.read([script], { folder: posix.join(CHECKOUT, folder), variables });
  const existsFor = (command: Pick<Command, "folder" | "path">) => (word: string) =>
    exists(pathOf(word, command, revision), revision);
  const [own = ".", ...above] = ancestorsOf(path);
  const first = readFrom(own);
  // A script for a throwaway cluster decides nothing, wherever it starts.
  if (first.length > 0 && realCommandsOf({ commands: first }).length === 0) return [{ entry: path, commands: first }];
  // Reading is slow, so another folder is tried only if it has a path that is missing from here.
  const missing = [
    ...new Set(first.flatMap((command) => pathsIn(command).filter((word) => !existsFor(command)(word)))),
  ];
  const others = [...new Set([...above.slice(0, 1), "."])].filter(
    (folder) => folder !== own && missing.some(existsFor({ folder: posix.join(CHECKOUT, folder), path })),
  );
  // A script that finds the scripts that it calls has more commands, too.
  const score = (commands: readonly Command[]): number =>
    commands.length + commands.flatMap((command) => pathsIn(command).filter(existsFor(command))).length;
  const [commands = first] = [first, ...others.map(readFrom)].toSorted((a, b) => score(b) - score(a));
  return [{ entry: path, commands }];
}

/** The words that may be paths. Of one with a variable or a wildcard, the folders before that count. */
function pathsIn(command: Command): string[] {
  if (!isDeploy(command) && !MAY_LEAD_TO_DEPLOY.test(programOf(command))) return [];
  return command.words
    .filter((word, index) => index > 0 || word.includes("/"))
    .flatMap((word) => word.replace(/^--?[\w-]+=/, "").split(","))
    .map((word) => word.replace(/[^/]*[\uFFFD*].*/s, ""))
    .filter((word) => /\w/.test(word) && !/^-|\s/.test(word));
}
