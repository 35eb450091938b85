// The last resort for a changed file that no deployer has read: does any script seem to pass it to Helm or kubectl? This
// only looks at the text, so it also covers a Jenkinsfile, and the commands that deployers/commands/ cannot follow.
import { posix } from "node:path";
import { textOf } from "../render/files.js";
import type { Tree } from "../run/context.js";
import { matcherOfTemplated } from "../source/templated-path.js";

export interface ScriptUse {
  readonly script: string;
  readonly program: "helm" | "kubectl";
}

const SCRIPT =
  /^\.github\/workflows\/|\.(?:sh|bash|mk)$|(?:^|\/)(?:Makefile|Jenkinsfile|[Jj]ustfile|Taskfile\.ya?ml|\.gitlab-ci\.yml)$/;

/** From the program's name to the end of the command. */
const COMMANDS = [
  ["helm", /\bhelm\b[^\n|;&]*/gi, /\s(?:install|upgrade)\s/],
  ["kubectl", /\b(?:kubectl|oc)\b[^\n|;&]*/gi, /\s(?:apply|create|replace)\s/],
] as const;

const FILE_ARGUMENT = /(?<=\s(?:-f|--values|--filename)[\s=]\s{0,80}["']?)[\w@./*-]+/g;
const VARIABLE = /\$?\{\{[^{}\n]*\}\}|\$\{[^{}\n]*\}|\$\([^()\n]*\)|\$\w+/g;

export function scriptUsesIn({ revision, reads }: Tree): (path: string) => ScriptUse | undefined {
  const uses = [...revision.files]
    .filter(([path]) => SCRIPT.test(path) && reads(path))
    .flatMap(([script, file]) => {
      const text = textOf(file)
        .replace(/^[ \t]*#.*/gm, "")
        .replace(/\\\r?\n/g, " ")
        .replace(VARIABLE, (variable) => (/^\W+(?:helm|kubectl)\W*$/i.test(variable) ? variable : "*"));
      return COMMANDS.flatMap(([program, command, verb]) => {
        const files = (text.match(command) ?? [])
          .filter((line) => verb.test(line))
          .flatMap((line) => line.match(FILE_ARGUMENT) ?? []);
        return files
          .flatMap((written) => patternsOf(written, script))
          .map((pattern) => ({ script, program, matches: matcherOfTemplated(pattern) }));
      });
    });
  return (path) => uses.find(({ matches }) => matches(path));
}

/** A script may run in its own folder or at the root, and a variable at the start of a path usually names one of them. */
function patternsOf(written: string, script: string): string[] {
  const path = written.replace(/^\*\//, "");
  // A path that is nothing but variables could be any file.
  const isSpecific = /\w/.test(path.replace(/\.\w+$/, ""));
  return isSpecific ? [posix.join(".", path), posix.join(posix.dirname(script), path)] : [];
}
