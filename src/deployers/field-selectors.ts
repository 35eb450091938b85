// Matches a field against the JSON pointers and jq paths of deployers' ignore rules. A path covers all the fields below
// it.
import { isSameValue, type Path, type Value, valueAt } from "../manifest/value.js";

export function pointerOf(path: Path): string {
  return path.map((step) => `/${String(step).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}

export function pointerCovers(pointer: Value, path: Path): boolean {
  return typeof pointer === "string" && `${pointerOf(path)}/`.startsWith(`${pointer}/`);
}

const JQ_STEP = /^(?:\.?\[\s*(?:"([^"]*)"|(\d*))\s*\]|\."([^"]*)"|\.(\w+))\??/;
const JQ_SELECT = /^select\(\s*((?:\.\w+)+)\s*(==|!=)\s*("[^"]*"|\w+)\s*\)/;

/**
 * Understands paths, `[]` and `select(.key == value)`. Any other syntax counts as a match, so it never causes a false
 * error.
 */
export function jqCovers(expression: string, root: Value, path: Path): boolean {
  return expression.split(/,(?![^(]*\))(?![^[]*\])/).some((alternative) => {
    let depth = 0;
    for (let rest = alternative; (rest = rest.replace(/^[\s|]+/, "")) !== "";) {
      const step = JQ_STEP.exec(rest);
      const select = JQ_SELECT.exec(rest);
      if (step) {
        const name = step[1] ?? step[2] ?? step[3] ?? step[4];
        if (depth >= path.length || (name !== "" && name !== String(path[depth]))) return false;
        depth++;
      } else if (select) {
        const [, keys = "", operator, literal = ""] = select;
        const value = valueAt(root, [...path.slice(0, depth), ...keys.split(".").slice(1)]);
        if ((isSameValue(value, literal.slice(1, -1)) || JSON.stringify(value) === literal) !== (operator === "=="))
          return false;
      } else return true;
      rest = rest.slice((step ?? select)?.[0].length);
    }
    return depth > 0;
  });
}
