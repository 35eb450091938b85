import { describe, expect, test } from "@jest/globals";
import { stringify } from "yaml";
import { headlines, lintIn, runCli } from "../../support/cli.js";
import {
  application,
  deployedUnits,
  findingsIn,
  fluxKustomization,
  fluxSource,
  kustomization,
  lintFiles,
  object,
  REPLICAS,
  REPOSITORY,
  RESPECT,
  SCALED,
  scaledAt,
  WITHOUT_NAMESPACES,
} from "../../support/deployers.js";
import { joinDocuments } from "../../support/manifests.js";
import { createFolder, createRepo } from "../../support/repo.js";

const IGNORE = [{ op: "add", path: "/spec/ignore", value: [{ paths: ["/spec/replicas"] }] }];
const ignoreIn = (name) => [{ target: { kind: "Kustomization", name }, patch: stringify(IGNORE) }];

describe("deployers are found after rendering", () => {
  test("an overlay's patch decides the path", async () => {
    const report = await lintFiles({
      "apps/base/kustomization.yaml": kustomization({ resources: ["web.yaml"] }),
      "apps/base/web.yaml": application({ source: { path: "staging" } }),
      "apps/live/kustomization.yaml": kustomization({
        resources: ["../base"],
        patches: [{ target: { kind: "Application" }, patch: "- {op: replace, path: /spec/source/path, value: live}" }],
      }),
      "live/web.yaml": SCALED,
      "staging/web.yaml": SCALED,
    });
    expect(headlines(report)).toEqual([scaledAt("live/web.yaml"), scaledAt("staging/web.yaml", "warning")]);
  });

  test("a chart of Applications is rendered with its parent's values alone", async () => {
    const report = await lintFiles({
      "root.yaml": application({ source: { path: "apps", helm: { valuesObject: { folder: "live" } } } }, "root"),
      "apps/Chart.yaml": "{apiVersion: v2, name: apps, version: 1.0.0}",
      "apps/values.yaml": "folder: staging",
      "apps/templates/web.yaml": application({ source: { path: "FOLDER" } }).replace("FOLDER", "{{ .Values.folder }}"),
      "live/web.yaml": SCALED,
      "staging/web.yaml": SCALED,
    });
    expect(deployedUnits(report)).toEqual(["apps: argocd", "live: argocd"]);
  });

  test("a bootstrap that deploys itself ends, and its patches reach its children", async () => {
    const report = await lintFiles({
      "cluster/flux-system/kustomization.yaml": kustomization({ resources: ["sync.yaml"] }),
      "cluster/flux-system/sync.yaml": fluxKustomization(
        { path: "./cluster", patches: ignoreIn("web") },
        "flux-system",
      ),
      "cluster/web.yaml": fluxKustomization({ path: "./web" }),
      "web/web.yaml": SCALED,
    });
    expect([headlines(report), deployedUnits(report)]).toEqual([[], ["cluster: flux", "web: flux"]]);
  });

  test("a grandchild counts only as its patched parent makes it", async () => {
    const patch = stringify([{ op: "add", path: "/spec/patches", value: ignoreIn("web") }]);
    const files = {
      "root.yaml": fluxKustomization({ path: "teams", patches: [{ target: { name: "team" }, patch }] }, "root"),
      "teams/team.yaml": fluxKustomization({ path: "apps" }, "team"),
      "apps/web.yaml": fluxKustomization({ path: "web" }),
      "web/web.yaml": SCALED,
    };
    expect(await findingsIn(files)).toEqual([]);
  });

  test("a parent fills in its child's path", async () => {
    const report = await lintFiles({
      "root.yaml": fluxKustomization({ path: "apps", postBuild: { substitute: { STAGE: "live" } } }, "root"),
      "apps/web.yaml": fluxKustomization({ path: "./${STAGE}" }),
      "live/web.yaml": SCALED,
    });
    expect(headlines(report)).toEqual([scaledAt("live/web.yaml")]);
  });

  test("an overlay that no parent deploys keeps its deployers", async () => {
    const move = { target: { kind: "Application" }, patch: "- {op: replace, path: /spec/source/path, value: live}" };
    const report = await lintFiles({
      "root.yaml": application({ source: { path: "apps/staging" } }, "root"),
      "apps/base/kustomization.yaml": kustomization({ resources: ["web.yaml"] }),
      "apps/base/web.yaml": application({ source: { path: "staging" } }),
      "apps/staging/kustomization.yaml": kustomization({ resources: ["../base"] }),
      "apps/live/kustomization.yaml": kustomization({ resources: ["../base"], patches: [move] }),
      "live/web.yaml": SCALED,
      "staging/web.yaml": SCALED,
    });
    expect(headlines(report)).toEqual([scaledAt("live/web.yaml"), scaledAt("staging/web.yaml")]);
  });

  test("two that deploy each other are both found", async () => {
    const report = await lintFiles({
      "a/b.yaml": fluxKustomization({ path: "b" }, "b"),
      "b/a.yaml": fluxKustomization({ path: "a" }, "a"),
    });
    expect(deployedUnits(report)).toEqual(["a: flux", "b: flux"]);
  });
});

describe("a deployer's URL is compared with the git remotes", () => {
  const deployers = {
    "Argo CD": application({ source: { path: "web" } }),
    Flux: joinDocuments(
      fluxKustomization({ path: "web" }),
      fluxSource("GitRepository", "flux-system", { url: REPOSITORY }),
    ),
  };
  test.each(Object.entries(deployers))("%s", async (_, deployer) => {
    const repo = createRepo({ "app.yaml": deployer, "web/web.yaml": SCALED });
    repo.git("remote", "add", "origin", "https://example.com/other.git");
    expect((await lintIn(repo)).findings).toMatchObject([
      { rule: "not-checked", message: expect.stringContaining("repository") },
      { file: "web/web.yaml", severity: "warning" },
    ]);
    repo.git("remote", "add", "upstream", "git@example.com:Shop");
    expect(headlines(await lintIn(repo, WITHOUT_NAMESPACES))).toEqual([scaledAt("web/web.yaml")]);
  });
});

test.each([
  ["Argo CD", application({ source: { path: "gone" } })],
  ["Flux", fluxKustomization({ path: "./gone" })],
])("a path that %s does not find is a notice", async (_, deployer) => {
  expect((await lintFiles({ "app.yaml": deployer })).findings).toMatchObject([
    {
      severity: "notice",
      message: expect.stringContaining("`gone`"),
      excerpt: { text: expect.stringContaining("path:") },
    },
  ]);
});

describe("an ArtifactGenerator's copies are followed backwards", () => {
  const generator = (copy, kind = "GitRepository") =>
    object("source.extensions.fluxcd.io/v1beta1", "ArtifactGenerator", "all", {
      spec: { sources: [{ alias: "repo", kind, name: "flux-system" }], artifacts: [{ name: "apps", copy }] },
    });
  test.each([
    ["a wildcard", "./live", generator([{ from: "@repo/apps/web/**", to: "@artifact/live/" }]), ["apps/web: flux"]],
    ["a folder", "./web", generator([{ from: "@repo/apps/web/", to: "@artifact/" }]), ["apps/web: flux"]],
    [
      "a folder below the path",
      "./",
      generator([{ from: "@repo/apps/web/**", to: "@artifact/a/" }]),
      ["apps/web: flux"],
    ],
    ["another source's root", "./", generator([{ from: "@repo/**", to: "@artifact/" }], "OCIRepository"), []],
    ["no generator", "./", "", []],
  ])("%s", async (_, path, artifacts, units) => {
    const report = await lintFiles({
      "cluster/artifacts.yaml": artifacts,
      "cluster/web.yaml": fluxKustomization({ path, sourceRef: { kind: "ExternalArtifact", name: "apps" } }),
      "apps/web/web.yaml": SCALED,
    });
    expect(deployedUnits(report)).toEqual(units);
  });
});

describe("the report says how each applier is known", () => {
  const files = {
    "app.yaml": application({ source: { path: "web" }, ignoreDifferences: [REPLICAS], syncPolicy: RESPECT }),
    "web/web.yaml": SCALED,
    "other/web.yaml": SCALED,
  };

  test("in --show-units and in the JSON", () => {
    const folder = createFolder(files);
    expect(runCli(folder, ["--show-units"]).stdout).toContain("web: argocd (Argo CD's Application `web`), 2 objects\n");
    expect(JSON.parse(runCli(folder, ["--format", "json"]).stdout).units).toEqual([
      {
        unit: "plain files",
        applier: "kubectl-ssa",
        fieldManager: "kubectl",
        reason: expect.stringContaining("a guess"),
        objects: 3,
      },
      {
        unit: "web",
        applier: "argocd",
        fieldManager: "argocd-controller",
        reason: "Argo CD's Application `web`",
        deployer: "app.yaml",
        objects: 2,
      },
    ]);
  });

  test("a guess gives at most a warning, until the applier is named", async () => {
    expect((await lintFiles(files)).findings).toMatchObject([
      { file: "other/web.yaml", severity: "warning", message: expect.stringContaining("a guess") },
    ]);
    expect(await findingsIn({ ...files, ".ssa-lint.yaml": "applier: kubectl-client" })).toEqual([
      scaledAt("other/web.yaml"),
    ]);
  });
});
