// What a change causes by way of a chart that no file of the repository spells out.
import { afterAll, beforeEach, describe, expect, test } from "@jest/globals";
import { MAX_SEARCHED } from "../../../src/scope/third-party.js";
import { serveCharts } from "../../support/chart-server.js";
import { statusesOf } from "../../support/coverage.js";
import {
  application,
  chartIn,
  configMap,
  fluxKustomization,
  helmRelease,
  kustomization,
  lintChange,
  object,
} from "../../support/deployers.js";
import { openPullRequest } from "../../support/github/scenario.js";
import { autoscaler, crd, deployment } from "../../support/manifests.js";
import { CLEAN_ENV, createFolder } from "../../support/repo.js";

const CHART = { "web/Chart.yaml": chartIn("web")["web/Chart.yaml"] };
const widget = (spec) => object("example.com/v1", "Widget", "small", spec);
const server = await serveCharts({
  "1.0.0": { ...CHART, "web/templates/crd.yaml": crd() },
  "2.0.0": { ...CHART, "web/templates/widget.yaml": widget({ size: "s" }) },
  "3.0.0": { ...CHART, "web/templates/web.yaml": deployment({ replicas: 2 }), "web/templates/hpa.yaml": autoscaler() },
});
afterAll(() => server.close());
beforeEach(() => void (server.requests.length = 0));

const URL = `http://${server.host}/charts`;
const remote = (targetRevision, name = "web") =>
  application({ source: { repoURL: URL, chart: "web", targetRevision } }, name);

const lintFetching = (base, change) =>
  lintChange(base, change, { allowRemote: ["base"], env: { ...CLEAN_ENV, XDG_CACHE_HOME: createFolder().root } });
const newRulesOf = ({ findings }) => findings.filter(({ isNew }) => isNew).map(({ rule }) => rule);

describe("a changed custom resource", () => {
  const [GOOD, BAD] = [{ "own/widget.yaml": widget({ size: "s" }) }, { "own/widget.yaml": widget({ size: 1 }) }];

  test("is judged by the CRD of a remote chart", async () => {
    expect(newRulesOf(await lintFetching({ ...GOOD, "app.yaml": remote("1.0.0") }, BAD))).toEqual(["wrong-type"]);
  });

  test("is judged by the CRD of a packaged chart", async () => {
    const archive = Buffer.from(await (await fetch(`${URL}/web-1.0.0.tgz`)).arrayBuffer());
    const base = {
      ...GOOD,
      "shop/Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\ndependencies: [{name: web, version: 1.0.0}]\n",
      "shop/charts/web-1.0.0.tgz": archive,
    };
    expect(newRulesOf(await lintChange(base, BAD))).toEqual(["wrong-type"]);
  });

  test("fetches nothing for a new image", async () => {
    const at = (image) => ({ "own/widget.yaml": widget({ image }) });
    const { summary } = await lintFetching({ ...at("web:1.0"), "app.yaml": remote("1.0.0") }, at("web:1.1"));
    expect([summary.verdict, server.requests]).toEqual(["passed", []]);
  });

  test("is partial if there are too many charts to search", async () => {
    const apps = Array.from({ length: MAX_SEARCHED + 1 }, (_, i) => [`apps/${i}.yaml`, remote("1.0.0", `web-${i}`)]);
    const report = await lintFetching({ ...GOOD, ...Object.fromEntries(apps) }, BAD);
    expect([statusesOf(report), server.requests]).toEqual([{ "own/widget.yaml": "partial" }, []]);
  });
});

test.each([
  ["an Application", { "app.yaml": remote("2.0.0") }],
  [
    "a kustomization",
    { "app/kustomization.yaml": kustomization({ helmCharts: [{ name: "web", repo: URL, version: "2.0.0" }] }) },
  ],
])("a changed CRD is tried on the remote chart of %s", async (_, user) => {
  const change = { "crds/crd.yaml": crd().replace("type: string", "type: integer") };
  expect(newRulesOf(await lintFetching({ ...user, "crds/crd.yaml": crd() }, change))).toEqual(["wrong-type"]);
});

describe("a second deployer is found if the object's name is made by", () => {
  const template = {
    ...CHART,
    "web/templates/config.yaml":
      "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  labels: {}\n  name: {{ .Release.Name }}-settings\ndata: {a: b}\n",
  };
  const fluxOwn = { "own.yaml": fluxKustomization({ path: "./own" }, "own") };
  test.each([
    [
      "an Application's chart",
      {
        ...template,
        "a.yaml": application({ source: { path: "web" } }),
        "b.yaml": application({ source: { path: "own" } }, "own"),
      },
    ],
    [
      "a variable",
      {
        ...fluxOwn,
        "flux.yaml": fluxKustomization({ path: "./other", postBuild: { substitute: { APP: "web" } } }),
        "other/config.yaml": configMap("${APP}-settings", { a: "b" }),
      },
    ],
  ])("%s", async (_, base) => {
    const own = (name) => ({ "own/config.yaml": configMap(name, { a: "c" }) });
    expect(newRulesOf(await lintChange({ ...base, ...own("own") }, own("web-settings")))).toEqual([
      "object-declared-twice",
    ]);
  });

  test("a HelmRelease's chart", async () => {
    const sourceRef = { kind: "GitRepository", name: "flux-system" };
    const release = (chart) => helmRelease({ chart: { spec: { chart, sourceRef } } });
    const own = (name) => ({ "shop/templates/config.yaml": configMap(name, { a: "c" }) });
    const base = {
      ...template,
      ...fluxOwn,
      ...own("own"),
      "shop/Chart.yaml": CHART["web/Chart.yaml"],
      "own/release.yaml": release("./shop").replace("name: web", "name: shop"),
      "flux.yaml": fluxKustomization({ path: "./other" }),
      "other/release.yaml": release("./web"),
    };
    expect(newRulesOf(await lintChange(base, own("web-settings")))).toEqual(["object-declared-twice"]);
  });
});

test("the Action renders a chart's new version with `allow-remote: base`, and is incomplete without it", async () => {
  const { github, run } = await openPullRequest({ "app.yaml": remote("1.0.0") }, { "app.yaml": remote("3.0.0") });
  expect(await run()).toMatchObject({ status: 0, outputs: { verdict: "incomplete" } });
  expect(server.requests).toEqual([]);
  expect(await run({ "allow-remote": "base" })).toMatchObject({ status: 1, outputs: { verdict: "failed" } });
  expect(github.comments).toMatchObject([{ path: "app.yaml", body: expect.stringContaining("autoscaled-replicas") }]);
});

test("an annotation on a CRD and on its object fetches no chart", async () => {
  const base = { "app.yaml": remote("2.0.0"), "own/all.yaml": `${crd()}---\n${widget({ size: "s" })}` };
  const own = (rest) => ({ "own/kustomization.yaml": kustomization({ resources: ["all.yaml"], ...rest }) });
  const { summary } = await lintFetching({ ...base, ...own({}) }, own({ commonAnnotations: { team: "shop" } }));
  expect([summary.verdict, server.requests]).toEqual(["passed", []]);
});
