// One line can serve many objects, under different appliers. Its help has to hold for each of them.
import { groupBy } from "../collections.js";
import { pauseWordsOf } from "../deployers/pausing.js";
import { targetOf } from "../rules/bindings.js";
import { hasKnownNamespace, isChartOnItsOwn } from "../units/destination.js";
import { type Manifest, titleOf } from "../units/unit.js";
import { code, codeBlock, count, listOf } from "../words.js";

export interface Advice {
  readonly help: string;
  readonly manifest?: Manifest;
}

type Group = readonly [Advice, ...Advice[]];

/** Commands are printed for this many objects. Any more are named, up to MAX_NAMED. */
const MAX_SPELLED_OUT = 10;
const MAX_NAMED = 40;

const BLOCK = /^```(\w*)\n([^]*?)\n```$/gm;

const SEVERAL =
  "This line serves deployments that need different steps. Change it only when every one of them is ready for that.";
const UNKNOWN_RELEASE =
  "Your release's name and namespace are not known here, so check the object's name and add `-n` to each command. " +
  "To have them filled in, set `releaseName` and `namespace` under `charts` in the configuration.";

/** Advice that differs only in its code and its deployers' names is said once, with those of each object. */
export function mergedHelp(all: readonly Advice[]): string {
  const groups = [...groupBy(all, wordingOf).values()];
  const shown = groups.slice(0, MAX_SPELLED_OUT);
  const sections = shown.map((group) => `${groups.length > 1 ? headingOf(group) : ""}${merged(group)}`);
  const rest = describeRest(groups.slice(MAX_SPELLED_OUT).flat(), "Other steps are needed for");
  return [groups.length > 1 && SEVERAL, ...sections, rest, all.some(guessesRelease) && UNKNOWN_RELEASE]
    .filter(Boolean)
    .join("\n\n");
}

/** The help without its code, and without the names of the deployers to pause. */
function wordingOf(advice: Advice): string {
  const phrases = Object.entries(pauseWordsIn(advice));
  return phrases.reduce((help, [name, words]) => help.replaceAll(words, name), advice.help.replace(BLOCK, "```$1"));
}

function pauseWordsIn({ manifest }: Advice): Readonly<Record<string, string>> {
  return manifest ? pauseWordsOf(manifest) : {};
}

function byHelp(group: Group): Group[] {
  return [...groupBy(group, ({ help }) => help).values()];
}

function merged(group: Group): string {
  const variants = byHelp(group);
  const spelledOut = variants.slice(0, MAX_SPELLED_OUT).map(([first]) => first);
  const rest = describeRest(variants.slice(MAX_SPELLED_OUT).flat(), "The same goes for");
  const blocksOfEach = spelledOut.map(({ help }) => Array.from(help.matchAll(BLOCK), (match) => match[2] ?? ""));
  const help = Object.entries(pauseWordsIn(group[0])).reduce((text, [name, words]) => {
    const ofEach = new Set(spelledOut.flatMap((advice) => pauseWordsIn(advice)[name] ?? []));
    return text.replaceAll(words, () => listOf([...ofEach], MAX_SPELLED_OUT));
  }, group[0].help);
  // The objects past the limit are named right after the commands, because they need those before any later step.
  const languages = Array.from(help.matchAll(BLOCK), (match) => match[1]);
  const restAfter = languages.indexOf("sh");
  let position = -1;
  const withAllCode = help.replace(BLOCK, (_, language: string) => {
    position += 1;
    const texts = [...new Set(blocksOfEach.map((blocks) => blocks[position] ?? ""))];
    // Commands can follow each other in one block. Two YAML snippets would repeat their keys there.
    const blocks = (language === "sh" ? [texts.join("\n")] : texts).map((text) => codeBlock(language, text));
    return [...blocks, ...(rest && position === restAfter ? [rest] : [])].join("\n");
  });
  return rest && restAfter < 0 ? `${withAllCode}\n\n${rest}` : withAllCode;
}

function manifestsOf(advice: readonly Advice[]): Manifest[] {
  return advice.flatMap(({ manifest }) => manifest ?? []);
}

function nameOf(manifest: Manifest): string {
  return `${titleOf(manifest)}${hasKnownNamespace(manifest) ? ` in ${code(manifest.namespace)}` : ""}`;
}

function headingOf(group: Group): string {
  const names = manifestsOf(group).map((manifest) => {
    const { applySettings, unit } = manifest;
    const source = applySettings.declaredBy?.title ?? unit.label;
    return `${nameOf(manifest)} (${[source, `applier ${code(applySettings.applier)}`].filter(Boolean).join(", ")})`;
  });
  return names.length > 0 ? `For ${listOf([...new Set(names)], MAX_SPELLED_OUT)}:\n\n` : "";
}

function describeRest(leftOut: readonly Advice[], opening: string): string | undefined {
  const manifests = manifestsOf(leftOut);
  const names = [...new Set(manifests.map(nameOf))];
  if (names.length === 0) return undefined;
  const sentence = `${opening} ${count(names.length, "more object")}: ${listOf(names, MAX_NAMED)}.`;
  const commands = [...groupBy(manifests.map(targetOf), ({ type }) => type)].map(([type, targets]) => {
    const [{ name }] = targets;
    const selector = targets.every((target) => target.name === name) ? ` --field-selector metadata.name=${name}` : "";
    return `kubectl get ${type} --all-namespaces${selector}`;
  });
  return `${sentence} To list them in each cluster:\n${codeBlock("sh", commands.join("\n"))}`;
}

function guessesRelease({ help, manifest }: Advice): boolean {
  if (!manifest?.namespace || !isChartOnItsOwn(manifest) || hasKnownNamespace(manifest)) return false;
  return help.includes(targetOf(manifest).resource);
}
