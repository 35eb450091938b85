import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { afterAll, beforeAll, beforeEach } from "@jest/globals";
import { lines } from "./manifests.js";
import { CLEAN_ENV, createFolder, type Files } from "./repo.js";
import { type ToolName, toolPath } from "./tools.js";

/** `replicas` stands on line 5, unless `before` or `count` adds lines. */
export function workload({
  name = "web",
  before = "",
  count = "replicas: {{ .Values.count | default 2 }}",
  after = "",
} = {}) {
  return lines(
    `${before}apiVersion: apps/v1`,
    "kind: Deployment",
    `metadata: {name: "${name}"}`,
    "spec:",
    `  ${count}`,
    "  selector: {matchLabels: {app: web}}",
    "  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: web}]}}",
    after,
  );
}

export function chartYaml(name = "web", rest = ""): string {
  return `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n${rest}`;
}

export function under(folder: string, files: Files): Files {
  return Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]));
}

/** An environment whose PATH has git and just these tools. */
export function withOnly(tools: Record<string, ToolName>) {
  const git = (process.env.PATH ?? "")
    .split(":")
    .map((folder) => `${folder}/git`)
    .find(fs.existsSync);
  const links = Object.entries(tools).map(([name, tool]) => [name, { linkTo: toolPath(tool) }]);
  return { ...CLEAN_ENV, PATH: createFolder({ git: { linkTo: git }, ...Object.fromEntries(links) }).root };
}

/** A server on loopback that notes every request. `routes` and `requests` are emptied before each test. */
export function useListener() {
  const listener = {
    url: "",
    requests: [] as string[],
    routes: {} as Record<string, string | Buffer | http.RequestListener>,
  };
  const server = http.createServer((request, response) => {
    const path = request.url ?? "";
    listener.requests.push(path);
    const [, route] = Object.entries(listener.routes).find(([start]) => path.startsWith(start)) ?? [];
    if (typeof route === "function") route(request, response);
    else response.writeHead(route === undefined ? 404 : 200).end(route);
  });
  beforeAll(async () => {
    await once(server.listen(0, "127.0.0.1"), "listening");
    listener.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  });
  beforeEach(() => void Object.assign(listener, { requests: [], routes: {} }));
  afterAll(() => void server.close().closeAllConnections());
  return listener;
}
