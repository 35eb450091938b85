import { execFileSync } from "node:child_process";
import { describe, expect, test } from "@jest/globals";
import { isAllowed } from "../../../src/run/remote/permission.js";
import { headlines, lintIn } from "../../support/cli.js";
import { gitRoute } from "../../support/git-server.js";
import { aggregatedRole, autoscaler, deployment } from "../../support/manifests.js";
import { chartYaml, useListener, workload } from "../../support/render.js";
import { CLEAN_ENV, createFolder, createRepo } from "../../support/repo.js";
import { toolPath } from "../../support/tools.js";

const listener = useListener();
const role = aggregatedRole({ rules: [] });

function lintAllowing(prefix, files, cache = createFolder()) {
  const env = { ...CLEAN_ENV, XDG_CACHE_HOME: cache.root };
  return lintIn(createFolder(files), { env, allowRemote: [listener.url + prefix] });
}

test.each([
  ["https://example.com/team/base", "https://example.com/team", true],
  ["https://EXAMPLE.com/team/base.git", "https://example.com/team/base", true],
  ["git@example.com:team/base", "ssh://example.com/team/", true],
  ["oci://example.com/charts/web", "*", true],
  ["https://example.com/team-b/base", "https://example.com/team", false],
  ["https://example.com/team/../other", "https://example.com/team", false],
  ["https://example.com/team/%2e%2e/other", "https://example.com/team", false],
  ["https://example.com.example.org/a", "https://example.com", false],
  ["https://example.com@example.org/a", "https://example.com", false],
  ["ssh://example.com#@example.org/a", "ssh://example.com", false],
  ["https://example.com:8443/a", "https://example.com", false],
  ["http://example.com/a", "https://example.com", false],
  ["file:///etc/hosts", "*", false],
])("%s under the prefix %s: %s", (address, prefix, expected) => {
  expect(isAllowed(address, [prefix])).toBe(expected);
});

describe("a remote file", () => {
  const files = () => ({ "kustomization.yaml": `resources:\n  - ${listener.url}/team/role.yaml\n` });
  const redirectTo = (location) => (_, response) => response.writeHead(302, { location }).end();

  test("is checked on the line that names it, through a redirect inside the prefix", async () => {
    listener.routes = { "/team/role.yaml": redirectTo("/team/v2.yaml"), "/team/v2.yaml": role };
    const report = await lintAllowing("/team", files());
    expect(headlines(report)).toEqual(["kustomization.yaml:2 error aggregated-clusterrole-rules"]);
    expect(report.findings[0]).toMatchObject({ fix: undefined, help: expect.stringContaining("op: remove") });
  });

  test("is not followed out of the prefix", async () => {
    listener.routes = { "/team/role.yaml": redirectTo("/team-b/role.yaml") };
    expect(headlines(await lintAllowing("/team", files()))).toEqual(["kustomization.yaml:2 warning render-failed"]);
    expect(listener.requests).toEqual(["/team/role.yaml"]);
  });
});

describe("a remote base", () => {
  function serve(files) {
    listener.routes["/team/base.git"] = gitRoute(createRepo(files));
  }
  const files = () => ({
    "kustomization.yaml": `resources:\n  - hpa.yaml\n  - ${listener.url}/team/base.git//prod?ref=main\n`,
    "hpa.yaml": autoscaler(),
  });

  test("is built with the rest", async () => {
    serve({
      "prod/kustomization.yaml": "resources: [../base]",
      "base/kustomization.yaml": "resources: [web.yaml]",
      "base/web.yaml": deployment({ replicas: 2 }),
    });
    expect(headlines(await lintAllowing("/team", files()))).toEqual(["kustomization.yaml:3 error autoscaled-replicas"]);
  });

  test("has no more permission than the repository", async () => {
    serve({ "prod/kustomization.yaml": `resources: ["${listener.url}/other/role.yaml"]` });
    expect(headlines(await lintAllowing("/team", files()))).toEqual(["kustomization.yaml:3 warning remote-base"]);
    expect(listener.requests).not.toContain("/other/role.yaml");
  });

  test("is not followed to where it has moved", async () => {
    listener.routes["/team"] = (request, response) =>
      response.writeHead(301, { location: `/other${request.url}` }).end();
    expect(headlines(await lintAllowing("/team", files()))).toEqual(["kustomization.yaml:3 warning render-failed"]);
    expect(listener.requests).toEqual([expect.stringMatching(/^\/team\//)]);
  });
});

describe("a remote chart", () => {
  function archive() {
    const folder = createFolder({
      "Chart.yaml": chartYaml("cache"),
      "values.schema.json": JSON.stringify({ $ref: `${listener.url}/schema.json` }),
      "templates/web.yaml": workload({ count: "replicas: {{ .Values.replicaCount | default 2 }}" }),
    });
    execFileSync(toolPath("helm"), ["package", "."], { cwd: folder.root, env: CLEAN_ENV });
    return folder.readBytes("cache-1.0.0.tgz");
  }
  function serve(url = "cache-1.0.0.tgz") {
    const index = JSON.stringify({ entries: { cache: [{ version: "1.0.0", urls: [url] }] } });
    listener.routes = { "/charts/index.yaml": index, "/charts/cache-1.0.0.tgz": archive() };
  }
  const dependent = () => ({
    "Chart.yaml": chartYaml(
      "web",
      `dependencies: [{name: cache, version: 1.0.0, repository: "${listener.url}/charts"}]`,
    ),
    "templates/hpa.yaml": autoscaler(),
  });

  test("is fetched once as a dependency, and its schema never", async () => {
    serve();
    const cache = createFolder();
    await lintAllowing("/charts", dependent(), cache);
    expect(headlines(await lintAllowing("/charts", dependent(), cache))).toEqual([
      "Chart.yaml:4 error autoscaled-replicas",
    ]);
    expect(listener.requests).toEqual(["/charts/index.yaml", "/charts/cache-1.0.0.tgz"]);
  });

  test("is not fetched from where the index says, outside the prefix", async () => {
    serve("../other/cache-1.0.0.tgz");
    expect(headlines(await lintAllowing("/charts", dependent()))).toEqual(["Chart.yaml:4 warning render-failed"]);
    expect(listener.requests).toEqual(["/charts/index.yaml"]);
  });

  test("in a kustomization is blamed on the value", async () => {
    serve();
    const chart = `  - name: cache\n    repo: ${listener.url}/charts\n    valuesInline:\n      replicaCount: 3\n`;
    const files = { "kustomization.yaml": `resources: [hpa.yaml]\nhelmCharts:\n${chart}`, "hpa.yaml": autoscaler() };
    expect(headlines(await lintAllowing("/charts", files))).toEqual(["kustomization.yaml:6 error autoscaled-replicas"]);
    expect(listener.requests).not.toContain("/schema.json");
  });

  test("needs no permission once it is built into charts/, though git ignores it", async () => {
    const repo = createRepo({ ...dependent(), ".gitignore": "*.tgz", "charts/cache-1.0.0.tgz": archive() });
    expect(headlines(await lintIn(repo))).toEqual(["Chart.yaml:4 error autoscaled-replicas"]);
    expect(listener.requests).toEqual([]);
  });
});
