import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { afterAll, beforeEach, expect, test } from "@jest/globals";
import { downloadText } from "../../../src/cluster/download.js";
import { Fetcher } from "../../../src/run/remote/fetcher.js";
import { fetchAllowed } from "../../../src/run/remote/http.js";
import { Sandbox } from "../../../src/run/sandbox.js";
import { serveProxy } from "../../support/proxy.js";
import { CLEAN_ENV } from "../../support/repo.js";

const server = http.createServer(({ url }, response) => {
  if (url === "/team/moved") response.writeHead(302, { location: "/other/file" }).end();
  else response.end("content");
});
await once(server.listen(0, "127.0.0.1"), "listening");
const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
const FILE = `http://${host}/team/file`;
const proxy = await serveProxy({ refusesTunnels: true });

beforeEach(() => void proxy.requests.splice(0));
afterAll(() => {
  proxy.close();
  server.close().closeAllConnections();
});

const fetchWith = (env, url = FILE, allowRemote = ["*"]) =>
  fetchAllowed(url, { root: ".", env, allowRemote }).then(String);

test.each([
  ["HTTP_PROXY", { HTTP_PROXY: proxy.url }, true],
  ["http_proxy", { http_proxy: proxy.url }, true],
  ["an empty http_proxy beside HTTP_PROXY", { http_proxy: "", HTTP_PROXY: proxy.url }, true],
  ["a proxy without a scheme", { HTTP_PROXY: proxy.host }, true],
  ["NO_PROXY for another host", { HTTP_PROXY: proxy.url, NO_PROXY: "example.com" }, true],
  ["NO_PROXY", { http_proxy: proxy.url, NO_PROXY: "example.com, 127.0.0.1" }, false],
  ["no_proxy", { HTTP_PROXY: proxy.url, no_proxy: "*" }, false],
  ["only HTTPS_PROXY", { HTTPS_PROXY: proxy.url }, false],
])("remote files and programs are downloaded with %s", async (_, env, isProxied) => {
  expect([await fetchWith(env), await downloadText(FILE, { env })]).toEqual(["content", "content"]);
  expect(proxy.requests).toEqual(isProxied ? [`GET ${FILE}`, `GET ${FILE}`] : []);
});

test.each(["HTTPS_PROXY", "https_proxy"])("HTTPS asks %s for a tunnel, and reports a refusal", async (name) => {
  await expect(fetchWith({ [name]: proxy.url }, `https://${host}/`)).rejects.toThrow("Proxy response (403)");
  expect(proxy.requests).toEqual([`CONNECT ${host}`]);
});

test("HTTPS does not use HTTP_PROXY", async () => {
  await expect(fetchWith({ HTTP_PROXY: proxy.url }, `https://${host}/`)).rejects.toThrow("could not be fetched");
  expect(proxy.requests).toEqual([]);
});

test("the proxy gets its login, and an error does not show it", async () => {
  await fetchWith({ HTTP_PROXY: `http://runner:p%40ss@${proxy.host}` });
  expect(proxy.logins.at(-1)).toBe(`Basic ${btoa("runner:p@ss")}`);
  await expect(fetchWith({ HTTP_PROXY: "http://runner:pass@[" })).rejects.toThrow(/: HTTP_PROXY is not a URL$/);
});

test("each redirect needs permission behind a proxy too", async () => {
  const [env, moved] = [{ HTTP_PROXY: proxy.url }, `http://${host}/team/moved`];
  await expect(fetchWith(env, moved, [`http://${host}/team`])).rejects.toThrow("--allow-remote does not cover");
  expect(proxy.requests).toEqual([`GET ${moved}`]);
  expect(await fetchWith(env, moved)).toBe("content");
  expect(await downloadText(moved, { env })).toBe("content");
});

test("git follows HTTP_PROXY in upper case, which by itself it ignores", async () => {
  const sandbox = new Sandbox({ root: ".", env: { ...CLEAN_ENV, HTTP_PROXY: proxy.url }, allowRemote: ["*"] });
  const cloning = new Fetcher(sandbox).repository(`http://${host}/team/base`, "main");
  await expect(cloning.finally(() => sandbox.close())).rejects.toThrow();
  expect(proxy.requests[0]).toContain(`GET http://${host}/team/base/info/refs`);
});
