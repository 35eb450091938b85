import { expect, test } from "@jest/globals";
import { headlines } from "../../support/cli.js";
import {
  applicationSet,
  chartIn,
  deployedUnits,
  findingsIn,
  kustomization,
  lintChange,
  lintFiles,
  REPLICAS,
  REPOSITORY,
  RESPECT,
  SCALED,
  scaledAt,
} from "../../support/deployers.js";

const FILES = {
  "shop/eu/web.yaml": SCALED,
  "shop/us/web.yaml": SCALED,
  "blog/eu/web.yaml": SCALED,
  "clusters/europe/config.json": '{"cluster": {"region": "eu"}, "apps": [{"app": "blog"}]}',
};

const list = (...elements) => ({ list: { elements } });
const git = (settings) => ({ git: { repoURL: REPOSITORY, ...settings } });
const configs = git({ files: [{ path: "clusters/*.json" }] });
const matrix = (...generators) => ({ matrix: { generators } });
const merge = (...generators) => ({ merge: { mergeKeys: ["name"], generators } });
const regions = list({ region: "eu" }, { region: "us" });

test.each([
  ["list", list({ region: "eu" }), "shop/{{region}}", ["shop/eu"]],
  ["Go templates and filters", list({ at: { region: "EU" } }), "shop/{{ .at.region | lower }}", ["shop/eu"]],
  [
    "git directories",
    git({ directories: [{ path: "*/eu" }, { path: "blog/*", exclude: true }] }),
    "{{path}}",
    ["shop/eu"],
  ],
  ["path segments", git({ directories: [{ path: "blog/*" }] }), "shop/{{ index .path.segments 1 }}", ["shop/eu"]],
  ["git files", configs, "shop/{{cluster.region}}", ["shop/eu"]],
  ["matrix", matrix(list({ app: "shop" }), regions), "{{app}}/{{region}}", ["shop/eu", "shop/us"]],
  [
    "matrix, with the first's parameters",
    matrix(list({ app: "blog" }), git({ directories: [{ path: "{{app}}/*" }] })),
    "{{.path.path}}",
    ["blog/eu"],
  ],
  [
    "matrix, with computed elements",
    matrix(configs, { list: { elementsYaml: "{{ .apps | toJson }}" } }),
    "{{.app}}/eu",
    ["blog/eu"],
  ],
  [
    "merge",
    merge(list({ name: "a", region: "eu" }), list({ name: "a", region: "us" }, { name: "b", region: "eu" })),
    "shop/{{region}}",
    ["shop/us"],
  ],
  [
    "merge over unknown clusters",
    merge({ clusters: { values: { at: "eu" } } }, list({ name: "a", "values.at": "us" })),
    "shop/{{values.at}}",
    ["shop/eu", "shop/us"],
  ],
  ["a selector's labels", { ...regions, selector: { matchLabels: { region: "us" } } }, "shop/{{region}}", ["shop/us"]],
  [
    "a selector's expressions",
    { ...regions, selector: { matchExpressions: [{ key: "region", operator: "NotIn", values: ["us"] }] } },
    "shop/{{region}}",
    ["shop/eu"],
  ],
  [
    "a generator's own template",
    { list: { elements: [{}], template: { spec: { source: { path: "blog/eu", repoURL: "" } } } } },
    "shop/eu",
    ["blog/eu"],
  ],
  ["clusters", { clusters: {} }, "shop/{{name}}", ["shop/eu", "shop/us"]],
  ["pull requests", { pullRequest: {} }, "{{branch}}/eu", ["blog/eu", "shop/eu"]],
  ["a plugin", { plugin: {} }, "{{ .app }}/us", ["shop/us"]],
  ["a path of wildcards alone", { scmProvider: {} }, "{{app}}/{{region}}", []],
])("%s", async (_, generator, path, folders) => {
  const report = await lintFiles({ ...FILES, "set.yaml": applicationSet([generator], { source: { path } }) });
  expect(deployedUnits(report)).toEqual(folders.map((folder) => `${folder}: argocd`));
});

test("a wildcard spans folders if it must", async () => {
  const set = applicationSet([{ clusters: {} }], { source: { path: "{{metadata.annotations.root}}/web" } });
  expect(await findingsIn({ "set.yaml": set, "teams/a/web/web.yaml": SCALED })).toEqual([
    scaledAt("teams/a/web/web.yaml"),
  ]);
});

test("a wildcard does not take a base for an overlay", async () => {
  const patches = [{ target: { kind: "Deployment" }, patch: "- {op: remove, path: /spec/replicas}" }];
  const report = await lintFiles({
    "set.yaml": applicationSet([{ clusters: {} }], { source: { path: "web/{{name}}" } }),
    "web/base/kustomization.yaml": kustomization({ resources: ["web.yaml"] }),
    "web/base/web.yaml": SCALED,
    "web/eu/kustomization.yaml": kustomization({ resources: ["../base"], patches }),
  });
  expect([headlines(report), deployedUnits(report)]).toEqual([[], ["web/eu: argocd"]]);
});

test("a wildcard in a values file takes each file, and one in the values does no harm", async () => {
  const helm = { valueFiles: ["in-{{name}}.yaml"], values: "server: {{server}}" };
  const report = await lintFiles({
    ...chartIn("web"),
    "web/in-eu.yaml": "autoscaling: false",
    "web/in-us.yaml": "autoscaling: true",
    "set.yaml": applicationSet([{ clusters: {} }], { source: { path: "web", helm } }),
  });
  expect([headlines(report), deployedUnits(report)]).toEqual([
    [scaledAt("web/templates/web.yaml")],
    ["web: argocd", "web: argocd"],
  ]);
});

test("a template patch applies where its condition holds", async () => {
  const templatePatch = `{{- if .scaled }}\nspec: {ignoreDifferences: [${JSON.stringify(REPLICAS)}]}\n{{- end }}`;
  const generator = list({ region: "eu", scaled: true }, { region: "us", scaled: false });
  const set = applicationSet(
    [generator],
    { source: { path: "shop/{{.region}}" }, syncPolicy: RESPECT },
    { templatePatch },
  );
  expect(await findingsIn({ "set.yaml": set, "shop/eu/web.yaml": SCALED, "shop/us/web.yaml": SCALED })).toEqual([
    scaledAt("shop/us/web.yaml"),
  ]);
});

test("a change to a generator's file affects the unit that it sets up", async () => {
  const source = { path: "web", helm: { parameters: [{ name: "autoscaling", value: "{{scaled}}" }] } };
  const base = {
    ...chartIn("web"),
    "set.yaml": applicationSet([configs], { source }),
    "clusters/a.json": '{"scaled": false}',
  };
  expect(headlines(await lintChange(base, { "clusters/a.json": '{"scaled": true}' }))).toEqual([
    scaledAt("web/templates/web.yaml"),
  ]);
});
