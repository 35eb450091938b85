// Sends downloads through the proxy that HTTP_PROXY, HTTPS_PROXY and NO_PROXY name.
import type { RequestInit, Response } from "undici";
import { memoize, memoizeWeakly } from "../../collections.js";
import type { Environment } from "../../source/git.js";
import { loadUndici } from "../../undici.js";

/**
 * Returns each proxy variable in both cases of letters, with one value. The programs disagree otherwise: git ignores
 * HTTP_PROXY in upper case, and Helm prefers the upper case where git prefers the lower.
 */
export function proxyVariables(env: Environment): Environment {
  return Object.fromEntries(
    ["http_proxy", "https_proxy", "no_proxy"].flatMap((name) => {
      const spellings = [name, name.toUpperCase()];
      const value = spellings.map((spelling) => env[spelling]).find(Boolean);
      return value ? spellings.map((spelling) => [spelling, value]) : [];
    }),
  );
}

/** Like `fetch`, but follows the proxy variables of `env`. */
export function fetchThroughProxy(url: string, env: Environment, init: RequestInit): Promise<Response> {
  return loadUndici().fetch(url, { ...init, dispatcher: dispatcherFor(env) });
}

const dispatcherFor = memoizeWeakly((env: Environment) => {
  const { Agent, EnvHttpProxyAgent } = loadUndici();
  const variables = proxyVariables(env);
  // One agent for both schemes would send HTTPS to HTTP_PROXY when HTTPS_PROXY is unset, which git and Helm do not.
  const agentFor = memoize((scheme: string) => {
    const written = variables[`${scheme}_proxy`] ?? "";
    const proxy = written === "" || written.includes("://") ? written : `http://${written}`;
    if (proxy && !URL.canParse(proxy)) throw new Error(`${scheme.toUpperCase()}_PROXY is not a URL`);
    const noProxy = variables.no_proxy ?? "";
    // Many proxies allow a tunnel only to port 443, so a plain HTTP request is sent without one.
    return new EnvHttpProxyAgent({ httpProxy: proxy, httpsProxy: proxy, noProxy, proxyTunnel: false });
  });
  return new Agent().compose(
    () => (request, handler) =>
      agentFor(String(request.origin).startsWith("https:") ? "https" : "http").dispatch(request, handler),
  );
});

/** `fetch` itself says only "fetch failed". The reason, such as a proxy's refusal, is the last of the causes. */
export function rootCauseOf(error: unknown): unknown {
  return typeof error === "object" && error !== null && "cause" in error && error.cause
    ? rootCauseOf(error.cause)
    : error;
}
