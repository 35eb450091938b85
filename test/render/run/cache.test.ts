import fs from "node:fs";
import path from "node:path";
import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { formatJson } from "../../../src/report/json.js";
import { Store } from "../../../src/run/cache/store.js";
import { headlines, lintIn, runCli } from "../../support/cli.js";
import { fluxKustomization, kustomization } from "../../support/deployers.js";
import { aggregatedRole, lines } from "../../support/manifests.js";
import { withWrapped } from "../../support/programs.js";
import { chartYaml } from "../../support/render.js";
import { createFolder, createRepo } from "../../support/repo.js";
import { changeIn, GROUPS } from "../../support/shortcuts/projects.js";

const ROLE = aggregatedRole({ rules: [] });
const OVERLAY = { "web/kustomization.yaml": kustomization({ resources: ["role.yaml"] }), "web/role.yaml": ROLE };
const chartWith = (template, values = "") => ({
  "chart/Chart.yaml": chartYaml(),
  "chart/values.yaml": values,
  "chart/templates/all.yaml": template,
});
const noteOf = (value) => lines("apiVersion: v1", "kind: ConfigMap", "metadata: {name: note}", `data: {a: "${value}"}`);

/** A cache of its own, and tools that count their renders. */
function setUp({ script = "", home = createFolder().root } = {}) {
  const tools = withWrapped(["helm", "kustomize"], script);
  const env = { ...tools.env, XDG_CACHE_HOME: home };
  const folder = path.join(home, "ssa-lint/renders");
  const entries = () => (fs.existsSync(folder) ? fs.readdirSync(folder) : []).map((name) => path.join(folder, name));
  return {
    env,
    home,
    folder,
    entries,
    contents: () =>
      entries()
        .map((entry) => gunzipSync(fs.readFileSync(entry)))
        .join(""),
    renders: () => tools.calls().filter((call) => call !== "version").length,
    lint: (repo, request = {}) => lintIn(repo, { env, cache: true, ...request }),
  };
}

test("a generated repository gets the same report without a cache, after its base, and warm", async () => {
  const { lint, renders } = setUp();
  const counts = { without: 0, warm: 0 };
  for (const [index, group] of GROUPS.entries()) {
    const [{ base, head }] = fc.sample(changeIn(group), { seed: 7 + index, numRuns: 1 });
    const repo = createRepo(base);
    await lint(repo);
    repo.commit(head);
    const request = index % 2 === 0 ? { base: "HEAD^" } : {};
    const afterBase = formatJson(await lint(repo, request));
    renders();
    const warm = formatJson(await lint(repo, request));
    counts.warm += renders();
    const without = formatJson(await lint(repo, { ...request, cache: false }));
    counts.without += renders();
    expect([afterBase, warm]).toEqual([without, without]);
  }
  expect(counts.warm).toBeLessThan(counts.without / 4);
});

test("the command renders nothing the second time, unless it is given --no-cache", () => {
  const { env, renders, folder, entries } = setUp();
  const repo = createRepo({
    ...OVERLAY,
    ...chartWith(ROLE),
    "broken/kustomization.yaml": "resources: [a.yaml]",
    "broken/a.yaml": "a: 1",
  });
  const without = runCli(repo, ["--no-cache"], { env }).stdout;
  const all = renders();
  expect(fs.existsSync(folder)).toBe(false);
  expect([runCli(repo, [], { env }).stdout, renders()]).toEqual([without, all]);
  expect([runCli(repo, [], { env }).stdout, renders()]).toEqual([without, 0]);
  expect([runCli(repo, ["--no-cache"], { env }).stdout, renders()]).toEqual([without, all]);
  expect(new Set([folder, ...entries()].map((each) => fs.statSync(each).mode & 0o077))).toEqual(new Set([0]));
});

describe("a render is repeated", () => {
  test("by another version behind the same shim", async () => {
    const version = createFolder({ text: "v1" });
    const { lint, renders } = setUp({ script: `[ "$1" = version ] && exec cat '${version.path("text")}'` });
    const repo = createRepo(OVERLAY);
    await lint(repo);
    version.write({ text: "v2" });
    await lint(repo);
    expect(renders()).toBe(2);
  });

  test.each([
    ["an argument", {}, { kubernetesVersion: "1.30" }],
    ["a file that a template reads", { "chart/note.txt": "new" }, {}],
  ])("if %s differs", async (_, change, request) => {
    const { lint, renders } = setUp();
    const repo = createRepo({ ...chartWith(noteOf('{{ .Files.Get "note.txt" }}')), "chart/note.txt": "old" });
    await lint(repo);
    await lint(repo.write(change), request);
    expect(renders()).toBe(2);
  });

  test.each([
    ["a template", chartWith(noteOf("{{ now | unixEpoch }}"))],
    ["a value", chartWith(noteOf("{{ tpl .Values.a . }}"), "a: '{{ now | unixEpoch }}'")],
  ])("if %s reads the clock", async (_, files) => {
    const { lint, entries } = setUp();
    expect((await lint(createRepo(files))).summary.objects).toBe(1);
    expect(entries()).toEqual([]);
  });

  test("if its entry is damaged, or belongs to another", async () => {
    const { lint, renders, entries } = setUp();
    const repo = createRepo({ ...OVERLAY, ...chartWith(ROLE) });
    const cold = formatJson(await lint(repo));
    const [first, second, third] = entries();
    fs.copyFileSync(first, second);
    fs.truncateSync(first, 40);
    fs.writeFileSync(third, "");
    renders();
    expect([formatJson(await lint(repo)), renders()]).toEqual([cold, 3]);
    expect([formatJson(await lint(repo)), renders()]).toEqual([cold, 0]);
  });
});

test("a random value still differs between an install and its upgrade", async () => {
  const { lint } = setUp();
  const repo = createRepo(chartWith(`${noteOf("{{ randAlphaNum 9 }}")}immutable: true\n`));
  const [cold, warm] = [await lint(repo, { applier: "argocd" }), await lint(repo, { applier: "argocd" })];
  expect(cold.findings).toHaveLength(1);
  expect(headlines(warm)).toEqual(headlines(cold));
});

test("two runs may fill it at once", async () => {
  const { lint, renders } = setUp();
  const repo = createRepo({ ...OVERLAY, ...chartWith(ROLE) });
  const [first, second] = (await Promise.all([lint(repo), lint(repo)])).map(formatJson);
  renders();
  expect([second, formatJson(await lint(repo)), renders()]).toEqual([first, first, 0]);
});

describe("it holds nothing from an untracked file", () => {
  test.each([
    [
      "that a generator reads",
      { "app/kustomization.yaml": kustomization({ configMapGenerator: [{ name: "a", envs: ["a.env"] }] }) },
      { "app/a.env": "A=hush" },
    ],
    ["in a chart", chartWith(noteOf('{{ .Files.Get "a.txt" }}')), { "chart/a.txt": "hush" }],
    ["of values", chartWith(noteOf("{{ .Values.a }}")), { "chart/ci/a-values.yaml": "a: hush" }],
    [
      "that patches a deployer's build",
      { "app/kustomization.yaml": kustomization({ resources: ["a.yaml"] }), "app/a.yaml": noteOf("a") },
      { "flux.yaml": fluxKustomization({ path: "./app", targetNamespace: "hush" }) },
    ],
  ])("%s", async (_, tracked, untracked) => {
    const { lint, contents } = setUp();
    const repo = createRepo({ ...OVERLAY, ...tracked }).write(untracked);
    await lint(repo);
    expect(contents()).toContain("aggregationRule");
    expect(contents()).not.toContain("hush");
    await lint(repo.commit());
    expect(contents()).toContain("hush");
  });

  test("outside a repository", async () => {
    const { lint, entries } = setUp();
    await lint(createFolder(OVERLAY));
    expect(entries()).toEqual([]);
  });
});

test.each(["/proc/none", "/dev/null"])("the run goes on if its folder cannot be made in %s", (home) => {
  const { stdout, status } = runCli(createRepo(OVERLAY), [], { env: setUp({ home }).env });
  expect([status, stdout]).toEqual([1, expect.stringContaining("web/role.yaml")]);
});

test("inside the checkout, its entries are no part of the change", async () => {
  const repo = createRepo(OVERLAY).commit({ "web/role.yaml": `${ROLE}\n# Edited.\n` });
  const { lint, entries } = setUp({ home: repo.path(".cache") });
  const cold = formatJson(await lint(repo, { base: "HEAD^" }));
  expect(entries()).not.toEqual([]);
  expect(formatJson(await lint(repo, { base: "HEAD^" }))).toBe(cold);
});

test("it is not used if git tracks a file in it", async () => {
  const repo = createRepo(OVERLAY);
  const { lint, renders } = setUp({ home: repo.path(".cache") });
  await lint(repo);
  await lint(repo);
  expect(renders()).toBe(1);
  fs.rmSync(repo.path(".cache/ssa-lint/.gitignore"));
  await lint(repo.commit());
  expect(renders()).toBe(1);
});

test("it is not made behind a link that git tracks", async () => {
  const elsewhere = createFolder().root;
  const repo = createRepo({ ...OVERLAY, ".cache": { linkTo: elsewhere } });
  await setUp({ home: repo.path(".cache") }).lint(repo);
  expect(fs.readdirSync(elsewhere)).toEqual([]);
});

test("past its limit, the entries that were used longest ago go", () => {
  const { root } = createFolder();
  const earlier = Store.open(root, 5 * 4096);
  for (const [index, key] of [..."abcde"].entries()) {
    earlier.set(key, "text");
    fs.utimesSync(path.join(root, key), index, index);
  }
  const store = Store.open(root, 5 * 4096);
  expect(store.get("a").toString()).toBe("text");
  store.set("f", "text");
  store.trim();
  expect(fs.readdirSync(root).sort()).toEqual([..."adef"]);
});
