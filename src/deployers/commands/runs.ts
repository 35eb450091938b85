// Lists what a person or a CI system can start: each job of a workflow, each target of a Makefile and each script.
import { posix } from "node:path";
import { memoizeWeakly } from "../../collections.js";
import { textOf } from "../../render/files.js";
import type { Command } from "../../shell/command.js";
import { CHECKOUT, type Words } from "../../shell/words.js";
import type { SourceFile } from "../../source/file.js";
import { ancestorsOf } from "../../source/folders.js";
import type { PathMatcher } from "../../source/globs.js";
import type { Revision } from "../../source/revision.js";
import { exists } from "../steps/files.js";
import { isTestFile } from "../steps/test-names.js";
import { ACTION, githubRunsOf, WORKFLOW } from "./github.js";
import { GITLAB_FILE, gitlabRunsOf } from "./gitlab.js";
import { pathOf } from "./paths.js";
import { type Run, THROWAWAY_CLUSTER } from "./run.js";
import { MAKEFILE, ScriptReader } from "./script-reader.js";
import { isDeploy } from "./tools.js";

const SCRIPT = /\.(?:sh|bash)$|(?:^|(?:^|\/)(?:bin|scripts?|hack|ci|deploy)\/)[\w-]+$/;

const mayDeploy = memoizeWeakly((file: SourceFile): boolean => {
  const text = textOf(file);
  return (
    /kubectl|helm|kapp|k8s-deploy|\boc\b/i.test(text) && /apply|create|replace|install|upgrade|deploy|helm@/.test(text)
  );
});

const HOLDS_COMMANDS = [WORKFLOW, ACTION, GITLAB_FILE, MAKEFILE, /\.mk$/];

export function mayHoldCommands(path: string): boolean {
  return HOLDS_COMMANDS.some((kind) => kind.test(path));
}

export function runsIn(revision: Revision, reads: PathMatcher): Run[] {
  const files = [...revision.files].filter(
    ([path, file]) => (mayHoldCommands(path) || isScript(path, file)) && reads(path),
  );
  const relevant = relevantAmong(files);
  const paths = (kind: RegExp): string[] => [...relevant].filter((path) => kind.test(path));
  const scripts = files.flatMap(([path, file]) => (relevant.has(path) && isScript(path, file) ? path : []));
  const reader = new ScriptReader(revision, reads, new Set(scripts));
  for (const test of scripts.filter(isTestFile).flatMap((path) => reader.scriptAt(path) ?? [])) reader.outlineOf(test);
  const runs = [
    ...paths(WORKFLOW).flatMap((path) => githubRunsOf(path, reader)),
    ...(paths(GITLAB_FILE).length > 0 ? gitlabRunsOf(reader) : []),
    ...paths(MAKEFILE).flatMap((path) => (isTestFile(path) ? [] : makeRunsOf(path, reader))),
    ...scripts.flatMap((path) => (reader.reached.has(path) || isTestFile(path) ? [] : scriptRunOf(path, reader))),
  ];
  // What something else runs has been read there, with its real arguments.
  return runs.filter(({ entry }) => !reader.reached.has(entry));
}

function isScript(path: string, file: SourceFile): boolean {
  return (
    SCRIPT.test(path) &&
    !MAKEFILE.test(path) &&
    (/\.(?:ba)?sh$/.test(path) || /^#!.*sh\b/.test(textOf(file).slice(0, 80)))
  );
}

/** The files that may deploy, and those that may run one of them. Most repositories have none, and so parse nothing. */
function relevantAmong(files: readonly (readonly [string, SourceFile])[]): Set<string> {
  const relevant = new Set(files.flatMap(([path, file]) => (mayDeploy(file) ? path : [])));
  // A script that only makes a throwaway cluster shows that its caller is a test.
  for (const [path, file] of relevant.size > 0 ? files : [])
    if (THROWAWAY_CLUSTER.test(textOf(file))) relevant.add(path);
  const tried = new Set<string>();
  for (const path of relevant) {
    const name = MAKEFILE.test(path) ? "make" : ACTION.test(path) ? posix.dirname(path) : posix.basename(path);
    if (tried.has(name)) continue;
    tried.add(name);
    const calls = (text: string): boolean =>
      name === "make"
        ? /\bmake\b|\(MAKE\)/.test(text)
        : text.includes(name) || (name.endsWith(".mk") && text.includes("*.mk"));
    for (const [other, file] of files) if (calls(textOf(file))) relevant.add(other);
  }
  return relevant;
}

function makeRunsOf(path: string, reader: ScriptReader): Run[] {
  const folder = posix.join(CHECKOUT, posix.dirname(path));
  const makefile = reader.makefileAt(path, { folder, variables: new Map() });
  return (makefile?.targets ?? []).flatMap((target) => {
    const entry = (reader.entry = `${path}:${target}`);
    if (!makefile || reader.reached.has(entry)) return [];
    return {
      entry,
      name: target,
      commands: reader.readTarget(makefile, path, target, folder),
    };
  });
}

/** Nothing says where a script is started. It is the nearest folder, from its own upwards, in which most of its paths exist. */
function scriptRunOf(path: string, reader: ScriptReader): Run[] {
  const script = reader.scriptAt(path);
  if (!script) return [];
  reader.entry = path;
  const variables = new Map<string, Words>([["0", [posix.join(CHECKOUT, path)]]]);
  // A script that finds the scripts that it calls has more commands, too.
  const countPaths = (commands: readonly Command[]): number =>
    commands.flatMap((command) =>
      command.words.slice(1).filter((word) => {
        const isPath = /^\w/.test(word) ? command.words.length > 2 : /[./]\w/.test(word);
        const named = isPath ? pathOf(word.replace(/^--?[\w-]+=/, ""), command, reader.revision) : "";
        return exists(named.replace(/\/[^/]*[\uFFFD*].*/s, ""), reader.revision);
      }),
    ).length + commands.length;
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
