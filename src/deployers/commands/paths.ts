// Finds the files of the repository that a command's words name.
import { posix } from "node:path";
import { groupBy } from "../../collections.js";
import { hasManifestExtension } from "../../render/files.js";
import { graphOf, isComponent } from "../../render/kustomize/graph.js";
import { type Command, resolvePath } from "../../shell/command.js";
import { CHECKOUT, isKnown, splitAtUnknowns, UNKNOWN, withUnknowns } from "../../shell/words.js";
import { ancestorsOf, isWithin } from "../../source/folders.js";
import type { Revision } from "../../source/revision.js";
import { pathsMatching } from "../steps/files.js";

/** A command that fits more paths than this is too vague to say anything about them. */
const MAX_VARIANTS = 100;

/**
 * The path below the repository's root, which need not exist. One that leads elsewhere stays absolute. A variable at its
 * start mostly holds the root or the script's folder, and is taken for the nearest folder in which the rest exists.
 */
export function pathOf(
  word: string,
  { folder, path: script }: Pick<Command, "folder" | "path">,
  revision: Revision,
): string {
  const absolute = resolvePath(folder, word);
  if (isWithin(absolute, CHECKOUT)) return posix.relative(CHECKOUT, absolute) || ".";
  const rest = absolute.startsWith(UNKNOWN) ? word.slice(word.indexOf("/") + 1) : "";
  if (!isSpecific(rest)) return absolute;
  const candidates = ancestorsOf(script).map((each) => posix.join(each, rest).replace(/\/$/, ""));
  return (
    candidates.find(
      (each) =>
        pathsMatching(
          withUnknowns(each, () => "*"),
          revision,
        ).length > 0,
    ) ?? absolute
  );
}

/** A path that is nothing but variables, wildcards and an extension could be any file. */
function isSpecific(path: string): boolean {
  return /\w/.test(withUnknowns(path, () => "").replace(/\.\w+$/, ""));
}

/**
 * A command such as `helm upgrade -f values-$ENV.yaml` is meant for every file that fits. This gives the command once for
 * each, with the variable filled in everywhere.
 */
export function variantsOf(command: Command, revision: Revision): Command[] {
  const pending = [command];
  const variants: Command[] = [];
  for (const next of pending) {
    const bindings = firstBindings(next, revision);
    if (bindings.length === 0) variants.push(next);
    pending.push(...bindings.map((values) => withValues(next, values)));
    if (pending.length > MAX_VARIANTS) return [command];
  }
  return variants;
}

type Binding = ReadonlyMap<string, string>;

function firstBindings(command: Command, revision: Revision): Binding[] {
  for (const word of [...command.words.slice(1), "."]) {
    const path = isKnown(word + command.folder) ? "" : pathOf(word.replace(/^--?[\w-]+=/, ""), command, revision);
    const bindings = isKnown(path) || !isSpecific(path) ? [] : bindingsOf(path, command, revision);
    if (bindings.length > 0) return bindings;
  }
  return command.input.map((each) => firstBindings(each, revision)).find(({ length }) => length > 0) ?? [];
}

function bindingsOf(path: string, { ruledOut }: Command, revision: Revision): Binding[] {
  const parts = splitAtUnknowns(path);
  const names = parts.filter((_, index) => index % 2 === 1);
  const escaped = (text: string): string => text.replace(/[^\w*]/g, "\\$&").replaceAll("*", "[^/]*");
  const pattern = new RegExp(`^${parts.map((part, index) => (index % 2 === 1 ? "([^/]+)" : escaped(part))).join("")}$`);
  const matches = pathsMatching(
    withUnknowns(path, () => "*"),
    revision,
  ).filter((match) => hasManifestExtension(match) || revision.hasFolder(match));
  const bindings = withoutBases(matches, revision).flatMap((match): Binding[] => {
    const values = pattern.exec(match)?.slice(1) ?? [];
    const binding = new Map(values.map((value, index) => [names[index] ?? "", value]));
    const fits = values.length > 0 && values.every((value, index) => binding.get(names[index] ?? "") === value);
    return fits && ![...binding].some(([name, value]) => ruledOut.includes(`${name}=${value}`)) ? [binding] : [];
  });
  return [...groupBy(bindings, (binding) => [...binding.values()].join("/")).values()].map(([first]) => first);
}

/** `k8s/$ENV` does not mean `k8s/base`, if another of the folders builds on that. */
function withoutBases(paths: readonly string[], revision: Revision): readonly string[] {
  if (!paths.some((path) => revision.hasFolder(path))) return paths;
  const graph = graphOf(revision);
  const kustomizations = paths.flatMap((path) => graph.kustomizationAt(path) ?? []);
  const bases = kustomizations.flatMap((root) =>
    graph.closureOf(root).filter((each) => each !== root || isComponent(each)),
  );
  return paths.filter((path) => !bases.some(({ folder }) => folder === path));
}

function withValues(command: Command, values: Binding): Command {
  const fill = (text: string): string => withUnknowns(text, (name) => values.get(name));
  const input = command.input.map((each) => withValues(each, values));
  return { ...command, words: command.words.map(fill), folder: fill(command.folder), input };
}
