import { describe, expect, test } from "@jest/globals";
import { parse } from "yaml";
import { headlines, runCli } from "../../support/cli.js";
import { chartIn, deployedUnits, kustomization, lineOf, lintFiles, SCALED } from "../../support/deployers.js";
import { autoscaler, deployment, joinDocuments, lines } from "../../support/manifests.js";
import { claim, fluxCluster, planOfChange, release, resource, settings, sync } from "../../support/plan.js";
import { createFolder } from "../../support/repo.js";

const API = "fluxcd.controlplane.io/v1";
const set = (spec, metadata = {}) => resource(`${API} ResourceSet`, "all-apps", { spec }, metadata);
const provider = (name, spec, metadata = {}) =>
  resource(`${API} ResourceSetInputProvider`, name, { spec: { type: "Static", ...spec } }, metadata);
const resources = (...manifests) => manifests.map((text) => parse(text));
const named = (name, metadata = {}) => settings(name, "fast", metadata);
const inShop = (files) => ({ ...fluxCluster("cluster", sync("shop")), ...files });
const withSet = (spec, ...others) => inShop({ "shop/set.yaml": joinDocuments(set(spec), ...others) });
const NAME = "<< inputs.name >>";

async function namesMadeBy(spec, ...others) {
  const { report } = await planOfChange(inShop({ "shop/old.yaml": named("old") }), withSet(spec, ...others));
  return report.plan.flatMap(({ object }) => (object.kind === "ConfigMap" ? object.name : [])).sort();
}

describe("the objects of a ResourceSet", () => {
  const inputs = [{ name: "a" }, { name: "b" }];
  const labels = { team: "shop" };
  const PROVIDERS = [
    provider("east-1", { defaultValues: { name: "east" } }, { labels }),
    provider("west", { defaultValues: { name: "west" } }),
  ];
  const switched = {
    annotations: { "fluxcd.controlplane.io/reconcile": '<< if eq inputs.name "a" >>disabled<< end >>' },
  };

  test.each([
    ["each input", { inputs, resources: resources(named(NAME)) }, ["a", "b"]],
    ["no input", { resources: resources(named("one")) }, ["one"]],
    ["the first of equal ones", { inputs, resources: resources(named("one")) }, ["one"]],
    ["all that are not disabled", { inputs, resources: resources(named(NAME, switched)) }, ["b"]],
    ["steps", { inputs, steps: [{ name: "one", resourcesTemplate: named(NAME) }] }, ["a", "b"]],
    [
      "a named provider",
      { inputs, inputsFrom: [{ name: "west" }], resources: resources(named(NAME)) },
      ["a", "b", "west"],
    ],
    [
      "a selector",
      { inputsFrom: [{ selector: { matchLabels: labels } }], resources: resources(named(NAME)) },
      ["east"],
    ],
    [
      "permutations",
      {
        inputs,
        inputsFrom: [{ name: "east-1" }],
        inputStrategy: { name: "Permute" },
        resources: resources(named("<< inputs.all_apps.name >>-<< inputs.east_1.name >>")),
      },
      ["a-east", "b-east"],
    ],
    [
      "a loop",
      {
        inputs: [{ teams: ["R&D", "Web Shop!"] }],
        resourcesTemplate: `<<- range $team := inputs.teams >>\n---\n${named("<< slugify $team >>")}<<- end >>\n`,
      },
      ["randd", "web-shop"],
    ],
  ])("come from %s", async (_, spec, names) => {
    expect(await namesMadeBy(spec, ...PROVIDERS)).toEqual(names);
  });

  test("lay claims on the objects beside the set", async () => {
    const spec = { inputs: [{ name: "web" }], resources: resources(autoscaler().replaceAll("web", NAME)) };
    const report = await lintFiles({ ...withSet(spec), "shop/web.yaml": deployment({ replicas: 2 }) });
    expect(headlines(report)).toEqual(["shop/web.yaml:5 error autoscaled-replicas"]);
  });

  test("lay claims on a changed plain file in another folder", async () => {
    const base = {
      "scale/set.yaml": set({
        resources: resources(autoscaler().replace("metadata: {", "metadata: {namespace: default, ")),
      }),
    };
    const { flagged } = await planOfChange(
      { ...base, "web/web.yaml": deployment() },
      { "web/web.yaml": deployment({ replicas: 2 }) },
    );
    expect(flagged.map(({ rule }) => rule)).toEqual(["autoscaled-replicas"]);
  });

  const TEMPLATE = SCALED.replace("replicas: 2", "replicas: << inputs.count >>");
  const LOOP = `<<- range inputs.teams >>\n# << . >>\n<<- end >>\n${TEMPLATE}`;
  test.each([
    ["resources", { resources: resources(...TEMPLATE.split("---\n")) }, {}],
    ["resourcesTemplate", { resourcesTemplate: LOOP }, {}],
    [
      "a kustomization",
      { resourcesTemplate: LOOP },
      { "shop/kustomization.yaml": kustomization({ resources: ["set.yaml"] }) },
    ],
  ])("are traced to the line in %s, which no fix deletes", async (_, spec, files) => {
    const inputs = [{ count: 2, teams: ["a", "b", "c"] }];
    const { findings } = await lintFiles({ ...withSet({ inputs, ...spec }), ...files });
    expect(findings.map((each) => [each.rule, lineOf(each), each.fix])).toEqual([
      ["autoscaled-replicas", "replicas: << inputs.count >>", undefined],
    ]);
  });

  test.each([
    ["<< inputs.size >>", ["wrong-type"]],
    ["<< inputs.size | quote >>", []],
  ])("get the type that %s has once it is filled in", async (mode, rules) => {
    const { findings } = await lintFiles(
      withSet({ inputs: [{ size: "3" }], resources: resources(settings("a", mode)) }),
    );
    expect(findings.map(({ rule }) => rule)).toEqual(rules);
  });

  test("get `commonMetadata`, and need no data where the operator copies it", async () => {
    const annotations = { "fluxcd.controlplane.io/copyFrom": "flux-system/pull" };
    const pull = resource("v1 Secret", "pull", { type: "kubernetes.io/dockerconfigjson" }, { annotations });
    const { findings } = await lintFiles({
      ...withSet({ commonMetadata: { labels: { a: "b c" } }, resources: resources(pull) }),
      "shop/kustomization.yaml": kustomization({ resources: ["set.yaml"] }),
    });
    expect(findings.map(({ field }) => field)).toEqual([".metadata.labels.a"]);
  });
});

test("a copied Secret may have had all along the type that a change spells out", async () => {
  const annotations = { "fluxcd.controlplane.io/copyFrom": "flux-system/pull" };
  const files = (rest) => withSet({ resources: resources(resource("v1 Secret", "pull", rest, { annotations })) });
  expect((await planOfChange(files({}), files({ type: "kubernetes.io/dockerconfigjson" }))).findings).toEqual([]);
});

describe("what cannot be built", () => {
  const PULLS = provider("pulls", { type: "GitHubPullRequest", defaultValues: { count: 2 } });
  const inputsFrom = [{ name: "pulls" }];

  test.each([
    [[PULLS], "only the cluster has the inputs"],
    [[], "`pulls` is not in this repository"],
  ])("is a gap on the line of the provider, and no fault", async (others, reason) => {
    const template = settings("app-<< inputs.id >>", "<< inputs.branch | slugify | quote >>", {
      labels: { sha: "<< inputs.sha >>" },
    });
    const { findings, coverage } = await lintFiles(withSet({ inputsFrom, resources: resources(template) }, ...others));
    expect(findings.map((each) => [each.severity, lineOf(each)])).toEqual([["notice", "- name: pulls"]]);
    expect(coverage).toMatchObject([
      { status: "partial", reason: expect.stringContaining(reason), lines: [[1, expect.any(Number)]] },
    ]);
  });

  test("leaves a warning for what holds for any input", async () => {
    const { findings } = await lintFiles(withSet({ inputsFrom, resourcesTemplate: SCALED }, PULLS));
    expect(findings.map(({ rule, severity }) => `${severity} ${rule}`)).toContain("warning autoscaled-replicas");
  });

  test.each(["<< if inputs.draft >>a: b<< end >>", "a: << uuidv4 >>"])(
    "costs only the document of %s",
    async (line) => {
      const resourcesTemplate = joinDocuments(named("whole"), `${named("holed")}${lines(line)}`);
      expect(await namesMadeBy({ inputsFrom, resourcesTemplate }, PULLS)).toEqual(["whole"]);
    },
  );

  test("is an error on the template's line if a new input lacks a key, and deletes nothing", async () => {
    const files = (inputs) => withSet({ inputs, resources: resources(claim(NAME)) });
    const { flagged, steps } = await planOfChange(files([{ name: "a" }]), files([{ name: "a" }, { nmae: "b" }]));
    expect(flagged.map((each) => [each.severity, each.rule, lineOf(each)])).toEqual([
      ["error", "render-failed", `name: ${NAME}`],
    ]);
    expect(steps).toEqual(["update ResourceSet/all-apps"]);
  });

  test("on standard input is a gap", () => {
    const { stdout } = runCli(createFolder({}), ["-", "--format", "json"], {
      input: set({ resourcesTemplate: SCALED }),
    });
    expect(JSON.parse(stdout).coverage).toMatchObject([{ file: "<stdin>", status: "partial" }]);
  });

  test.each([
    ["it takes more than", "<< $a := list 1 >><< range until 99 >><< $a = list $a $a >><< end >><< toJson $a >>"],
    ["more than the limit", '<< join (indent 300000 "x") (until 20000) >>'],
    ["past a limit on size", "<< range until 11000 >>\n---\na: b\n<< end >>"],
    ["calls inside each other", `<< 1${" | int".repeat(30_000)} >>`],
  ])("stops at a limit with `%s`", async (reason, resourcesTemplate) => {
    const { findings } = await lintFiles(withSet({ resourcesTemplate }));
    expect(findings.map(({ message }) => message)).toEqual([expect.stringContaining(reason)]);
  });
});

describe("the deployers that a ResourceSet makes", () => {
  const inputs = [{ name: "web" }];
  const made = sync(NAME, { sourceRef: { kind: "OCIRepository", name: "own" } });

  test("are followed", async () => {
    const report = await lintFiles({
      ...withSet({ inputs, resources: resources(sync(NAME)) }),
      "web/web.yaml": SCALED,
    });
    expect(deployedUnits(report)).toContain("web: flux");
    expect(headlines(report)).toEqual(["web/web.yaml:5 error autoscaled-replicas"]);
    expect(report.coverage).toEqual([]);
  });

  test("read the sources that it makes", async () => {
    const source = resource("source.toolkit.fluxcd.io/v1 GitRepository", "own", {
      spec: { url: "https://example.com/shop.git", ignore: "hpa.yaml" },
    });
    const spec = { inputs, resources: resources(source, made.replace("OCI", "Git")) };
    const files = { "web/web.yaml": deployment({ replicas: 2 }), "web/hpa.yaml": autoscaler() };
    expect(deployedUnits(await lintFiles({ ...withSet(spec), ...files }))).toContain("web: flux");
    expect((await lintFiles({ ...withSet(spec), ...files })).units().find(({ unit }) => unit === "web")?.objects).toBe(
      1,
    );
  });

  test("render a chart with the values of each input, also when only a provider changes", async () => {
    const web = release("web", { values: { autoscaling: "<< inputs.scales >>" } });
    const scales = (value) => ({ "providers/web.yaml": provider("web", { defaultValues: { scales: value } }) });
    const base = { ...withSet({ inputsFrom: [{ name: "web" }], resources: resources(web) }), ...chartIn("chart") };
    const { findings } = await planOfChange({ ...base, ...scales(false) }, scales(true));
    expect(findings).toEqual(["error autoscaled-replicas Deployment/web chart/templates/web.yaml"]);
  });
});

describe("pruning", () => {
  const both = [{ name: "a" }, { name: "b" }];
  const files = (inputs, template = claim(NAME), metadata = {}) =>
    inShop({
      "shop/keep.yaml": named("keep"),
      "shop/set.yaml": set({ inputs, resources: resources(template) }, metadata),
    });
  const annotated = (name) => ({ annotations: { [`fluxcd.controlplane.io/${name}`]: "disabled" } });
  const GONE = { "shop/set.yaml": null };
  const DATA = { "a/data.yaml": claim("a"), "b/data.yaml": claim("b") };

  test.each([
    ["an input goes", files(both), files([both[0]]), ["error data-loss PersistentVolumeClaim/b"]],
    ["the set goes", files(both), GONE, ["error data-loss ResourceSet/all-apps"]],
    [
      "the input of a Kustomization goes",
      { ...files(both, sync(NAME)), ...DATA },
      files([both[0]], sync(NAME)),
      ["error data-loss Kustomization/b"],
    ],
    [
      "a set of Kustomizations goes",
      { ...files(both, sync(NAME)), ...DATA },
      GONE,
      ["error data-loss ResourceSet/all-apps"],
    ],
    [
      "a set of releases goes",
      { ...files([both[0]], release(NAME)), ...chartIn("chart"), "chart/templates/data.yaml": claim("data") },
      GONE,
      ["error data-loss ResourceSet/all-apps"],
    ],
    ["the object is protected", files(both, claim(NAME, annotated("prune"))), GONE, []],
    ["the set is suspended", files(both, claim(NAME), annotated("reconcile")), GONE, []],
    ["the inputs only change places", files(both), files(both.toReversed()), []],
  ])("when %s", async (_, base, change, expected) => {
    const { findings } = await planOfChange(base, change);
    expect(findings.map((finding) => finding.replace(/ \S+$/, ""))).toEqual(expected);
  });
});
