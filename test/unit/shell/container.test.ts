import { expect, test } from "@jest/globals";
import { commandsRunBy } from "../../../src/shell/container.js";
import { UNKNOWN } from "../../../src/shell/words.js";

const read = (script, surroundings?) =>
  commandsRunBy(["sh", "-c", script], surroundings).map((words) => words.join("|").replaceAll(UNKNOWN, "?"));

test.each([
  ['a \'b c\' "d\\"e" \\\n f # g', ['a|b c|d"e|f']],
  ['x=1; export y="$x 2"; a $y "${y}" $z', ["export", "a|1|2|1 2|?"]],
  ["x=1 a; b $x", ["a", "b|?"]],
  ["x=$(a); b $x", ["a", "b|?"]],
  ["x=1; read x; a $x", ["read|x", "a|?"]],
  ["for x in 1 2; do a $x; done", ["a|1", "a|2"]],
  ["if a; then b | c; fi && d", ["a", "b", "c", "d"]],
  ["timeout 5 env X=1 bash -o pipefail -ec 'a b'", ["a|b"]],
  ["cat <<EOF\na b\nEOF", ["cat"]],
  ["a 'unclosed", ["a|unclosed"]],
])("%j runs %j", (script, commands) => {
  expect(read(script)).toEqual(commands);
});

test("a script that runs itself, doubles a variable or nests loops is read only up to a limit", () => {
  expect(read("./self", { scriptAt: (path) => (path === "./self" ? "a; ./self" : undefined) })).toHaveLength(19);
  expect(read(`x=ab; ${"x=$x$x; ".repeat(100)} a $x`)[0].length).toBeLessThan(30_000);
  expect(read(`${"for x in 1 2 3 4 5 6 7 8; do ".repeat(30)} a; ${"done; ".repeat(30)}`).length).toBeLessThan(50_000);
});
