// Lists the resources of a repository's Terraform modules, each with the values that its variables have.
import { posix } from "node:path";
import { groupBy, memoize } from "../../collections.js";
import { isReadable } from "../../render/files.js";
import { scalarAt } from "../../render/helm/release.js";
import type { Tree } from "../../run/context.js";
import { CHECKOUT, UNKNOWN } from "../../shell/words.js";
import { folderOf, isWithin } from "../../source/folders.js";
import { pathsMatching } from "../steps/files.js";
import { isTestFile } from "../steps/test-names.js";
import { evaluate, pathOf, type Scope } from "./expressions.js";
import type { Block, Body, Parse } from "./hcl.js";
import { collectionOf, entriesOf, memberOf, type Result, resultAt } from "./result.js";

export interface Resource {
  readonly block: Block;
  readonly scope: Scope;
  /** The root module, its variables file and the modules on the way here. */
  readonly environment: string;
}

/** A module can call itself, and `for_each` multiplies. */
const MAX = { depth: 8, steps: 1_000_000 };

const LOADED_UNASKED = /(?:^|\/)terraform\.tfvars$|\.auto\.tfvars$/;

/** `folders` are the modules that have a resource of interest. Only they and their callers are parsed. */
export function resourcesIn(folders: ReadonlySet<string>, { revision, reads }: Tree, parse: Parse): Resource[] {
  const files = [...revision.files].filter(
    ([path, file]) => /\.tf(?:vars)?$/.test(path) && reads(path) && isReadable(file),
  );
  const modules = groupBy(
    files.filter(([path]) => path.endsWith(".tf")),
    ([path]) => posix.dirname(path),
  );
  const blocksOf = memoize((folder: string) => (modules.get(folder) ?? []).flatMap(([, file]) => parse(file).blocks));
  const calledBy = memoize((folder: string) =>
    (modules.get(folder) ?? []).flatMap(([, { text }]) =>
      Array.from(text.matchAll(/^[ \t]*source\s*=\s*"(\.[^"\n]*)"/gm), ([, source = ""]) =>
        folderOf(posix.join(folder, source)),
      ),
    ),
  );
  const wanted = new Set(folders);
  for (const folder of wanted)
    for (const other of modules.keys()) if (calledBy(other).includes(folder)) wanted.add(other);
  const read = new Set<string>();
  const budget = { steps: MAX.steps, depth: 0 };

  function resourcesOf(
    folder: string,
    root: string,
    given: (name: string) => Result | undefined,
    names: readonly string[],
  ): Resource[] {
    if (!wanted.has(folder) || names.length > MAX.depth || budget.steps < 0) return [];
    const blocks = blocksOf(folder);
    const scope: Scope = {
      root,
      revision,
      parse,
      budget,
      read,
      resolve: (names) => resolved(names, blocks, folder, given, scope),
    };
    return blocks.flatMap((block): Resource[] => {
      const [type, name = ""] = block.names;
      if (type === "resource") return [{ block, scope, environment: names.join(" ") }];
      const source = type === "module" ? scalarAt(attributeOf(block, "source", scope)?.value) : undefined;
      if (!source?.startsWith(".")) return [];
      return instancesOf(block, scope).flatMap(([key, own]) =>
        resourcesOf(folderOf(posix.join(folder, source)), root, (input) => attributeOf(block, input, own), [
          ...names,
          `${name}${key}`,
        ]),
      );
    });
  }

  // An example that calls a module does not keep it from being read with its defaults too.
  const roots = [...wanted].filter(
    (folder) => ![...wanted].some((other) => !isTestFile(`${other}/`) && calledBy(other).includes(folder)),
  );
  return roots.flatMap((root) => {
    const variablesFiles = files.filter(
      ([path]) =>
        path.endsWith(".tfvars") &&
        isWithin(path, root) &&
        (posix.dirname(path) === root || !modules.has(posix.dirname(path))),
    );
    const always = variablesFiles.filter(([path]) => posix.dirname(path) === root && LOADED_UNASKED.test(path));
    const choices = variablesFiles.filter((each) => !always.includes(each)).map((each) => [each]);
    return (choices.length > 0 ? choices : [[]]).flatMap((choice) => {
      const bodies = [...always, ...choice].map(([, file]) => parse(file));
      const constants: Scope = { root, revision, parse, budget, read, resolve: () => undefined };
      const given = (name: string): Result | undefined =>
        bodies.map((body) => attributeOf(body, name, constants)).findLast(Boolean);
      return resourcesOf(root, root, given, [root, ...choice.map(([path]) => path)]);
    });
  });
}

export function attributeOf(body: Body | undefined, name: string, scope: Scope): Result | undefined {
  const syntax = body?.attributes.get(name);
  return syntax && evaluate(syntax, scope);
}

function resolved(
  [type, name = "", label]: readonly string[],
  blocks: readonly Block[],
  folder: string,
  given: (name: string) => Result | undefined,
  scope: Scope,
): Result | undefined {
  const find = (...names: (string | undefined)[]): Block | undefined =>
    blocks.find((block) => block.names.join() === names.join());
  if (type === "var") return given(name) ?? attributeOf(find("variable", name), "default", scope);
  if (type === "local")
    return attributeOf(
      blocks.find(({ names, attributes }) => names[0] === "locals" && attributes.has(name)),
      name,
      scope,
    );
  const [first] = blocks;
  if (type === "path" && first)
    return resultAt(first.syntax, posix.join(CHECKOUT, name === "module" ? folder : scope.root));
  // The kubectl provider's data sources only split files into documents.
  const data = type === "data" && name.startsWith("kubectl_") ? find(type, name, label) : undefined;
  attributeOf(data, "content", scope);
  const pattern = scalarAt(attributeOf(data, "pattern", scope)?.value);
  for (const path of pattern ? pathsMatching(pathOf(pattern, scope), scope.revision) : []) scope.read.add(path);
  return undefined;
}

/** One scope for each key of a block's `for_each`, and none if its `count` is 0. `iterator` is what a key goes by. */
export function instancesOf(block: Block, scope: Scope, iterator = "each"): [key: string, scope: Scope][] {
  if (attributeOf(block, "count", scope)?.value === 0) return [];
  const all = attributeOf(block, "for_each", scope);
  if (!all || typeof all.value !== "object") return [["", scope]];
  return entriesOf(all).map(([index, value]) => {
    const key = typeof index === "number" && iterator === "each" ? (scalarAt(value.value) ?? UNKNOWN) : index;
    const each = collectionOf(
      block.syntax,
      [
        ["key", { ...value, value: key }],
        ["value", value],
      ],
      false,
    );
    const resolve: Scope["resolve"] = ([first, ...rest]) =>
      first === iterator ? rest.reduce(memberOf, each) : scope.resolve([first ?? "", ...rest]);
    return [`[${key}]`, { ...scope, resolve }];
  });
}
