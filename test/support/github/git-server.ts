import { spawn } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { CLEAN_ENV, type Repo } from "../repo.js";
import { REPOSITORY } from "./remote.js";

export const TOKEN = "made-up";

/** Serves a bare repository on loopback as GitHub serves a private one: with filters, and only for the token. */
export async function serveGit(bare: Repo) {
  bare.git("config", "uploadpack.allowFilter", "true");
  bare.git("config", "uploadpack.allowAnySHA1InWant", "true");
  const requests: http.IncomingMessage[] = [];
  const server = http.createServer(async (request, response) => {
    requests.push(request);
    const { method, headers, url = "" } = request;
    if (headers.authorization !== `basic ${btoa(`x-access-token:${TOKEN}`)}`) return void response.writeHead(403).end();
    const [path, query] = url.slice(REPOSITORY.length + 1).split("?");
    const backend = spawn("git", ["http-backend"], {
      env: {
        ...CLEAN_ENV,
        GIT_PROJECT_ROOT: bare.root,
        GIT_HTTP_EXPORT_ALL: "1",
        GIT_PROTOCOL: headers["git-protocol"] as string,
        PATH_INFO: path,
        QUERY_STRING: query,
        REQUEST_METHOD: method,
        CONTENT_TYPE: headers["content-type"],
        HTTP_CONTENT_ENCODING: headers["content-encoding"],
      },
    });
    request.pipe(backend.stdin).on("error", () => {});
    const output = await buffer(backend.stdout);
    const end = output.indexOf("\r\n\r\n");
    const type = /Content-Type: (.*)/.exec(output.toString("latin1", 0, end))?.[1] ?? "text/plain";
    response.writeHead(200, { "content-type": type }).end(output.subarray(end + 4));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const serverUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { serverUrl, requests, close: () => server.close().closeAllConnections() };
}
