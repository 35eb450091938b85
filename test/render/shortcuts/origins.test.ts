// Without the shortcut, ssa-lint asks Kustomize where each object comes from.
import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { createFolder } from "../../support/repo.js";
import {
  contentOf,
  oftenNone,
  resultsOf,
  samplesOf,
  spyOnExports,
  withReplaced,
} from "../../support/shortcuts/spies.js";

const { originsByName, explainsAll } = await spyOnExports("render/kustomize/origins", "originsByName", "explainsAll");
const { lintIn } = await import("../../support/cli.js");

/** The misspelt field gives each object a finding, which shows where it is thought to come from. */
const object = (kind, name, namespace) => ({ apiVersion: "v1", kind, metadata: { name, namespace }, dta: {} });
const jsonPatch = (target, ...operations) => ({ target, patch: JSON.stringify(operations) });
const rename = (value) => ({ op: "replace", path: "/metadata/name", value });

async function expectSameReport(tree) {
  const folder = createFolder(
    Object.fromEntries(Object.entries(tree).map(([path, value]) => [path, JSON.stringify(value)])),
  );
  const lint = async () => contentOf(await lintIn(folder));
  const report = await lint();
  expect(report).toEqual(await withReplaced([[originsByName, () => undefined]], lint));
  expect(report.summary.notChecked).toBe(0);
}

const name = fc.constantFrom("web", "api", "db", "new-web", "web-2", "mail", "cache", "web-0123456789");

const affixes = { namePrefix: oftenNone(fc.constantFrom("new-", "a-")), nameSuffix: oftenNone(fc.constant("-2")) };

const base = fc.record({
  ...affixes,
  written: name,
  kind: fc.constantFrom("ConfigMap", "Secret"),
  renamed: oftenNone(name),
  generated: oftenNone(fc.record({ name, options: fc.record({ disableNameSuffixHash: fc.boolean() }) })),
  isMerged: fc.boolean(),
});

/** Each base has a namespace of its own, so that two may hold one name. */
function filesOf(folder, { written, kind, renamed, generated, isMerged, ...settings }) {
  const generator = generated && { ...generated, namespace: `${folder}-generated`, literals: ["a=1"] };
  const patches = renamed && [jsonPatch({ name: written, namespace: folder }, rename(renamed))];
  return [
    [`${folder}/base/object.yaml`, object(kind, written, folder)],
    [`${folder}/base/kustomization.yaml`, { resources: ["object.yaml"], configMapGenerator: generator && [generator] }],
    [
      `${folder}/kustomization.yaml`,
      {
        ...settings,
        resources: ["base"],
        configMapGenerator: generator && isMerged ? [{ ...generator, behavior: "merge" }] : undefined,
        patches: [
          ...(patches ?? []),
          jsonPatch({ namespace: `${folder}-generated` }, { op: "add", path: "/dta", value: {} }),
        ],
      },
    ],
  ];
}

test("an object's name leads to the same file as Kustomize's origin annotation", async () => {
  for (const [first, second, settings] of samplesOf(fc.tuple(base, base, fc.record(affixes)), 30)) {
    const root = ["kustomization.yaml", { ...settings, resources: ["one", "two"] }];
    await expectSameReport(Object.fromEntries([root, ...filesOf("one", first), ...filesOf("two", second)]));
  }
  expect(resultsOf(explainsAll).filter(Boolean).length).toBeGreaterThan(12);
});

const API = { kind: "ConfigMap", name: "api" };
const WEB = { kind: "ConfigMap", name: "web" };
const merging = (kind, name, options) => ({
  target: { namespace: "two" },
  patch: JSON.stringify(object(kind, name)),
  options,
});

test.each([
  ["a patch for a pattern of names", { patches: [jsonPatch({ name: "a.*" }, rename("web"))] }],
  ["a patch for a pattern of kinds", { patches: [jsonPatch({ ...API, kind: "Config.*" }, rename("web"))] }],
  ["a patch for its prefixed name", { patches: [jsonPatch({ name: "a-api" }, rename("web"))] }, { namePrefix: "a-" }],
  ["a second patch", { patches: [jsonPatch(API, rename("next")), jsonPatch({ name: "next" }, rename("web"))] }],
  [
    "a patch of all metadata",
    { patches: [jsonPatch(API, { op: "replace", path: "/metadata", value: { name: "web", namespace: "two" } })] },
  ],
  [
    "a patch that copies",
    {
      patches: [
        jsonPatch(
          API,
          { op: "add", path: "/data", value: { a: "web" } },
          { op: "copy", from: "/data/a", path: "/metadata/name" },
        ),
      ],
    },
  ],
  ["a merge patch", { patches: [merging("ConfigMap", "web", { allowNameChange: true })] }],
  ["a replacement", { replacements: [{ source: WEB, targets: [{ select: API, fieldPaths: ["metadata.name"] }] }] }],
  ["a replacement that names no field", { replacements: [{ source: WEB, targets: [{ select: API }] }] }],
  [
    "a patch of its kind",
    { patches: [jsonPatch({ kind: "Secret" }, { op: "replace", path: "/kind", value: "ConfigMap" })] },
    {},
    ["Secret", "web"],
  ],
  [
    "a merge patch of its kind",
    { patches: [merging("ConfigMap", "web", { allowKindChange: true })] },
    {},
    ["Secret", "web"],
  ],
])(
  "an object that takes another's name by %s keeps its file",
  (_, outer, inner = {}, [kind, name] = ["ConfigMap", "api"]) =>
    expectSameReport({
      "kustomization.yaml": { resources: ["web.yaml", "base"], ...outer },
      "web.yaml": object("ConfigMap", "web", "one"),
      "base/kustomization.yaml": { resources: ["other.yaml"], ...inner },
      "base/other.yaml": object(kind, name, "two"),
    }),
);

test("an object that takes another's name from a variable keeps its file", () =>
  expectSameReport({
    "kustomization.yaml": {
      resources: ["web.yaml", "other.yaml"],
      configurations: ["fields.yaml"],
      vars: [{ name: "APP", objref: { apiVersion: "v1", ...WEB } }],
    },
    "fields.yaml": { varReference: [{ path: "metadata/name" }] },
    "web.yaml": object("ConfigMap", "web", "one"),
    "other.yaml": object("ConfigMap", "$(APP)", "two"),
  }));

test("a generated object whose hash an overlay turns off keeps its file", () => {
  const generator = { name: "web", namespace: "two", literals: ["a=1"] };
  return expectSameReport({
    "kustomization.yaml": {
      resources: ["web.yaml", "base"],
      configMapGenerator: [{ ...generator, behavior: "merge", options: { disableNameSuffixHash: true } }],
      patches: [jsonPatch({ namespace: "two" }, { op: "add", path: "/binarydata", value: {} })],
    },
    "web.yaml": object("ConfigMap", "web", "one"),
    "base/kustomization.yaml": { configMapGenerator: [generator] },
  });
});
