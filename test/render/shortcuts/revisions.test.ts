// What the base and the head share, and the builds that start before it is known who needs them.
import { expect, jest, test } from "@jest/globals";
import fc from "fast-check";
import { autoscaler, deployment } from "../../support/manifests.js";
import { layOut } from "../../support/shortcuts/repositories.js";
import { contentOf, samplesOf, spyOnExports, withReplaced } from "../../support/shortcuts/spies.js";

const { buildPacked } = await spyOnExports("render/kustomize/packed-build", "buildPacked");
const { KUSTOMIZE } = await import("../../../src/render/kustomize/renderer.js");
const { graphOf } = await import("../../../src/render/kustomize/graph.js");
const { SourceFile } = await import("../../../src/source/file.js");
const { Revision } = await import("../../../src/source/revision.js");
const { application, fluxKustomization, kustomization } = await import("../../support/deployers.js");
const { lintIn } = await import("../../support/cli.js");
const startEarly = jest.spyOn(KUSTOMIZE, "startEarly");

const FOLDERS = ["a", "b", "a/b", "c"];
const kustomizationText = fc
  .subarray(["../a", "../b", "b", "../c", "web.yaml"])
  .map((resources) => kustomization({ resources }));
const texts = fc.dictionary(
  fc.constantFrom(...FOLDERS.map((folder) => `${folder}/kustomization.yaml`)),
  kustomizationText,
  {
    minKeys: 1,
  },
);

function linksIn(revision) {
  const graph = graphOf(revision);
  return graph.kustomizations().map((one) => ({
    folders: graph.closureOf(one).map(({ folder }) => folder),
    files: graph.linksOf(one).files,
  }));
}

test("a kustomization that two revisions share has the links of each", () => {
  const filesOf = (texts) =>
    new Map(Object.entries(texts).map(([path, text]) => [path, SourceFile.fromText(path, text)]));
  let shared = 0;
  for (const [before, change] of samplesOf(fc.tuple(texts, texts), 300)) {
    const base = new Revision(filesOf(before));
    const head = base.with(filesOf(change));
    expect(linksIn(base)).toEqual(linksIn(new Revision(filesOf(before))));
    expect(linksIn(head)).toEqual(linksIn(new Revision(filesOf({ ...before, ...change }))));
    shared += graphOf(head)
      .kustomizations()
      .filter((one) => graphOf(base).kustomizations().includes(one)).length;
  }
  expect(shared).toBeGreaterThan(100);
});

const UNRELATED = Object.fromEntries(
  Array.from({ length: 100 }, (_, index) => [`other/${index}/kustomization.yaml`, "resources: []"]),
);

const SHOP = {
  "base/kustomization.yaml": kustomization({ resources: ["web.yaml", "hpa.yaml"] }),
  "base/web.yaml": deployment({ replicas: 2 }),
  "base/hpa.yaml": autoscaler({ name: "other" }),
  "live/kustomization.yaml": kustomization({ resources: ["../base"], namePrefix: "live-" }),
};

const DEPLOYERS = {
  "no deployer": "",
  "an Application": application({ source: { path: "live" } }),
  "a deployer that edits the root": fluxKustomization({ path: "live", targetNamespace: "shop" }),
};

const CHANGES = {
  "an edit": { "base/hpa.yaml": autoscaler() },
  "a broken file": { "base/hpa.yaml": `${autoscaler()}  [` },
  "a lost file": { "base/hpa.yaml": null },
  "a moved root": {
    live: null,
    "next/kustomization.yaml": SHOP["live/kustomization.yaml"],
    "base/hpa.yaml": autoscaler(),
  },
};

test.each(Object.keys(DEPLOYERS).flatMap((deployer) => Object.keys(CHANGES).map((change) => [change, deployer])))(
  "%s under %s gives the same report when builds start early",
  async (change, deployer) => {
    const repo = layOut({
      base: { ...UNRELATED, ...SHOP, "deployer.yaml": DEPLOYERS[deployer] },
      head: CHANGES[change],
    });
    const lint = async () => contentOf(await lintIn(repo, { base: "HEAD" }));
    jest.clearAllMocks();
    const report = await lint();
    // The head's first build comes before the base is even looked at.
    expect(buildPacked.mock.invocationCallOrder[0]).toBeLessThan(startEarly.mock.invocationCallOrder[1]);
    expect(report.findings).not.toHaveLength(0);
    expect(report).toEqual(await withReplaced([[startEarly, () => undefined]], lint));
  },
);
