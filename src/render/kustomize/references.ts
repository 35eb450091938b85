// Lists the fields of a kustomization, or of a built-in plugin's configuration, that refer to a file. Any of them can
// hold a URL.
import { memoize } from "../../collections.js";
import { childrenOf, isMapping, type Path, textAt, type Value } from "../../manifest/value.js";

export type Role = "resource" | "plugin" | "file";

export interface Reference {
  readonly at: Path;
  readonly role: Role;
  readonly target: string;
}

/**
 * The kinds of Kustomize's built-in plugins. No other kind is passed on: a `List`, for example, could hold anything.
 */
const BUILT_IN_PLUGIN =
  /^(?:(?:ConfigMap|Secret|IAMPolicy)Generator|(?:Annotations|Hash|ImageTag|Label|LegacyOrder|Namespace|Patch|PatchJson6902|PatchStrategicMerge|Prefix|PrefixSuffix|Replacement|ReplicaCount|SortOrder|Suffix|ValueAdd)Transformer)$/;

export function isBuiltInPlugin(configuration: Value): boolean {
  return textAt(configuration, "apiVersion") === "builtin" && BUILT_IN_PLUGIN.test(textAt(configuration, "kind") ?? "");
}

/**
 * Removes "<<" keys. Kustomize rewrites a configuration without quotes, which would turn such a key into a YAML merge
 * and add references that were never checked.
 */
export function withoutMergeKeys(value: Value): Value {
  if (!isMapping(value)) return Array.isArray(value) ? value.map(withoutMergeKeys) : value;
  const entries = Object.entries(value).filter(([key]) => key !== "<<");
  return Object.fromEntries(entries.map(([key, child]) => [key, withoutMergeKeys(child)]));
}

/**
 * Whether the build can go on without this reference. That loses objects or a generator's data, but changes no other
 * object.
 */
export function isDispensable({ at, role }: Reference): boolean {
  return role === "resource" ? !/^components$/i.test(String(at[0])) : isGeneratorInput(at);
}

export function isGeneratorInput(at: Path): boolean {
  return at.some((step) => /^(?:files|envs?)$/i.test(String(step)));
}

const GENERATOR_FILES = ["files.*", "envs.*", "env"];

const IN_KUSTOMIZATION = [
  ...patternsOf("resource", ["resources.*", "bases.*", "components.*"]),
  ...patternsOf("plugin", ["generators.*", "transformers.*", "validators.*"]),
  ...patternsOf("file", [
    ...["crds.*", "configurations.*", "openapi.path", "replacements.*.path"],
    ...["patches.*", "patches.*.path", "patchesstrategicmerge.*", "patchesjson6902.*.path"],
    ...["configmapgenerator", "secretgenerator"].flatMap((generator) =>
      GENERATOR_FILES.map((field) => `${generator}.*.${field}`),
    ),
  ]),
];

const IN_PLUGIN = patternsOf("file", ["path", "paths.*", "replacements.*.path", "targetfilepath", ...GENERATOR_FILES]);

interface Pattern {
  readonly role: Role;
  readonly steps: readonly string[];
}

function patternsOf(role: Role, written: readonly string[]): Pattern[] {
  return written.map((text) => ({ role, steps: text.split(".") }));
}

/** This is cached, because the base and the head share most of their kustomizations. */
export const referencesIn = memoize((content: Value): readonly Reference[] => find(content, IN_KUSTOMIZATION));

export function referencesInPlugin(configuration: Value): Reference[] {
  return find(configuration, IN_PLUGIN);
}

/** Kustomize matches keys case-insensitively, as Go's JSON decoder does. */
const stepFor = memoize((key: string | number) =>
  typeof key === "number" ? "*" : key === "*" ? "" : key.normalize("NFKC").toLowerCase(),
);

function find(root: Value, patterns: readonly Pattern[]): Reference[] {
  const found: Reference[] = [];
  const descend = (value: Value, pattern: Pattern, at: Path): void => {
    const step = pattern.steps[at.length];
    if (step !== undefined) {
      for (const [key, child] of childrenOf(value)) if (stepFor(key) === step) descend(child, pattern, [...at, key]);
    } else if (typeof value === "string") {
      // A generator's file may be given as KEY=path.
      found.push({
        at,
        role: pattern.role,
        target: pattern.steps.at(-2) === "files" ? value.replace(/^[^=]*=/, "") : value,
      });
    }
  };
  const firstSteps = childrenOf(root).map(([key]) => stepFor(key));
  for (const pattern of patterns) if (firstSteps.includes(pattern.steps[0] ?? "")) descend(root, pattern, []);
  return found;
}

export function isRemote(target: string): boolean {
  return (
    /^https?:/i.test(target) ||
    (!/\s/.test(target) &&
      /^(?:[a-z][\w+.-]*:\/\/|git::|gh:|[\w.-]+@[\w.-]+[:/]|github\.com[:/])|\?(?:ref|version)=/i.test(target))
  );
}

/** Whether this is a patch or a plugin's configuration, written in place of a path. */
export function isInline(target: string): boolean {
  return !isRemote(target) && /\n|^\s*\{/.test(target);
}

export interface GitAddress {
  readonly url: string;
  readonly ref: string;
  readonly path: string;
}

/**
 * Parses a remote base as Kustomize does: the repository's URL ends at ".git", at "//", or after the owner and the
 * name.
 */
export function gitAddressOf(target: string): GitAddress | undefined {
  const [location = "", query = ""] = target
    .replace(/^git::/i, "")
    .replace(/^(?:github\.com[:/]|gh:)/i, "https://github.com/")
    .split("?");
  const ref = /(?:^|&)(?:ref|version)=([^&]+)/.exec(query)?.[1];
  const [, host = "", rest = ""] = /^(\w+:\/\/[^/]+\/|[^/:]+:)(.*)/.exec(location) ?? [];
  const marked = /^(.*?\.git)(?:\/+(.*))?$/.exec(rest) ?? /^(.*?)\/\/(.*)$/.exec(rest);
  if (/^https?:/i.test(host) && !marked && !ref && (/\.\w+$/.test(rest) || rest.split("/").length < 2))
    return undefined;
  const [, repository = "", path = ""] = marked ?? /^([^/]*\/?[^/]*)\/?(.*)$/.exec(rest) ?? [];
  return { url: host + repository, ref: ref ?? "HEAD", path };
}

/** Whether a kustomization lists nothing that gives objects. */
export function addsNoObjects(declaration: Value): boolean {
  return childrenOf(declaration).every(
    ([key, value]) =>
      !/^(?:resources|bases|generators|\w+Generator)$/i.test(String(key)) || childrenOf(value).length === 0,
  );
}
