// Finds the files that may lead to a deploy, from their text alone. Parsing every script of a large repository would take
// longer than the rest of a run.
import { posix } from "node:path";
import { memoizeWeakly } from "../../collections.js";
import { textOf } from "../../render/files.js";
import type { SourceFile } from "../../source/file.js";
import { isTestFile } from "../steps/test-names.js";
import { ACTIONS } from "./github-actions.js";

export const WORKFLOW = /^\.github\/workflows\/[^/]+\.ya?ml$/;
const ACTION = /\/action\.ya?ml$/;
export const MAKEFILE = /(?:^|\/)(?:GNUm|[Mm])akefile$/;

const HOLDS_COMMANDS = [WORKFLOW, ACTION, MAKEFILE, /\.mk$/];

const SCRIPT = /\.(?:sh|bash)$|(?:^|(?:^|\/)(?:bin|scripts?|hack|ci|deploy)\/)[\w-]+$/;

export function mayHoldCommands(path: string): boolean {
  return HOLDS_COMMANDS.some((kind) => kind.test(path));
}

export function isScript(path: string, file: SourceFile): boolean {
  if (!SCRIPT.test(path) || MAKEFILE.test(path)) return false;
  return /\.(?:ba)?sh$/.test(path) || /^#!.*sh\b/.test(textOf(file).slice(0, 80));
}

/** The program may be a variable, so a verb with a flag for files is enough. */
const DEPLOYS = [
  /\b(?:apply|create|replace|deploy)\b(?:.|\\\r?\n){0,300}?[\s"](?:-[fk]|--file|--kustomize)/i,
  // `go install` and the like only fetch Helm.
  /helm(?:.|\\\r?\n){0,300}?(?<![\w/.-]|\b(?:go|plugin|brew|apt-get|pip) )(?:install|upgrade)\b/i,
  /helmfile(?:.|\\\r?\n){0,300}?\b(?:apply|sync)\b/i,
  // The verb starts an array of arguments.
  /\(\s*"?(?:upgrade|install|apply)\b/i,
];

export function mayDeploy(text: string): boolean {
  return DEPLOYS.some((pattern) => pattern.test(text));
}

/** YAML can spread a command over lines with no backslash. */
export function mayDeployInYaml(text: string): boolean {
  return mayDeploy(text.replace(/\r?\n[ \t]*(?=--?\w|install|upgrade)/g, " "));
}

const deploysItself = memoizeWeakly((file: SourceFile): boolean => {
  const text = textOf(file);
  if (!/kubectl|helm|kapp|k8s-deploy|\boc\b/i.test(text)) return false;
  const used = Array.from(text.matchAll(/\buses: *["']?([\w.:/-]+)/g), ([, name = ""]) => name.toLowerCase());
  const usesAction = ACTIONS.some(({ uses, deploys }) => deploys && used.some((name) => uses.test(name)));
  return usesAction || (/\.ya?ml$/.test(file.path) ? mayDeployInYaml(text) : mayDeploy(text));
});

/** The files that may deploy, and those that name one of them. `targetsOf` lists the targets of a Makefile that may. */
export function relevantAmong(
  files: readonly (readonly [string, SourceFile])[],
  targetsOf: (makefile: string) => readonly string[],
): Set<string> {
  const candidates = files.filter(([path]) => path.startsWith(".git") || !isTestFile(path));
  const relevant = new Set(candidates.flatMap(([path, file]) => (deploysItself(file) ? path : [])));
  const tried = new Set<string>();
  for (const path of relevant) {
    const isMakefile = MAKEFILE.test(path);
    const own = ACTION.test(path) ? posix.dirname(path) : posix.basename(path);
    const names = isMakefile
      ? targetsOf(path).map((target) => target.replace(/%.*/, ""))
      : [own, ...(own.endsWith(".mk") ? ["*.mk"] : [])];
    const fresh = names.filter((name) => !tried.has(name));
    for (const name of fresh) tried.add(name);
    for (const [other, file] of fresh.length > 0 ? candidates : []) {
      const text = isMakefile ? (textOf(file).match(/(?:\bmake|\(MAKE\)) .*/g) ?? []).join() : textOf(file);
      if (fresh.some((name) => text.includes(name))) relevant.add(other);
    }
  }
  return relevant;
}
