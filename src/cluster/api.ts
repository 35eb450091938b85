// A minimal HTTP client for the Kubernetes API.
import http from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";
import pLimit, { type LimitFunction } from "p-limit";
import { messageOf, SetupError } from "../errors.js";

export type Connection =
  | { url: string; ca: string; token: string }
  | { url: string; ca: string; cert: string; key: string }
  | { socketPath: string };

export interface ClientOptions {
  concurrency?: number;
  /** Cancels every request of this client. */
  signal?: AbortSignal;
}

export type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

export interface RequestOptions {
  query?: Record<string, string | undefined>;
  /** Sent as JSON, which is also valid for an apply patch. */
  body?: unknown;
  contentType?: string;
  accept?: string;
  /** Counted from when the request is sent, not from when it is queued. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

export interface ApiResponse {
  status: number;
  ok: boolean;
  /** Parsed if it is JSON, else the text. */
  body: unknown;
}

export const APPLY_PATCH = "application/apply-patch+yaml";
export const MERGE_PATCH = "application/merge-patch+json";

const DEFAULT_CONCURRENCY = 16;
const DEFAULT_TIMEOUT_MS = 30_000;

/** Error statuses are returned and not thrown, because a rejection is often what a dry run is looking for. */
export class ApiClient {
  readonly #connection: Connection;
  readonly #options: ClientOptions;
  readonly #agent: http.Agent;
  readonly #limit: LimitFunction;

  constructor(connection: Connection, options: ClientOptions = {}) {
    this.#connection = connection;
    this.#options = options;
    this.#agent = agentFor(connection);
    this.#limit = pLimit(options.concurrency ?? DEFAULT_CONCURRENCY);
  }

  /** Rejects with the signal's reason when cancelled, and with a SetupError when the server does not answer. */
  request(method: Method, path: string, options: RequestOptions = {}): Promise<ApiResponse> {
    return this.#limit(async () => {
      const signals = [this.#options.signal, options.signal].filter((signal) => signal !== undefined);
      const cancelled = AbortSignal.any(signals);
      cancelled.throwIfAborted();
      const timeoutMs = options.timeoutMs ?? DEFAULT_TIMEOUT_MS;
      const timedOut = AbortSignal.timeout(timeoutMs);
      try {
        const response = await this.#send(method, path, options, AbortSignal.any([cancelled, timedOut]));
        return toApiResponse(response, await text(response));
      } catch (error) {
        cancelled.throwIfAborted();
        const reason = timedOut.aborted ? `timed out after ${timeoutMs} ms` : messageOf(error);
        const address = "url" in this.#connection ? this.#connection.url : this.#connection.socketPath;
        throw new SetupError(`The API server at ${address} did not answer ${method} ${path}: ${reason}`, {
          cause: error,
        });
      }
    });
  }

  /** Drops the connections that are kept alive. */
  close(): void {
    this.#agent.destroy();
  }

  #send(method: Method, path: string, options: RequestOptions, signal: AbortSignal): Promise<http.IncomingMessage> {
    const connection = this.#connection;
    const payload = options.body === undefined ? undefined : JSON.stringify(options.body);
    const headers: http.OutgoingHttpHeaders = {
      accept: options.accept ?? "application/json",
      "user-agent": "ssa-lint",
    };
    if ("token" in connection) headers.authorization = `Bearer ${connection.token}`;
    if (payload !== undefined) {
      headers["content-type"] = options.contentType ?? "application/json";
      // Node sends a DELETE's body correctly only with an explicit length, and that body may hold `dryRun`.
      headers["content-length"] = Buffer.byteLength(payload);
    }
    const common = { method, headers, signal, agent: this.#agent };
    const target = path + queryString(options.query ?? {});

    return new Promise((resolve, reject) => {
      const request =
        "url" in connection
          ? https.request(connection.url, { ...common, path: pathPrefix(connection.url) + target })
          : http.request({ ...common, socketPath: connection.socketPath, path: target });
      request.on("response", resolve).on("error", reject).end(payload);
    });
  }
}

/** Formats the status code and the server's message for an error. */
export function describeResponse({ status, body }: ApiResponse): string {
  const detail = typeof body === "object" && body !== null && "message" in body ? body.message : body;
  return `${status} ${typeof detail === "string" ? detail.trim() : JSON.stringify(detail)}`;
}

function agentFor(connection: Connection): http.Agent {
  if ("socketPath" in connection) return new http.Agent({ keepAlive: true });
  const identity = "cert" in connection ? { cert: connection.cert, key: connection.key } : {};
  return new https.Agent({ keepAlive: true, ca: connection.ca, ...identity });
}

/** A gateway can serve the cluster under a URL path, which must precede every request's path. */
function pathPrefix(url: string): string {
  return new URL(url).pathname.replace(/\/$/, "");
}

function queryString(query: Record<string, string | undefined>): string {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined) parameters.set(name, value);
  }
  return parameters.size > 0 ? `?${parameters.toString()}` : "";
}

function toApiResponse(response: http.IncomingMessage, content: string): ApiResponse {
  const status = response.statusCode ?? 0;
  const isJson = content !== "" && response.headers["content-type"]?.startsWith("application/json");
  return { status, ok: status >= 200 && status < 300, body: isJson ? JSON.parse(content) : content };
}

/** The client for a user's own cluster. It sends only reads and dry-run writes, and throws on anything else. */
export class DryRunClient extends ApiClient {
  override async request(method: Method, path: string, options: RequestOptions = {}): Promise<ApiResponse> {
    if (!isHarmless(method, path, options)) throw new Error(`Refused to send ${method} ${path}: it is not a dry run.`);
    const response = await super.request(method, path, options);
    // A failed login or connection says nothing about a manifest, so it ends the run. A text body marks an error from
    // `kubectl proxy`, because the API server answers in JSON.
    if (response.status === 401) {
      throw new SetupError(`The cluster does not accept the kubeconfig's credentials: ${describeResponse(response)}`);
    }
    if (response.status >= 500 && typeof response.body === "string") {
      throw new SetupError(`Cannot reach the cluster: ${response.body.trim() || describeResponse(response)}`);
    }
    return response;
  }
}

/**
 * Matches the subresources of a Pod, Service or Node, other than `status`. Some, such as `proxy` and `exec`, ignore
 * `dryRun`.
 */
const CONNECTS = /^\/api\/v1\/(?:namespaces\/[^/]+\/(?:pods|services)|nodes)\/[^/]+\/(?!status$)/;

function isHarmless(method: Method, path: string, { query, body }: RequestOptions): boolean {
  if (/[?#]/.test(path) || CONNECTS.test(decodeURIComponent(path))) return false;
  if (method === "GET") return true;
  // The server ignores `dryRun` in the query if a DELETE has a body.
  return query?.dryRun === "All" && (method !== "DELETE" || body === undefined);
}
