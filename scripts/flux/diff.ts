// Runs `flux diff kustomization` against a real API server, and records what Flux sends and what the server answers.
import { execFile } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import type { AddressInfo } from "node:net";
import os from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { type ApiClient, APPLY_PATCH } from "../../src/cluster/api.js";
import type { Mapping } from "../../src/manifest/value.js";

export interface FluxApply {
  readonly sent: Mapping;
  readonly isAccepted: boolean;
  readonly answer: unknown;
}

const MAX_ATTEMPTS = 600;

const KUSTOMIZATION = {
  apiVersion: "kustomize.toolkit.fluxcd.io/v1",
  kind: "Kustomization",
  metadata: { name: "all", namespace: "default" },
  spec: { interval: "1h", path: "./", prune: false, sourceRef: { kind: "GitRepository", name: "all" } },
};

/** The Flux CLI reads the Kustomization from the cluster. A CRD with no schema is enough to store one. */
async function createKustomization(api: ApiClient): Promise<void> {
  const group = "kustomize.toolkit.fluxcd.io";
  const version = {
    name: "v1",
    served: true,
    storage: true,
    schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
  };
  const names = { kind: "Kustomization", plural: "kustomizations" };
  const body = {
    metadata: { name: `kustomizations.${group}` },
    spec: { group, names, scope: "Namespaced", versions: [version] },
  };
  await api.request("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", { body });
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const collection = `/apis/${group}/v1/namespaces/default/kustomizations`;
    const { ok, status } = await api.request("POST", collection, { body: KUSTOMIZATION });
    if (ok || status === 409) return;
    await delay(50);
  }
  throw new Error("The server does not serve the CRD of Flux's Kustomizations.");
}

/** Returns one entry for each object that Flux tried to apply. Every apply is a dry run. */
export async function diffWithFlux(flux: string, api: ApiClient, objects: readonly Mapping[]): Promise<FluxApply[]> {
  await createKustomization(api);
  const applies: FluxApply[] = [];
  async function forward(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const url = new URL(request.url ?? "", "http://127.0.0.1");
    const query = Object.fromEntries(url.searchParams);
    const sent = request.method === "PATCH" ? (JSON.parse(await text(request)) as Mapping) : undefined;
    const { status, ok, body } = sent
      ? await api.request("PATCH", url.pathname, { query, body: sent, contentType: APPLY_PATCH })
      : await api.request("GET", url.pathname, { query });
    if (sent) applies.push({ sent, isAccepted: ok, answer: body });
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  }
  const proxy = http.createServer((request, response) => void forward(request, response)).listen(0, "127.0.0.1");
  await once(proxy, "listening");
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "ssa-lint-flux-"));
  try {
    const server = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
    const kubeconfig = {
      "current-context": "proxy",
      contexts: [{ name: "proxy", context: { cluster: "proxy" } }],
      clusters: [{ name: "proxy", cluster: { server } }],
    };
    fs.mkdirSync(path.join(folder, "objects"));
    fs.writeFileSync(path.join(folder, "objects/all.yaml"), objects.map((o) => JSON.stringify(o)).join("\n---\n"));
    fs.writeFileSync(path.join(folder, "kubeconfig"), JSON.stringify(kubeconfig));
    const args = ["diff", "kustomization", "all", "--path=objects"];
    const flags = ["--kubeconfig=kubeconfig", "--namespace=default", "--progress-bar=false", "--kube-api-qps=10000"];
    // Flux exits with an error whenever it finds a difference or an object is refused, so its status is not read.
    const stderr = await new Promise<string>((resolve) =>
      execFile(flux, [...args, ...flags], { cwd: folder, env: { HOME: folder }, maxBuffer: Infinity }, (...result) => {
        resolve(result[2]);
      }),
    );
    if (applies.length === 0) throw new Error(`Flux applied nothing: ${stderr}`);
    return applies;
  } finally {
    proxy.close();
    fs.rmSync(folder, { recursive: true });
  }
}
