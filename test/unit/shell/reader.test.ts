import { expect, test } from "@jest/globals";
import { Makefile } from "../../../src/shell/makefile.js";
import { commandsIn } from "../../../src/shell/reader.js";
import { CHECKOUT, withPlaceholders } from "../../../src/shell/words.js";

const script = (text, path = "ci/run.sh") => ({ text, path, line: 1 });
const start = (variables = {}) => ({ folder: CHECKOUT, variables: new Map(Object.entries(variables)) });

/** The commands named `go`, each with its folder if it has left the root. */
function read(text, variables = {}, others = {}) {
  const scriptAt = (path) => (Object.hasOwn(others, path) ? script(others[path], path) : undefined);
  return commandsIn([script(text)], start({ 0: [`${CHECKOUT}/ci/run.sh`], ...variables }), { scriptAt })
    .filter(({ words }) => words[0] === "go")
    .map(({ words, folder }) =>
      withPlaceholders([...words.slice(1), ...(folder === CHECKOUT ? [] : [`@${folder}`])].join(" ")),
    );
}

test.each([
  ['go ${A:-1} ${B:-} "${C:-}" ${D:?}', ["1 ${C} ${D}"]],
  ["ENV=${1:-dev}; TAG=$(git describe); go $ENV $TAG", ["${ENV} ${TAG}"]],
  [': "${A:=1}"; go $A', ["1"]],
  ['a=(-f "x y"); a+=(z); go "${a[@]}" ${a[0]}', ["-f x y z -f"]],
  ["f=k8s/web.yaml; go ${f%/*} ${f##*/} ${f%.yaml} ${f#k8s/}", ["k8s web.yaml k8s/web web.yaml"]],
  ['cd "$(dirname "$0")"; go a; (cd x; go b); pushd y; popd; go c', ["a @ci", "b @ci/x", "c @ci"]],
  ['root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd); go $root/k8s', ["k8s"]],
  ["go $(git rev-parse --show-toplevel)/k8s", ["k8s"]],
  ['f() { local n=$1; shift; go $n "$@"; }; f a b c; f d', ["a b c", "d"]],
  ["for e in k8s/{a,b}.yaml; do go $e; done", ["k8s/a.yaml", "k8s/b.yaml"]],
  ["unused() { go $1; }", ["${1}"]],
  ["if x; then a=1; elif y; then a=2; else a=3; fi; go $a", ["1", "2", "3"]],
  ["if x; then a=1; else if y; then a=2; else a=3; fi; fi; go $a", ["1", "2", "3"]],
  ["case $E in p) a=1;; d|s) a=2;; *) exit 1;; esac; go $E $a", ["p 1", "d 2", "s 2"]],
  ['a=; [ "$E" = p ] && a=1; [[ $E == p ]] && go $E $a', ["p 1", "p"]],
  ["a=1; if [ $a = 2 ]; then go no; else go yes; fi", ["yes"]],
  ["x || exit 1; [ -z $A ] && exit; go a; exit; go b", ["a"]],
  ["echo go a; # go b\ncat <<EOF\ngo c\nEOF", []],
])("%j runs %j", (text, commands) => {
  expect(read(text)).toEqual(commands);
});

test("xargs inside xargs is not followed", () => {
  const surroundings = { filesIn: () => ["a", "b"] };
  expect(commandsIn([script(`find . | ${"xargs ".repeat(50)}go`)], start(), surroundings)).toHaveLength(2);
});

test("known arguments choose their branch", () => {
  const parser = "while [ $# -gt 0 ]; do case $1 in -e) e=$2; shift 2;; *) f=1; shift;; esac; done; go $e";
  expect(read("./deploy -e prod", {}, { "./deploy": parser })).toEqual(["prod"]);
});

test("a sourced script keeps its variables, and one that is run does not", () => {
  expect(read("./a; go $x; . ./a; go $x", {}, { "./a": "x=1" })).toEqual(["${x}", "1"]);
});

test("a command knows its line, its input and its output", () => {
  const [, , last] = commandsIn([script("\na |\n  b <<<c 2>d\ne < f > g")], start(), {});
  expect(last).toMatchObject({ line: 4, input: [{ words: ["cat", "f"] }], output: `${CHECKOUT}/g` });
});

function recipes(text, target, overrides = {}) {
  const invocation = {
    ...start(),
    overrides: new Map(Object.entries(overrides)),
    fileAt: (path) => (path === "vars.mk" ? script("INCLUDED = yes", path) : undefined),
    outputOf: () => "output",
  };
  return new Makefile(script(text, "Makefile"), invocation)
    .recipesOf(target)
    .flatMap(({ shells }) => shells.flat())
    .map(({ line, text: command }) => `${line}: ${withPlaceholders(command)}`);
}

test.each([
  ["A ?= 1\nA ?= 2\nB := $(A)\nB += x # note\nall:\n\t@-go ${B} $$HOME $(C)", "all", {}, ["6: go 1 x $HOME ${C}"]],
  ["A = 1\nall: first ; go $(A)\nfirst:\n\tgo $@", "all", { A: "2" }, ["4: go first", "2: go 2"]],
  ["ENV ?= dev\nall:\n\tgo $(ENV)", "all", {}, ["3: go ${ENV}"]],
  ["deploy-%:\n\tgo $*", "deploy-prod", {}, ["2: go prod"]],
  ["prod: A = 2\nprod: all\nA = 1\nall:\n\tgo $(A)", "prod", {}, ["5: go 2"]],
  ["ifeq ($(X),1)\nA = a\nelse\nA = b\nendif\nall:\nifdef A\n\tgo $(A)\nendif", "all", { X: "1" }, ["8: go a"]],
  ["-include vars.mk\nall:\r\n\tgo $(INCLUDED) $(if $(NO),a,b) $(shell x)\r\n", "all", {}, ["3: go yes b output"]],
  ["define up\n\tgo $(1)\nendef\nall:\n\t$(call up,web)", "all", {}, ["5: go web\n"]],
])("the Makefile %j", (text, target, overrides, expected) => {
  expect(recipes(text, target, overrides)).toEqual(expected);
});

test("a Makefile that refers to itself is read only up to a limit", () => {
  expect(recipes("A = $(A)$(A)\n%: %x\n\tgo $(A)", "a").length).toBeLessThan(1000);
});
