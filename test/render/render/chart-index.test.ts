// A classic chart repository whose index points into a registry.
import { execFile } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { promisify } from "node:util";
import { afterAll, expect, test } from "@jest/globals";
import { LOGIN, serveCharts } from "../../support/chart-server.js";
import { application, chartIn, fluxSource, helmRelease, lintFiles } from "../../support/deployers.js";
import { CLEAN_ENV, createFolder } from "../../support/repo.js";

const registry = await serveCharts({ "1.0.0": chartIn("web") });
const CHART = `oci://${registry.host}/charts/web`;
const ENDINGS = { tag: ":1.0.0", digest: `@${registry.digests["1.0.0"]}`, bare: "" };
const index = http.createServer(({ url = "" }, response) => {
  const web = [{ name: "web", version: "1.0.0", urls: [CHART + ENDINGS[url.split("/")[1]]] }];
  response.end(JSON.stringify({ apiVersion: "v1", entries: { web } }));
});
await once(index.listen(0, "127.0.0.1"), "listening");
const INDEX = `http://127.0.0.1:${(index.address() as AddressInfo).port}`;
afterAll(() => {
  registry.close();
  index.close().closeAllConnections();
});

const env = { ...CLEAN_ENV, HOME: createFolder().root };
const login = ["--plain-http", "--username", LOGIN.user, "--password", LOGIN.password];
await promisify(execFile)("helm", ["registry", "login", registry.host, ...login], { env });

const values = { autoscaling: true };
const underArgo = (form) => ({
  "web.yaml": application({
    source: { repoURL: `${INDEX}/${form}`, chart: "web", targetRevision: "1.0.0", helm: { valuesObject: values } },
  }),
});
const findingsOf = async (files, allowRemote) => (await lintFiles(files, { env, allowRemote })).findings;

test.each(Object.keys(ENDINGS))("Argo CD follows an address of the form %s", async (form) => {
  expect(await findingsOf(underArgo(form), [INDEX, CHART])).toMatchObject([{ rule: "autoscaled-replicas" }]);
});

test("the registry needs its own permission, even once the chart is cached", async () => {
  await findingsOf(underArgo("tag"), [INDEX, CHART]);
  registry.requests.length = 0;
  const message = expect.stringContaining(`--allow-remote does not cover ${CHART}`);
  expect(await findingsOf(underArgo("tag"), [INDEX, `${CHART}-other`])).toMatchObject([{ message }]);
  expect(registry.requests).toEqual([]);
});

test("Flux does not follow it", async () => {
  const sourceRef = { kind: "HelmRepository", name: "charts" };
  const files = {
    "charts.yaml": fluxSource("HelmRepository", "charts", { url: `${INDEX}/tag` }),
    "web.yaml": helmRelease({ chart: { spec: { chart: "web", version: "1.0.0", sourceRef } }, values }),
  };
  const message = expect.stringContaining("which Flux cannot follow");
  expect(await findingsOf(files, [INDEX, CHART])).toMatchObject([{ message }]);
});
