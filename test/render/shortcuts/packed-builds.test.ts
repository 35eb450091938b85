// Without the shortcuts, Kustomize builds every object, with its own schema, from a copy with the repository's layout.
import { afterAll, expect, test } from "@jest/globals";
import fc from "fast-check";
import { stringify } from "yaml";
import { oftenNone, resultsOf, samplesOf, spyOnExports } from "../../support/shortcuts/spies.js";

const { loadsSchemaInVain } = await spyOnExports("render/kustomize/merge-keys", "loadsSchemaInVain");
const { runKustomize } = await spyOnExports("render/kustomize/command", "runKustomize");
const { build } = await import("../../../src/render/kustomize/build.js");
const { BuildDirectory } = await import("../../../src/render/kustomize/build-directory.js");
const { graphOf } = await import("../../../src/render/kustomize/graph.js");
const { buildOnce } = await import("../../../src/render/kustomize/job.js");
const { buildPacked } = await import("../../../src/render/kustomize/packed-build.js");
const { Sandbox } = await import("../../../src/run/sandbox.js");
const { SourceFile } = await import("../../../src/source/file.js");
const { Revision } = await import("../../../src/source/revision.js");

const sandbox = new Sandbox({ root: "/repository", env: process.env, allowRemote: [] });
afterAll(() => sandbox.close());

const yamlOf = (...documents) => documents.map((document) => stringify(document)).join("---\n");
const object = (apiVersion, kind, name, rest) => ({ apiVersion, kind, metadata: { name }, ...rest });
const widget = (name, spec) => object("example.com/v1", "Widget", name, { spec });
const gadget = (spec) => object("example.com/v1", "Gadget", "tool", { spec });
const account = (rest) => object("v1", "ServiceAccount", "robot", rest);
const pod = (container) => object("v1", "Pod", "web", { spec: { containers: [{ name: container, image: "web:1" }] } });
const inline = (patch, target) => ({ patch: yamlOf(patch), target });
const adding = (kind, path, value) => inline([{ op: "add", path, value }], { kind });

const FILES = {
  "base/objects.yaml": yamlOf(widget("one", { items: [{ name: "a" }] }), pod("main"), account(), gadget({ size: 1 })),
  "base/more.yaml": `# Two more.\n---\n${yamlOf(widget("two", {}), object("v1", "ConfigMap", "plain"))}`,
  "base/settings.conf": "a: 1\n",
  "patches/both.yaml": yamlOf(widget("one", { items: [{ name: "b" }] }), pod("sidecar")),
  "patches/any.yaml": yamlOf(object("v1", "Any", "any", { extra: { size: 2 } })),
  "extra/kustomization.yaml": yamlOf({ kind: "Component", patches: [inline(widget("two", { size: 3 }))] }),
};

/** Those that merge a list of a built-in object give another result without Kustomize's schema. */
const PATCHES = [
  [inline(widget("one", { items: [{ name: "c" }] }))],
  [inline(widget("any", { size: 4 }), { kind: "Wid.*" })],
  [inline(account({ automountServiceAccountToken: false }))],
  [inline(pod("other"))],
  [{ path: "../patches/both.yaml" }],
  [{ path: "../patches/any.yaml", target: { kind: "Widget" } }],
  [adding("ServiceAccount", "/secrets", [{ name: "a" }]), inline(account({ secrets: [{ name: "b" }] }))],
  [adding("Gadget", "/spec/pod", pod("main")), inline(gadget({ pod: { spec: pod("other").spec } }))],
  [adding("Widget", "/spec/added", true)],
];

const settings = fc.record({
  namespace: oftenNone(fc.constant("shop")),
  nameSuffix: oftenNone(fc.constant("-a")),
  commonAnnotations: oftenNone(fc.constant({ team: "shop" })),
  images: oftenNone(fc.constant([{ name: "web", newTag: "2" }])),
  patches: fc.subarray(PATCHES, { maxLength: 2 }).map((patches) => patches.flat()),
});

function revisionOf(files) {
  return new Revision(new Map(Object.entries(files).map(([path, text]) => [path, SourceFile.fromText(path, text)])));
}

function treeOf(inBase, inOverlay, files = {}) {
  const generator = { name: "settings", files: ["settings.conf", "other=settings.conf"] };
  const base = { resources: ["objects.yaml", "more.yaml"], configMapGenerator: [generator], ...inBase };
  const overlay = { resources: ["../base"], ...inOverlay };
  const revision = revisionOf({
    ...FILES,
    "base/kustomization.yaml": yamlOf(base),
    "overlay/kustomization.yaml": yamlOf(overlay),
    ...files,
  });
  return { revision, sandbox, graph: graphOf(revision), root: graphOf(revision).kustomizationAt("overlay") };
}

function contentOf({ outputs }, kinds = () => true) {
  return outputs.flatMap(({ document, sourceOf }) => {
    const { body, file, trace } = sourceOf(document.value, 0);
    const places = [["kind"], ["spec"], ["metadata", "name"]].map(trace).map(({ file, start }) => [file.path, start]);
    return kinds(body.kind) ? { body, file, places } : [];
  });
}

const slowly = ({ root, graph }) => build(root, new BuildDirectory(graph, sandbox), sandbox);
const SOME = [(kind) => kind === "Widget", (kind) => /Gadget|ConfigMap/.test(kind)];

test("a packed build, whole or of some kinds, gives the same objects and lines", async () => {
  for (const [index, [inBase, inOverlay]] of samplesOf(fc.tuple(settings, settings), 24).entries()) {
    const tree = treeOf(inBase, { ...inOverlay, components: index % 3 === 0 ? ["../extra"] : undefined });
    const expected = await slowly(tree);
    for (const kinds of [undefined, SOME[index % 2]])
      expect(contentOf(await buildPacked(tree.root, tree.graph, sandbox, kinds))).toEqual(contentOf(expected, kinds));
  }
  const answers = resultsOf(loadsSchemaInVain);
  expect(Math.min(answers.filter(Boolean).length, answers.filter((answer) => !answer).length)).toBeGreaterThan(10);
});

test.each(PATCHES.map((patches, index) => [index, patches]))(
  "patch %i alone gives the same too",
  async (_, patches) => {
    const tree = treeOf({}, { patches });
    expect(contentOf(await buildPacked(tree.root, tree.graph, sandbox))).toEqual(contentOf(await slowly(tree)));
  },
);

const LARGE = { "base/more.yaml": yamlOf(object("v1", "Secret", "large", { type: "a".repeat(20_000) })) };

test("revisions and patches that differ only in other kinds share one build", async () => {
  const trees = ["a", "b"].map((name) => treeOf({}, { namespace: "shared", patches: [inline(pod(name))] }, LARGE));
  runKustomize.mockClear();
  for (const tree of trees) expect((await buildOnce(tree.root, tree, SOME[0])).outputs).toHaveLength(1);
  expect(runKustomize).toHaveBeenCalledTimes(1);
});

test("a build of some kinds goes on without a missing resource and its patch, as a whole one does", async () => {
  const patches = [inline(widget("two", { size: 1 })), inline(widget("one", { size: 2 }))];
  const tree = treeOf({ resources: ["objects.yaml", "gone.yaml"] }, { patches });
  const expected = contentOf(await slowly(tree), SOME[0]);
  expect(expected).toMatchObject([{ body: { spec: { size: 2 } } }]);
  expect(contentOf(await buildPacked(tree.root, tree.graph, sandbox, SOME[0]))).toEqual(expected);
});

test("an object that gets a value from another kind is built with it", async () => {
  const targets = [{ select: { kind: "Widget" }, fieldPaths: ["spec.size"], options: { create: true } }];
  const tree = treeOf({}, { replacements: [{ source: { kind: "Gadget", fieldPath: "spec.size" }, targets }] }, LARGE);
  expect(contentOf(await buildOnce(tree.root, tree, SOME[0]), SOME[0])[0].body.spec.size).toBe(1);
});

test.each([
  ["a patch has no target", { patches: [inline(widget("none", {}))] }, {}, /no resource matches/],
  ["a base lies above it", { resources: [".."] }, { "kustomization.yaml": "resources: [base]" }, /cycle detected/],
])("if %s, the build fails as it does for the user", async (_, inOverlay, files, message) => {
  const tree = treeOf({}, inOverlay, files);
  await expect(buildOnce(tree.root, tree)).rejects.toThrow(message);
});
