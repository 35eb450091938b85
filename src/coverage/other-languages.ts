// Recognizes files that describe Kubernetes objects in a language that ssa-lint does not render.
import { posix } from "node:path";
import { groupBy, memoize } from "../collections.js";
import { hasManifestExtension, holdsObjects, textOf } from "../render/files.js";
import type { Tree } from "../run/context.js";
import type { SourceFile } from "../source/file.js";
import type { Gap } from "../units/coverage.js";
import { code } from "../words.js";
import { matcherOfTemplated } from "../source/templated-path.js";

interface Language {
  readonly name: string;
  readonly paths: RegExp;
  /** What a file must hold to count. The same languages also describe dashboards, cloud resources and much else. */
  readonly describesObjects: (text: string, hasBase: boolean) => boolean;
  /** The files of one folder are evaluated together, with no import between them. */
  readonly joinsFolder?: boolean;
  /** Matches an import that names a folder, and captures its path below the module's name. */
  readonly packageImport?: RegExp;
  /** What prints the objects. */
  readonly renderer: string;
}

function hasObject(text: string): boolean {
  return /\bapiVersion["']?\s*[:=]/.test(text) && /\bkind["']?\s*[:=]/.test(text);
}

const STARTS_AS_LIST = /^(?:[ \t]*(?:#.*|---.*)?\r?\n)*- /;

const LANGUAGES: readonly Language[] = [
  {
    name: "Jsonnet",
    paths: /\.(?:jsonnet|libsonnet)$/,
    describesObjects: (text) =>
      hasObject(text) || /\bimport\s*["'][^"']*(?:\bk8s|ksonnet|\bkube|\bk\.libsonnet|tanka)/.test(text),
    renderer: "`jsonnet` or `tk show`",
  },
  {
    name: "CUE",
    paths: /^(?!(?:.*\/)?cue\.mod\/).*\.cue$/,
    describesObjects: (text) => hasObject(text) || /"(?:[\w.]+\/x\/)?k8s\.io\/api\//.test(text),
    joinsFolder: true,
    packageImport: /^(?:import |\t)(?:\w+ )?"[\w.-]+\/([\w./-]+)(?:[:@]\w+)?"\r?$/gm,
    renderer: "`cue export`",
  },
  {
    name: "ytt",
    paths: /\.(?:ya?ml|star)$/,
    describesObjects: (text) =>
      text.includes("#@") &&
      /^#@ ?(?:def|for|if)\b|^[ \t]*#@ ?(?:load\(|(?:overlay|data)\/)/m.test(text) &&
      hasObject(text),
    joinsFolder: true,
    renderer: "`ytt`",
  },
  {
    name: "KCL",
    paths: /\.k$/,
    describesObjects: (text) => hasObject(text) || /^import k8s\./m.test(text),
    renderer: "`kcl run`",
  },
  { name: "Pkl", paths: /\.pkl$/, describesObjects: (text) => /["@/]k8s[/@]/.test(text), renderer: "`pkl eval`" },
  { name: "Dhall", paths: /\.dhall$/, describesObjects: hasObject, renderer: "`dhall-to-yaml`" },
  { name: "Nix", paths: /\.nix$/, describesObjects: hasObject, renderer: "the program that evaluates it" },
  {
    name: "Ansible",
    paths: /\.ya?ml$/,
    describesObjects: (text) =>
      STARTS_AS_LIST.test(text) &&
      /^[ -]+(?:(?:kubernetes\.core|community\.kubernetes)\.)?(?:k8s|helm): *$/m.test(text) &&
      /^ +(?:(?:resource_)?definition|chart_ref):/m.test(text) &&
      /^- (?:name|hosts):/m.test(text),
    renderer: "the program that fills it in",
  },
  {
    name: "Fleet's settings",
    paths: /(?:^|\/)fleet\.ya?ml$/,
    describesObjects: (text) => /^ +(?:chart|values|valuesFiles):/m.test(text) && /^ *helm:/m.test(text),
    renderer: "`helm template` with the same values",
  },
  {
    name: "Terraform",
    paths: /\.tf$/,
    // Releases and manifests are rendered. If a changed file that they name was not, an expression could not be followed.
    describesObjects: (text, hasBase) =>
      /^resource\s+"kubernetes_(?!manifest")/m.test(text) ||
      (hasBase && /^resource\s+"(?:kube\w+_manifest|helm_release)"/m.test(text)),
    renderer: "a program that prints them as manifests",
  },
  {
    name: "a template language",
    // A template of a README may show a manifest as an example.
    paths: /(?<!\.md)\.(?:j2|jinja2?|tmpl|tpl|tftpl|gotmpl|template|erb|envsubst|in)$/,
    describesObjects: (text) => /^(?:- )?apiVersion: /m.test(text) && /^(?:[- ] )?kind: /m.test(text),
    renderer: "the program that fills it in",
  },
];

/** Anything that can be a file's path. A star stands for a part that a template fills in. */
const PATH = /(?<![\w@./*-])[\w@./*-]*[\w*]\.[a-z]\w*\b/g;
const TEMPLATE_ACTION = /\{\{[^{}\n]*\}\}/g;

/** Data, and templates of data. */
const INPUT = /\.(?:ya?ml|json|gotmpl|tftpl|tmpl|tpl)$/;

/** Maps each file to the gap that it has as a source in another language, or as a file that such a source reads. */
export function otherLanguagesIn(tree: Tree): (path: string) => Gap | undefined {
  const gapsIn = memoize((language: Language) => gapsOf(language, tree));
  return (path) => {
    // Most changed files are prose or program code, which none of these languages reads.
    const languages = INPUT.test(path) ? LANGUAGES : LANGUAGES.filter(({ paths }) => paths.test(path));
    return languages.map((language) => gapsIn(language).get(path)).find(Boolean);
  };
}

function gapsOf(language: Language, { revision, reads, workspace }: Tree): Map<string, Gap> {
  const { name, paths, describesObjects, joinsFolder, packageImport, renderer } = language;
  const sources = [...revision.files].filter(([path]) => paths.test(path) && reads(path));
  const describing = sources
    .filter(([, file]) => describesObjects(textOf(file), workspace.change !== undefined))
    .map(([path]) => path);
  const gaps = new Map<string, Gap>();
  if (describing.length === 0) return gaps;
  const add = (path: string, reason: string): void => {
    const help = `Pipe the output of ${renderer} to \`ssa-lint -\`, and add the sources to \`exclude\` in \`.ssa-lint.yaml\`.`;
    if (!gaps.has(path)) gaps.set(path, { cause: `The objects are written in ${name}.`, reason, help });
  };
  for (const path of describing)
    add(path, `It describes Kubernetes objects in ${name}, which ssa-lint does not render.`);

  const byName = groupBy(
    sources.map(([path]) => path),
    (path) => posix.basename(path),
  );
  const importsOf = memoize((path: string): string[] => {
    const file = revision.files.get(path);
    const text = file && paths.test(path) ? textOf(file).replace(TEMPLATE_ACTION, "*") : "";
    return [...new Set(text.match(PATH))].flatMap((written) => {
      const relative = posix.join(posix.dirname(path), written);
      // Without a folder of its own, such a path could be any file.
      if (written.includes("*"))
        return /^[./]*\w[^*]*\//.test(written) ? [...revision.files.keys()].filter(matcherOfTemplated(relative)) : [];
      if (revision.files.has(relative)) return relative;
      // An import can also be found through a library path, which is not known here.
      return (
        written.includes("/") || /sonnet$/.test(written) ? (byName.get(posix.basename(written)) ?? []) : []
      ).filter((candidate) => `/${candidate}`.endsWith(`/${written}`));
    });
  });
  // A program's entry point often has no object of its own, and only imports them.
  for (const [path, file] of sources) {
    const packages = packageImport ? Array.from(textOf(file).matchAll(packageImport), ([, folder = ""]) => folder) : [];
    const imported =
      importsOf(path).find((each) => describing.includes(each)) ??
      describing.find((each) =>
        packages.some((folder) => posix.basename(folder) === posix.basename(posix.dirname(each))),
      );
    if (imported) add(path, `It uses ${code(imported)}, which describes Kubernetes objects in ${name}.`);
  }
  const byFolder = groupBy(joinsFolder ? sources : [], ([path]) => posix.dirname(path));
  for (const source of gaps.keys()) {
    const beside = (byFolder.get(posix.dirname(source)) ?? []).filter(
      ([path, file]) =>
        (!/\.ya?ml$/.test(path) || textOf(file).includes("#@")) &&
        (describing.includes(source) || !differsOnlyInTags(file, workspace.change?.base.files.get(path))),
    );
    // A plain manifest is checked by itself, whatever else reads it.
    const inputs = importsOf(source).filter(
      (path) => !(hasManifestExtension(path) && holdsObjects(revision.files.get(path))),
    );
    for (const path of [...inputs, ...beside.map(([path]) => path)])
      add(path, `It is an input of ${code(source)}, which describes Kubernetes objects in ${name}.`);
  }
  return gaps;
}

/** A release bumps the tag in each set of defaults. Beside an entry point, that alone is too little to call a gap. */
function differsOnlyInTags(file: SourceFile, before: SourceFile | undefined): boolean {
  const withoutTags = (each: SourceFile): string => textOf(each).replace(/\b(tag|digest): +"[^"\n]*"/g, "$1");
  return before !== undefined && before !== file && withoutTags(file) === withoutTags(before);
}
