// kubectl is the authority on what a manifest means, so it supplies the expected values.
import { spawnSync } from "node:child_process";
import { beforeAll, describe, expect, test } from "@jest/globals";
import { ParseError, parseValue } from "../../../src/manifest/parse.js";
import { headlines, lintIn } from "../../support/cli.js";
import { CLEAN_ENV, createFolder } from "../../support/repo.js";
import { toolPath } from "../../support/tools.js";

const WORDS = `
  y Y yes Yes YES yEs n N no NO on On oN off OFF true True TRUE tRue false ~ null Null NULL nULL
  0 -0 +1 007 0440 -0440 0o440 0O17 08 089 0x1F 0X1f -0x1f 0xG 0b101 -0b101 0b2 1_000 1__0 _1 1_ 0_7 0x_1 +_1
  1. 1.0 1.10 .5 -.5 +.5 ._5 .5_0 .5_ .5__0 -._5 1_0.5 1e3 1E3 1e+3 1e-3 1.e3 .e3 1e e3 0e0 010.5 1e999 0x1p4 . + -x 1.2.3 1,000
  2147483648 9007199254740991 12:30 1:2:3 190:20:30.15 2024-01-31 2024-01-31T12:30:00Z 100m 1Gi 50% = << inf NaN
`
  .trim()
  .split(/\s+/);

const PHRASES = [
  "",
  '"yes"',
  "'0440'",
  "'it''s'",
  String.raw`"\x41\u00e9\t\e\_\N"`,
  "a#b # comment",
  "2024-01-31 12:30:00",
  "!!str 123",
  "!!str",
  '!!int "12"',
  "!!float 1",
  '!!bool "yes"',
  "!!null ''",
  "!!binary aGVsbG8=",
  "!!timestamp 2024-01-31",
  "!custom text",
  "!custom 12",
  "!custom [1, yes]",
  "! 12",
  "|\n  kept\n   lines\n",
  "|+\n  kept\n\n",
  ">-\n  folded\n  lines\n\n  twice",
  "plain\n  over lines",
  '"under\nindented"',
  "[\nunder,\nindented\n]",
  "[a, b, ]",
  "[a: 1, http://example.com]",
  "{a, b: }",
  "{yes: a, off: b, 0x10: c, 010: d, 1.5: e}",
  "{a: 1, a: 2}",
  "{__proto__: {a: 1}, constructor: 2}",
  "[&x {a: 1}, *x]",
  "[&x 1, &x 2, *x]",
  "{<<: {a: 1}, a: 2}",
  "{a: 2, <<: {a: 1}}",
  "{<<: [{a: 1}, {a: 2, b: 2}]}",
  "{<<: {a: 1}, <<: {a: 2, b: 2}}",
  "{<<: {<<: {a: 1}, b: 2}, c: 3}",
  "{<<: {a: {b: 1}}, a: {c: 2}}",
  "[&x {a: 1, b: 1}, {<<: *x, b: null}]",
  '{"<<": {a: 1}}',
  "{a: 2, !!merge <<: {a: 1}, b: 3}",
  "{!!merge <<: [{a: 1}, {a: 2, b: 2}], !!merge <<: {c: 1}}",
  '{!!merge "<<": {a: 1}}',
  "&x\n  !!merge <<: {a: 1}\n  b: 2",
  "\n  - &x {a: 1}\n  - !!merge <<: *x\n    b: 2\n  - &y\n    !!merge <<: *x",
  "|\n  a:\n    !!merge <<: *x\n",
  '{"!!merge <<": "!!merge <<: *x", b: not !!merge <<}',
];

const REFUSED = ["[a", '"open', "*missing", "a: b", "{<<: 1}", "{{ name }}", "&x [*x]", "@text", String.raw`"\q"`];

function manifestWith(value) {
  return `apiVersion: example.com/v1\nkind: Sample\nmetadata: {name: sample}\nvalue: ${value}\n`;
}

function runKubectl(input) {
  const args = ["label", "--local", "--filename=-", "--output=json", "read=yes"];
  return spawnSync(toolPath("kubectl"), args, { input, env: CLEAN_ENV, encoding: "utf8" });
}

describe("a value means what it means to kubectl", () => {
  const texts = [...WORDS, ...PHRASES];
  let objects;
  beforeAll(() => {
    const { stdout, stderr } = runKubectl(texts.map(manifestWith).join("---\n"));
    expect(stderr).toBe("");
    objects = stdout.split(/(?<=^\}\n)/m).map((text) => JSON.parse(text));
    expect(objects).toHaveLength(texts.length);
  });

  test.each(texts.map((text, index) => [text, index]))("%j", (text, index) => {
    expect(parseValue(manifestWith(text)).value).toEqual(objects[index].value);
  });
});

test.each(REFUSED)("%j is refused, as by kubectl", (text) => {
  expect(runKubectl(manifestWith(text)).status).toBe(1);
  expect(() => parseValue(manifestWith(text))).toThrow(ParseError);
});

test.each([
  ["1\n\t\nnext: 1", 5],
  ["1\r\n\t# note\r\nnext: 1", 5],
  ["|\n  text\n\t\nnext: 1", 6],
  ["|\n  text\n\t\n  more", 7],
  ["|\n  \ttext", 5],
  ["\n  - >- # note\n\n    \ttext", 7],
  [`1\n-----\n${manifestWith(1)}`, 5],
  ["1\n-----", 5],
  ["1\n   \t\nnext: 1", undefined],
  ["[\n\t\n  1]", undefined],
  ["'one\n\t\n  two'", undefined],
  ["|2\n  \ttext", undefined],
  ["|\n  text\n  \t\n  \tmore\n  -----", undefined],
  ["|\n  inner: |\n    \ttext", undefined],
  ["'inner: |\n  \ttext'", undefined],
  ["one - |\n  \ttwo", undefined],
])("%j is an error on line %s, as kubectl decides", async (text, line) => {
  expect(runKubectl(manifestWith(text)).status).toBe(line ? 1 : 0);
  const report = await lintIn(createFolder({ "a.yaml": manifestWith(text) }));
  expect(headlines(report)).toEqual(line ? [`a.yaml:${line} error invalid-manifest`] : []);
});
