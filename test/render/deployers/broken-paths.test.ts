import { headlines, lintIn } from "../../support/cli.js";
import {
  application,
  applicationSet,
  chartIn,
  configMap,
  fluxKustomization,
  fluxSource,
  helmRelease,
  kustomization,
  lineOf,
  REPOSITORY,
  requestFor,
} from "../../support/deployers.js";
import { createChange, type Files } from "../../support/repo.js";

const SETTINGS = configMap("settings", { size: "small" });
const FOLDER = { "shop/settings.yaml": SETTINGS };
const RENAMED = { shop: null, "store/settings.yaml": SETTINGS };
const OTHER = "https://example.com/other.git";

const git = (spec = {}) => ({
  "flux/git.yaml": fluxSource("GitRepository", "flux-system", { url: REPOSITORY, ...spec }),
});
const flux = (spec = {}) => ({ "flux/shop.yaml": fluxKustomization({ path: "./shop", ...spec }) });
const argo = (source = {}) => ({ "argo/shop.yaml": application({ source: { path: "shop", ...source } }) });
const release = (spec = {}) => ({
  "flux/web.yaml": helmRelease({
    chart: { spec: { chart: "./charts/web", sourceRef: { kind: "GitRepository", name: "flux-system" }, ...spec } },
  }),
});
const remoteChart = (values = {}) => ({
  "argo/web.yaml": application({
    sources: [
      { repoURL: "https://charts.example.com", chart: "web", helm: { valueFiles: ["$values/values/web.yaml"] } },
      { repoURL: REPOSITORY, ref: "values", ...values },
    ],
  }),
});
const VALUES = { "values/web.yaml": "replicaCount: 3\n" };
const CHART = {
  ...chartIn("charts/web"),
  "charts/web/templates/hpa.yaml": "",
  "charts/web/live.yaml": "replicaCount: 3\n",
};

function lintWithRemote(base: Files, change: Files, request = {}) {
  const repo = createChange(base, change);
  repo.git("remote", "add", "origin", REPOSITORY);
  return lintIn(repo, { base: "main", ...requestFor(base, change), ...request });
}

/** The severity and the line of each error and warning. */
async function faultsOf(base: Files, change: Files, request = {}): Promise<string[]> {
  const { findings } = await lintWithRemote(base, change, request);
  return findings
    .filter(({ severity }) => severity !== "notice")
    .map(({ severity, file, line }) => `${severity} ${lineAt({ ...base, ...change }[file], line)}`);
}

function lineAt(text, line: number): string {
  return text.split("\n")[line - 1].trim();
}

test.each<[string, Files, Files, string]>([
  ["a Kustomization's folder is renamed", { ...git(), ...flux(), ...FOLDER }, RENAMED, "error path: ./shop"],
  ["its path is misspelt", { ...git(), ...flux(), ...FOLDER }, flux({ path: "./shpo" }), "error path: ./shpo"],
  ["a new one has no folder", git(), flux(), "warning path: ./shop"],
  ["its source is not declared here", { ...flux(), ...FOLDER }, RENAMED, "warning path: ./shop"],
  [
    "it follows another branch",
    { ...git({ ref: { branch: "live" } }), ...flux(), ...FOLDER },
    RENAMED,
    "warning path: ./shop",
  ],
  ["it is suspended", { ...git(), ...flux({ suspend: true }), ...FOLDER }, RENAMED, "warning path: ./shop"],
  [
    "its source is an OCI artifact",
    { ...flux({ sourceRef: { kind: "OCIRepository", name: "shop" } }), ...FOLDER },
    RENAMED,
    "warning path: ./shop",
  ],
  [
    "its folder becomes a submodule",
    { ...git(), ...flux(), ...FOLDER },
    { shop: null, ".gitmodules": '[submodule "shop"]\n\tpath = shop\n' },
    "warning path: ./shop",
  ],
  [
    "an overlay patches its path",
    {
      ...git(),
      ...flux(),
      ...FOLDER,
      "flux/kustomization.yaml": kustomization({ resources: ["git.yaml", "shop.yaml"] }),
    },
    {
      "flux/kustomization.yaml": kustomization({
        resources: ["git.yaml", "shop.yaml"],
        patches: [{ path: "patch.yaml" }],
      }),
      "flux/patch.yaml": fluxKustomization({ path: "./shpo" }),
    },
    "error path: ./shpo",
  ],
  [
    "a HelmRelease's chart is deleted",
    { ...git(), ...release(), ...CHART },
    { charts: null },
    "error chart: ./charts/web",
  ],
  ["its chart's path is misspelt", { ...git(), ...release(), ...CHART }, release({ chart: "web" }), "error chart: web"],
  [
    "its values file is deleted",
    { ...git(), ...release({ valuesFiles: ["charts/web/live.yaml"] }), ...CHART },
    { "charts/web/live.yaml": null },
    "error - charts/web/live.yaml",
  ],
  ["an Application's folder is renamed", { ...argo(), ...FOLDER }, RENAMED, "error path: shop"],
  ["an Application's path is misspelt", { ...argo(), ...FOLDER }, argo({ path: "shpo" }), "error path: shpo"],
  [
    "an Application's values file is deleted",
    { ...argo({ path: "charts/web", helm: { valueFiles: ["live.yaml"] } }), ...CHART },
    { "charts/web/live.yaml": null },
    "error - live.yaml",
  ],
  [
    "the values file of a chart that may not be fetched is deleted",
    { ...remoteChart(), ...VALUES },
    { values: null },
    "error - $values/values/web.yaml",
  ],
  [
    "one folder of an ApplicationSet's list is renamed",
    {
      "argo/set.yaml": applicationSet([{ list: { elements: [{ app: "shop" }, { app: "blog" }] } }], {
        source: { path: "{{app}}" },
      }),
      "blog/settings.yaml": configMap("blog", {}),
      ...FOLDER,
    },
    RENAMED,
    'error path: "{{app}}"',
  ],
])("is a finding: %s", async (_, base, change, fault) => {
  expect(await faultsOf(base, change)).toEqual([fault]);
});

test.each<[string, Files, Files]>([
  [
    "the path is renamed with its folder",
    { ...git(), ...flux(), ...FOLDER },
    { ...RENAMED, ...flux({ path: "store" }) },
  ],
  [
    "the deployer is deleted with its folder",
    { ...git(), ...flux(), ...FOLDER },
    { shop: null, "flux/shop.yaml": null },
  ],
  ["the path was missing before", { ...git(), ...flux() }, flux({ prune: true })],
  ["the source is another repository", { ...git({ url: OTHER }), ...flux(), ...FOLDER }, RENAMED],
  ["the source is pinned to a tag", { ...git({ ref: { tag: "v1.0.0" } }), ...flux(), ...FOLDER }, RENAMED],
  ["a new deployer's source is unknown", FOLDER, flux({ path: "elsewhere" })],
  ["the path has a variable", { ...git(), ...flux(), ...FOLDER }, flux({ path: "./${APP}" })],
  [
    "the folder moves to another source",
    { ...git(), ...flux(), ...FOLDER },
    { shop: null, ...flux({ sourceRef: { kind: "GitRepository", name: "shop" } }) },
  ],
  ["an Application moves to another repository", { ...argo(), ...FOLDER }, { shop: null, ...argo({ repoURL: OTHER }) }],
  ["an Application is pinned to a tag", { ...argo({ targetRevision: "v1.2.0" }), ...FOLDER }, RENAMED],
  ["the values are in another repository", { ...remoteChart({ repoURL: OTHER }), ...VALUES }, { values: null }],
  [
    "missing values files are ignored",
    { ...argo({ path: "charts/web", helm: { valueFiles: ["live.yaml"], ignoreMissingValueFiles: true } }), ...CHART },
    { "charts/web/live.yaml": null },
  ],
  [
    "a git generator follows the folders",
    {
      "argo/set.yaml": applicationSet([{ git: { repoURL: REPOSITORY, directories: [{ path: "s*" }] } }], {
        source: { path: "{{path}}" },
      }),
      ...FOLDER,
    },
    RENAMED,
  ],
])("is no finding: %s", async (_, base, change) => {
  expect(await faultsOf(base, change)).toEqual([]);
});

test("the finding names the path and the doubt, and takes the place of the notice", async () => {
  const report = await lintWithRemote({ ...flux(), ...FOLDER }, flux({ path: "./shpo" }));
  expect(headlines(report)).toEqual(["flux/shop.yaml:9 warning render-failed"]);
  expect(lineOf(report.findings[0])).toBe("path: ./shpo");
  expect(report.findings[0].message).toBe(
    "Flux's Kustomization `web` needs the folder `shpo`, which is not in this repository. Its source is assumed to be this repository.",
  );
});

test("a run on other paths leaves it out", async () => {
  const base = { ...git(), ...flux(), ...FOLDER, "blog/settings.yaml": configMap("blog", {}) };
  expect(await faultsOf(base, RENAMED, { paths: ["blog"] })).toEqual([]);
});
