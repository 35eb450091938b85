// The client for GitHub's API. Octokit's plugins are not used: the retry plugin repeats a POST that may have succeeded,
// and the throttling plugin waits seconds between all writes.
import { setTimeout as sleep } from "node:timers/promises";
import { getOctokit } from "@actions/github";
import { info } from "./log.js";

const REQUEST_TIMEOUT_MS = 30_000;
/** After this many timeouts in one run, no more requests are sent, because each could delay the job as long again. */
const MAX_TIMEOUTS = 2;
const WAIT_BUDGET_SECONDS = 90;
const DEFAULT_WAIT_SECONDS = 60;

/** The pauses before the second and the third try of a request that failed on GitHub's side. */
export const RETRY_PAUSES_MS = [500, 2000];

/** Errors that mean that no connection could be made. Retrying within seconds would not help. */
const NO_CONNECTION = new Set([
  "ECONNREFUSED",
  "ENOTFOUND",
  "EHOSTUNREACH",
  "ENETUNREACH",
  "EAI_AGAIN",
  "UND_ERR_CONNECT_TIMEOUT",
]);

export interface Api {
  readonly octokit: ReturnType<typeof getOctokit>;
  readonly repo: { readonly owner: string; readonly repo: string };
}

/** Octokit's error. Its status is 500 if there was no response. */
interface RequestError extends Error {
  readonly status: number;
  readonly response?: { readonly headers: Readonly<Record<string, string | undefined>> };
}

export class RateLimited extends Error {}

export class Unreachable extends Error {}

/** Has the status 500, like Octokit's error for a missing response, so that it is retried in the same way. */
class TruncatedResponse extends Error {
  readonly status = 500;
}

export function connect(token: string, baseUrl: string, repository: string, timeoutMs = REQUEST_TIMEOUT_MS): Api {
  const octokit = getOctokit(token, { baseUrl, userAgent: "ssa-lint" });
  let budget = WAIT_BUDGET_SECONDS;
  let timeouts = 0;
  let outage: Unreachable | undefined;
  octokit.hook.wrap("request", async (send, options) => {
    if (outage) throw outage;
    const pauses = options.method === "GET" ? [...RETRY_PAUSES_MS] : [];
    for (;;) {
      const signal = AbortSignal.timeout(timeoutMs);
      try {
        options.request = { ...options.request, signal };
        const response = await send(options);
        // Octokit returns truncated JSON as a string, which its pagination would treat as an empty list.
        if (typeof response.data === "string" && response.headers["content-type"]?.includes("json"))
          throw new TruncatedResponse("GitHub's answer was cut short");
        return response;
      } catch (error) {
        const isHung = signal.aborted && ++timeouts >= MAX_TIMEOUTS;
        const fault = isHung ? `${timeouts} requests timed out` : connectionFault(error);
        if (fault) throw (outage = new Unreachable(`GitHub's API is unreachable (${fault})`));
        const seconds = rateLimitWait(error);
        if (seconds === undefined) {
          if (!isTransient(error) || pauses.length === 0) throw error;
          await sleep(pauses.shift());
        } else {
          if (seconds > budget) throw new RateLimited("GitHub's rate limit was reached");
          budget -= seconds;
          info(`GitHub's rate limit was reached. Waiting ${seconds} s.`);
          await sleep(seconds * 1000);
        }
      }
    }
  });
  const [owner = "", repo = ""] = repository.split("/");
  return { octokit, repo: { owner, repo } };
}

function connectionFault(error: unknown): string | undefined {
  if (typeof error !== "object" || error === null) return undefined;
  const { code = "", cause } = error as NodeJS.ErrnoException;
  return NO_CONNECTION.has(code) ? code : connectionFault(cause);
}

/** The seconds to wait if the error is a rate limit. Such a request was not carried out, so it is safe to repeat. */
function rateLimitWait(error: unknown): number | undefined {
  const status = statusOf(error);
  if (status !== 403 && status !== 429) return undefined;
  const { message, response } = error as RequestError;
  const header = (name: string): number => Number(response?.headers[name]);
  const untilReset = header("x-ratelimit-remaining") === 0 ? header("x-ratelimit-reset") - Date.now() / 1000 : NaN;
  const stated = [header("retry-after"), untilReset].find(Number.isFinite);
  if (stated !== undefined) return Math.max(1, Math.ceil(stated));
  return status === 429 || /rate limit|abuse/i.test(message) ? DEFAULT_WAIT_SECONDS : undefined;
}

export function statusOf(error: unknown): number | undefined {
  return error instanceof Error ? (error as Partial<RequestError>).status : undefined;
}

/**
 * Whether a retry may help. A write that fails like this may still have been carried out. 501 is not transient: it
 * means that the server lacks the endpoint.
 */
export function isTransient(error: unknown): boolean {
  const status = statusOf(error) ?? 0;
  return status >= 500 && status !== 501;
}

/** GitHub answers 404 instead of 403 if the token may not know that the resource exists. */
export function isDenied(error: unknown): boolean {
  return statusOf(error) === 403 || statusOf(error) === 404;
}

/** For an optional request: resolves to undefined if the server rejects it. Transient errors are still thrown. */
export async function ifAllowed<Result>(request: Promise<Result>): Promise<Result | undefined> {
  try {
    return await request;
  } catch (error) {
    if (statusOf(error) !== undefined && !isTransient(error)) return undefined;
    throw error;
  }
}

/** Retries after a transient error. Use it only for a request that is safe to carry out twice. */
export async function withRetries<Result>(send: () => Promise<Result>): Promise<Result> {
  for (const pause of RETRY_PAUSES_MS) {
    try {
      return await send();
    } catch (error) {
      if (!isTransient(error)) throw error;
      await sleep(pause);
    }
  }
  return send();
}
