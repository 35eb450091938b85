// Finds the map keys that a chart prints twice. Parsing keeps only the last one, so this reads the printed text.
import { memoizeWeakly } from "../collections.js";
import { formatPath } from "../kubernetes/field-path.js";
import { hasRepeatedKey } from "../manifest/parse.js";
import { SyntaxTree } from "../manifest/syntax-tree.js";
import { type Mapping, type Path, valueAt } from "../manifest/value.js";
import { fieldOf } from "../units/unit.js";
import { code } from "../words.js";
import { type ObjectCheck, problemAt } from "./problem.js";
import { shownField } from "./secret-field.js";

/** Equal documents share one parsed value, so each is searched once, however often its chart is rendered. */
const found = memoizeWeakly<Mapping, { paths?: Path[] }>(() => ({}));

export const checkRepeatedKeys: ObjectCheck = (manifest, { rules }) => {
  const { unit, text, body } = manifest;
  // Helm puts this comment above each document that it prints.
  if (unit.type === "plain" || !text.includes("# Source: ")) return [];
  const paths = (found(body).paths ??= hasRepeatedKey(text) ? new SyntaxTree(text).repeatedKeys() : []);
  return paths.flatMap((path) => {
    // Nobody here can correct another project's chart.
    if (valueAt(body, path) === undefined || manifest.trace(path).isThirdParty) return [];
    const field = shownField(manifest, path, formatPath(fieldOf(manifest, path)));
    return problemAt(rules.get("repeated-map-key"), manifest, path, { field, bindings: { field: code(field) } });
  });
};
