import { STATUS_CODES } from "node:http";
import type { Response } from "undici";
import { credentialsIn } from "../../credentials.js";
import { messageOf } from "../../errors.js";
import { LIMITS } from "../../limits.js";
import { redact } from "../../manifest/redact.js";
import { RenderError } from "../../units/not-checked.js";
import type { SandboxOptions } from "../sandbox.js";
import { downloadError, outOfReach } from "./failure.js";
import { isAllowed, withoutCredentials } from "./permission.js";
import { fetchThroughProxy, rootCauseOf } from "./proxy.js";

const MAX_REDIRECTS = 5;

/** Checks every redirect, so that an allowed host cannot send the request to an address that is out of its reach. */
export async function fetchAllowed(
  address: string,
  { allowRemote, env, signal }: SandboxOptions,
  reaches = (url: string): boolean => isAllowed(url, allowRemote),
): Promise<Buffer> {
  // Node 20 garbage-collects a timeout signal that only `AbortSignal.any` refers to. The `catch` below keeps it alive.
  const timeout = AbortSignal.timeout(LIMITS.renderSeconds * 1000);
  const deadline = AbortSignal.any([timeout, ...(signal ? [signal] : [])]);
  const failure = (cause: string): string => `${withoutCredentials(address)} could not be fetched: ${cause}`;
  const shown = (text: string): string => redact(text, { names: [], values: credentialsIn(address) });
  try {
    for (let url = address, hop = 0; hop <= MAX_REDIRECTS; hop++) {
      if (!reaches(url))
        throw outOfReach(failure(shown(`--allow-remote does not cover ${withoutCredentials(url)}`)), shown(url));
      const response = await fetchThroughProxy(url, env, { redirect: "manual", signal: deadline });
      if (response.ok) return await readBounded(response);
      await response.body?.cancel();
      const location = response.headers.get("location");
      if (location === null) throw new Error(`${response.status} ${STATUS_CODES[response.status] ?? ""}`.trim());
      url = new URL(location, url).href;
    }
    throw new Error("too many redirects");
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof RenderError) throw error;
    const cause = timeout.aborted
      ? `it took longer than the limit of ${LIMITS.renderSeconds} seconds`
      : shown(messageOf(rootCauseOf(error)));
    throw downloadError(failure(cause), cause);
  }
}

async function readBounded({ body }: Response): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    size += chunk.length;
    if (size > LIMITS.renderedBytes) throw new Error(`it is past the limit of ${LIMITS.renderedBytes / 2 ** 20} MiB`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
