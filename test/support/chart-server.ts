// A chart repository and an OCI registry on loopback. The registry asks for a login.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { CLEAN_ENV, createFolder, type Files } from "./repo.js";

export const LOGIN = { user: "runner", password: "made-up" };

const MANIFEST = "application/vnd.oci.image.manifest.v1+json";

const digestOf = (content) => `sha256:${createHash("sha256").update(content).digest("hex")}`;

/** `versions` has the files of each version of the chart `web`, in a folder of that name. */
export async function serveCharts(versions: Record<string, Files>) {
  const routes = new Map<string, { body: Buffer | string; type?: string }>([["/v2/", { body: "{}" }]]);
  const blob = (mediaType, body) => {
    routes.set(`/v2/charts/web/blobs/${digestOf(body)}`, { body });
    return { mediaType, digest: digestOf(body), size: Buffer.byteLength(body) };
  };
  const digests = {};
  for (const [version, files] of Object.entries(versions)) {
    const folder = createFolder(files);
    execFileSync("helm", ["package", "web", "--version", version], { cwd: folder.root, env: CLEAN_ENV });
    const archive = folder.readBytes(`web-${version}.tgz`);
    const config = blob(
      "application/vnd.cncf.helm.config.v1+json",
      JSON.stringify({ apiVersion: "v2", name: "web", version }),
    );
    const layers = [blob("application/vnd.cncf.helm.chart.content.v1.tar+gzip", archive)];
    const body = JSON.stringify({ schemaVersion: 2, mediaType: MANIFEST, config, layers });
    digests[version] = digestOf(body);
    for (const name of [version, digestOf(body)])
      routes.set(`/v2/charts/web/manifests/${name}`, { body, type: MANIFEST });
    routes.set(`/charts/web-${version}.tgz`, { body: archive });
  }
  const tags = Object.keys(versions);
  const web = tags.map((version) => ({ name: "web", version, urls: [`web-${version}.tgz`] }));
  routes.set("/charts/index.yaml", { body: JSON.stringify({ apiVersion: "v1", entries: { web } }) });
  routes.set("/v2/charts/web/tags/list", { body: JSON.stringify({ name: "charts/web", tags }) });

  const requests: string[] = [];
  const server = http.createServer(({ url = "", headers }, response) => {
    requests.push(url);
    const route = routes.get(url.split("?")[0]);
    const isLoggedIn = headers.authorization === `Basic ${btoa(`${LOGIN.user}:${LOGIN.password}`)}`;
    if (url.startsWith("/v2/") && !isLoggedIn)
      return response.writeHead(401, { "www-authenticate": 'Basic realm="charts"' }).end();
    if (!route) return response.writeHead(404).end();
    const { body, type = "application/octet-stream" } = route;
    response
      .writeHead(200, {
        "content-type": type,
        "content-length": Buffer.byteLength(body),
        "docker-content-digest": digestOf(body),
      })
      .end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { host, digests, requests, close: () => server.close().closeAllConnections() };
}
