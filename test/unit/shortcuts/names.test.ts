import { expect, jest, test } from "@jest/globals";
import fc from "fast-check";
import { lazyDocumentsIn } from "../../../src/render/files.js";
import { SourceFile } from "../../../src/source/file.js";
import { Unit } from "../../../src/units/unit.js";
import { samplesOf } from "../../support/shortcuts/spies.js";

const NAMES = [
  "web",
  "web-2",
  "'api'",
  '"w\\x65b"',
  '"we\\\n    b"',
  "a\n    b",
  ">-\n    db",
  "0x10",
  "1e3",
  "yes",
  "Off",
  "'it''s'",
  "*app",
];

const STYLES = [
  (kind, name) => `apiVersion: v1\nkind: ${kind}\nmetadata:\n  name: ${name}\n`,
  (kind, name) => `apiVersion: v1\r\n"kind": '${kind}' # note\r\nmetadata:\r\n  generateName: ${name}\r\n`,
  (kind, name) => `apiVersion: v1\nkind: Other\n!!merge <<: {kind: ${kind}}\nmetadata:\n  name: ${name}\n`,
  (kind, name) => `apiVersion: v1\nkind: Other\n<<: {kind: ${kind}}\nmetadata:\n  name: ${name}\n`,
  (kind, name) => `apiVersion: v1\nkind: "${kind.replace("e", "\\x65")}"\nmetadata:\n  name: ${name}\n`,
  (kind, name) => `apiVersion: v1\nkind: ${kind}List\nitems:\n- metadata:\n   name: ${name}\n`,
];

const KINDS = ["Service", "Secret"];

const file = fc.record({
  text: fc
    .tuple(fc.constantFrom(...STYLES), fc.constantFrom(...KINDS), fc.constantFrom(...NAMES))
    .map(([style, kind, name]) => `label: &app shop\n${style(kind, name)}`),
  isInScope: fc.constantFrom(true, false, false, false),
});

function unitOf(files) {
  return new Unit({ id: "", type: "plain", namespace: "default" }, (unit) =>
    files
      .flatMap(({ text, isInScope }, index) =>
        lazyDocumentsIn(SourceFile.fromText("", text), {
          unit,
          sourceRoot: `${index}`,
          applySettings: { applier: "kubectl-server" },
          isInScope,
        }),
      )
      .map((document) => ({ ...document, manifests: jest.fn(() => document.manifests()) })),
  );
}

test("a search by kind and name finds what parsing every document finds", () => {
  let spared = 0;
  for (const files of samplesOf(fc.array(file, { minLength: 8, maxLength: 12 }), 150)) {
    const all = unitOf(files)
      .documents()
      .flatMap((document) => document.manifests());
    expect(all).toHaveLength(files.length);
    for (const { kind, name } of all) {
      const unit = unitOf(files);
      const wanted = all.filter((other) => other.kind === kind && other.name === name);
      expect(unit.named(kind, name).map(({ text }) => text)).toEqual(wanted.map(({ text }) => text));
      spared += unit
        .documents()
        .filter((document) => document.kind === kind && document.manifests.mock.calls.length === 0).length;
    }
  }
  expect(spared).toBeGreaterThan(200);
});
