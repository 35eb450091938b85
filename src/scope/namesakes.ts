// Two deployers that apply one object to one cluster overwrite each other. This finds where the other may come from.
import { groupBy } from "../collections.js";
import { textAt } from "../manifest/value.js";
import { textOf } from "../render/files.js";
import { graphOf } from "../render/kustomize/graph.js";
import type { Tree } from "../run/context.js";
import type { Revision } from "../source/revision.js";
import type { Manifest } from "../units/unit.js";
import { filesWithNames, type ObjectName } from "./affected-files.js";

/** The files from which another unit may render one of these objects. */
export function filesThatMayDeclare(objects: readonly Manifest[], tree: Tree): string[] {
  if (objects.length === 0) return [];
  const names = [...groupBy(objects, ({ kind, name }) => `${kind}/${name}`).values()].map(([first]) => first);
  return [
    ...filesWithNames([...names, ...namesBeforeRenaming(names, tree)], tree),
    ...templatesWith(names, tree),
    // The index of written objects lacks vendored and excluded files.
    ...objects.flatMap(({ file }) => (tree.reads(file) ? [] : file)),
  ];
}

/** The files in which a template or a variable may give an object of the same kind one of these objects' names. */
export function filesThatMayMakeName(objects: readonly Manifest[], { revision }: Tree): string[] {
  if (objects.length === 0) return [];
  const byKind = groupBy(objects, ({ kind }) => kind);
  const mayMakeOne = ({ kind, start, end }: TemplatedName): boolean =>
    byKind.get(kind)?.some(({ name }) => name.startsWith(start) && name.endsWith(end)) ?? false;
  return revision
    .once(templatedNamesIn)
    .filter(mayMakeOne)
    .map(({ path }) => path);
}

/** `start` and `end` are the parts of the name that are written out. */
interface TemplatedName {
  readonly path: string;
  readonly kind: string;
  readonly start: string;
  readonly end: string;
}

const TEMPLATED_NAME =
  /^metadata:(?:(?:.*\n(?=[ {])){1,40}? {2,4}| \{)name: *["']?([\w.:-]*)(?:\{\{.*\}\}|\$\{.*?\}(?![\w.:-]*\$))([\w.:-]*)/m;

function templatedNamesIn({ files }: Revision): TemplatedName[] {
  return [...files].flatMap(([path, file]) => {
    const text = /\.(?:ya?ml|tpl)$/.test(path) ? textOf(file) : "";
    // Outside a chart, braces belong to something that is not rendered here, such as an alert's text.
    if (!text.includes(/(?:^|\/)templates\//.test(path) ? "{{" : "${")) return [];
    return text.split(/^---/m).flatMap((document) => {
      const kind = /^kind: *["']?(\w+)/m.exec(document)?.[1];
      const [name, start = "", end = ""] = TEMPLATED_NAME.exec(document.replaceAll("\r", "")) ?? [];
      return kind && name ? { path, kind, start, end } : [];
    });
  });
}

/** What the objects are called in their files, if an overlay of the repository gave them a prefix or a suffix. */
function namesBeforeRenaming(names: readonly ObjectName[], { revision }: Tree): ObjectName[] {
  const kustomizations = graphOf(revision).kustomizations();
  const [prefixes = [], suffixes = []] = ["namePrefix", "nameSuffix"].map((key) => [
    ...new Set(["", ...kustomizations.flatMap(({ declaration }) => textAt(declaration.value, key) ?? [])]),
  ]);
  return names.flatMap(({ kind, name }) =>
    prefixes
      .filter((prefix) => name.startsWith(prefix))
      .flatMap((prefix) =>
        suffixes
          .filter((suffix) => name.endsWith(suffix))
          .map((suffix) => ({ kind, name: name.slice(prefix.length, name.length - suffix.length) })),
      ),
  );
}

/** A template seldom parses as YAML, so its text is searched for a kind together with a name. */
function templatesWith(names: readonly ObjectName[], { revision }: Tree): string[] {
  const wanted = new Set(names.map(({ kind, name }) => `${kind}/${name}`));
  const valuesOf = (pattern: RegExp, text: string): string[] =>
    Array.from(text.matchAll(pattern), ([, value = ""]) => value);
  const declaresOne = (text: string): boolean => {
    const own = valuesOf(/^(?: {2,4}|metadata: \{)name: *["']?([\w.:-]+)/gm, text);
    return valuesOf(/^kind: *["']?(\w+)/gm, text).some((kind) => own.some((name) => wanted.has(`${kind}/${name}`)));
  };
  return [...revision.files].flatMap(([path, file]) =>
    /(?:^|\/)templates\/.*\.(?:ya?ml|tpl)$/.test(path) && declaresOne(textOf(file)) ? path : [],
  );
}
