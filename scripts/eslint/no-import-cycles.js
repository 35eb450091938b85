// An ESLint rule: within each folder, the files and subfolders must not import each other in a circle. Type imports count.
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import ts from "typescript";

const resolve = (file, specifier) => path.resolve(path.dirname(file), specifier).replace(/\.js$/, ".ts");

/** An import as an edge between the two entries of the deepest folder that holds both files. */
function edgeOf(from, to) {
  const [left, right] = [from.split(path.sep), to.split(path.sep)];
  const depth = left.findIndex((name, index) => name !== right[index]) + 1;
  return [left, right].map((names) => names.slice(0, depth).join(path.sep));
}

/** For each entry, the entries that it imports from, with the number of imports. */
function graphOf(root) {
  const graph = new Map();
  for (const name of readdirSync(root, { recursive: true }).filter((entry) => entry.endsWith(".ts"))) {
    const file = path.join(root, name);
    for (const { fileName } of ts.preProcessFile(readFileSync(file, "utf8")).importedFiles) {
      if (!fileName.startsWith(".")) continue;
      const [from, to] = edgeOf(file, resolve(file, fileName));
      const counts = graph.get(from) ?? new Map();
      graph.set(from, counts.set(to, (counts.get(to) ?? 0) + 1));
    }
  }
  return graph;
}

/** The shortest chain from one entry to another in which each step has at least `least` imports. */
function chainBetween(graph, from, to, least) {
  const chains = new Map([[from, [from]]]);
  for (const [entry, chain] of chains) {
    for (const [next, count] of graph.get(entry) ?? [])
      if (count >= least && !chains.has(next)) chains.set(next, [...chain, next]);
  }
  return chains.get(to);
}

/** `root` is the absolute path of the folder to check. It is read once, when the first file is linted. */
export function noImportCycles(root) {
  let graph;
  return {
    meta: { type: "problem", schema: [] },
    create(context) {
      graph ??= graphOf(root);
      function checkImport({ source }) {
        if (typeof source?.value !== "string" || !source.value.startsWith(".")) return;
        const [from, to] = edgeOf(context.filename, resolve(context.filename, source.value));
        // Only the step of a circle that has the fewest imports is reported, as it is the easiest to remove.
        const names = chainBetween(graph, to, from, graph.get(from)?.get(to) ?? 1)?.map((entry) =>
          path.basename(entry),
        );
        if (names)
          context.report({
            node: source,
            message: `This import closes a circle: ${[names.at(-1), ...names].join(" → ")}.`,
          });
      }
      return { "ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration": checkImport };
    },
  };
}
