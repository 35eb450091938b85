import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { LIMITS } from "../../../src/limits.js";
import { serveCharts } from "../../support/chart-server.js";
import { headlines, lintIn } from "../../support/cli.js";
import { statusesOf } from "../../support/coverage.js";
import { aggregatedRole, deployment } from "../../support/manifests.js";
import { chartYaml, under } from "../../support/render.js";
import { CLEAN_ENV, createChange, createFolder } from "../../support/repo.js";

const FAULTY = aggregatedRole({ rules: [] });
const dependingOn = (name, version, repository = "oci://registry.example.com/acme") =>
  chartYaml("shop", `dependencies:\n  - {name: ${name}, version: "${version}", repository: "${repository}"}\n`);
const define = (name, body) => `{{- define "${name}" }}\n${body}{{- end }}\n`;
const library = (body, name = "kit.role") =>
  under("libs/kit", { "Chart.yaml": chartYaml("kit", "type: library\n"), "templates/_role.tpl": define(name, body) });
const shop = (version) =>
  under("shop", { "Chart.yaml": dependingOn("kit", version), "templates/role.yaml": '{{ include "kit.role" . }}' });

describe("a remote dependency whose source is in the repository", () => {
  test("is rendered from there", async () => {
    expect(headlines(await lintIn(createFolder({ ...library(FAULTY), ...shop("1.x") })))).toEqual([
      "libs/kit/templates/_role.tpl:6 error aggregated-clusterrole-rules",
    ]);
  });

  test("gives only warnings at another version, and a notice names both versions", async () => {
    const report = await lintIn(createFolder({ ...library(FAULTY), ...shop("0.9.0") }));
    expect(headlines(report).sort()).toEqual([
      "libs/kit/templates/_role.tpl:6 warning aggregated-clusterrole-rules",
      "shop/Chart.yaml:5 notice not-checked",
    ]);
    expect(report.findings.find(({ rule }) => rule === "not-checked").message).toMatch(/`0\.9\.0`.*`1\.0\.0`/);
  });

  test("at another version does not end the search when the chart refuses some values", async () => {
    const files = {
      ...library(deployment()),
      ...shop("0.9.0"),
      "shop/values.yaml": "legacy: false\nviewer: false\n",
      "shop/templates/a.yaml": '{{- if .Values.legacy }}\n{{ fail "kit has no legacy mode" }}\n{{- end }}\n',
      "shop/templates/b.yaml": `{{- if and .Values.viewer (not .Values.legacy) }}\n${FAULTY}{{- end }}\n`,
      "shop/templates/c.yaml": `{{- if .Values.legacy }}\n${deployment({ name: "old" })}{{- end }}\n`,
    };
    const { findings } = await lintIn(createFolder(files));
    expect(findings.map(({ rule }) => rule)).toContain("aggregated-clusterrole-rules");
  });

  test("is not confused with a library that only has its name", async () => {
    const report = await lintIn(createFolder({ ...library(FAULTY, "kit.other"), ...shop("1.x") }));
    expect(new Set(report.findings.map(({ rule }) => rule))).toEqual(new Set(["not-checked"]));
    expect(JSON.stringify(report.findings)).toContain("registry.example.com/acme/kit");
  });

  test("has its changes checked through the charts that use it", async () => {
    const report = await lintIn(createChange({ ...library(aggregatedRole()), ...shop("1.x") }, library(FAULTY)), {
      base: "main",
    });
    expect(headlines(report)).toEqual(["libs/kit/templates/_role.tpl:6 error aggregated-clusterrole-rules"]);
    expect(statusesOf(report)).toEqual({ "libs/kit/templates/_role.tpl": "checked" });
  });

  test("is searched in a limited number of them, and a notice counts the rest", async () => {
    const shops = Array.from({ length: LIMITS.searchedDependents + 2 }, (_, index) =>
      under(`all/${index}`, shop("1.x")),
    );
    const files = Object.assign(library(deployment()), ...shops);
    const { findings } = await lintIn(createChange(files, library(aggregatedRole())), { base: "main" });
    expect(findings.filter(({ rule }) => rule === "not-checked").map(({ message }) => message)).toEqual([
      expect.stringContaining("no further values were searched for 2 charts"),
    ]);
  });

  test.each([
    ["1.x", true],
    ["0.9.0", false],
  ])("reaches a chart that asks for %s, if it is no library: %s", async (version, isReached) => {
    const kit = (text) => under("kit", { "Chart.yaml": chartYaml("kit"), "templates/role.yaml": text });
    const files = { ...kit(aggregatedRole()), "shop/Chart.yaml": dependingOn("kit", version) };
    const report = await lintIn(createChange(files, kit(FAULTY)), { base: "main" });
    expect(headlines(report)).toEqual(["kit/templates/role.yaml:5 error aggregated-clusterrole-rules"]);
    expect(report.plan.some(({ unit }) => unit === "shop")).toBe(isReached);
  });
});

test("a subchart that uses its sibling's templates is checked through their parent", async () => {
  const siblings = ["api", "jobs"].map(
    (name) => `  - {name: ${name}, version: 1.0.0, repository: "file://../${name}"}\n`,
  );
  const report = await lintIn(
    createFolder({
      "all/Chart.yaml": chartYaml("all", `dependencies:\n${siblings.join("")}`),
      ...under("api", { "Chart.yaml": chartYaml("api"), "templates/_role.tpl": define("api.role", FAULTY) }),
      ...under("jobs", { "Chart.yaml": chartYaml("jobs"), "templates/role.yaml": '{{ include "api.role" . }}' }),
    }),
  );
  expect(headlines(report)).toEqual(["api/templates/_role.tpl:6 error aggregated-clusterrole-rules"]);
});

describe("a dependency that may be fetched", () => {
  const web = (template) => under("web", { "Chart.yaml": chartYaml(), "templates/object.yaml": template });
  let server;
  beforeAll(async () => void (server = await serveCharts({ "1.1.0": web(FAULTY), "1.2.0": web(deployment()) })));
  afterAll(() => server.close());

  async function rulesWith(version, files = {}) {
    const url = `http://${server.host}/charts`;
    const folder = createFolder({ "shop/Chart.yaml": dependingOn("web", version, url), ...files });
    const env = { ...CLEAN_ENV, XDG_CACHE_HOME: createFolder().root };
    return (await lintIn(folder, { allowRemote: [url], env })).findings.map(({ rule }) => rule);
  }

  test("has the version in Chart.lock, and not the newest in its range", async () => {
    const lock = `dependencies: [{name: web, version: 1.1.0, repository: "http://${server.host}/charts"}]`;
    expect(await rulesWith("1.x", { "shop/Chart.lock": lock })).toEqual(["aggregated-clusterrole-rules"]);
    expect(await rulesWith("1.x")).toEqual([]);
  });

  test("is preferred to a local copy of another version", async () => {
    expect(await rulesWith("1.1.0", web(deployment()))).toEqual(["aggregated-clusterrole-rules"]);
  });
});
