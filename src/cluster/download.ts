import { createHash } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { setTimeout as delay } from "node:timers/promises";
import { messageOf, SetupError } from "../errors.js";

const ATTEMPTS = 3;
const RETRY_DELAY_MS = 500;
/** Node's `fetch` ignores HTTPS_PROXY unless this variable is set. */
const PROXY_HINT = " Behind a proxy, set NODE_USE_ENV_PROXY=1, which needs Node 24.";

export function downloadText(url: string, signal?: AbortSignal): Promise<string> {
  return download(url, signal, (response) => response.text());
}

/** `checksumUrl` holds a bare SHA-256, as Kubernetes publishes it, or a list as `sha256sum` prints it, as etcd does. */
export async function downloadVerified(
  url: string,
  checksumUrl: string,
  file: string,
  signal?: AbortSignal,
): Promise<void> {
  const name = url.slice(url.lastIndexOf("/") + 1);
  const entries = (await downloadText(checksumUrl, signal)).matchAll(/^([\da-f]{64})(?: [ *](.+))?$/gm);
  const expected = [...entries].find(([, , listed = name]) => listed === name)?.[1];
  if (expected === undefined) throw new SetupError(`${checksumUrl} holds no checksum for ${name}.`);

  const actual = await download(url, signal, async ({ body }) => {
    const hash = createHash("sha256");
    async function* hashed(): AsyncGenerator<Uint8Array> {
      for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
        hash.update(chunk);
        yield chunk;
      }
    }
    await writeFile(file, hashed());
    return hash.digest("hex");
  });
  if (actual !== expected) {
    throw new SetupError(`${url} was discarded: its SHA-256 is ${actual}, but the published one is ${expected}.`);
  }
}

async function download<T>(
  url: string,
  signal: AbortSignal | undefined,
  read: (response: Response) => Promise<T>,
): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    let isFinal = attempt === ATTEMPTS;
    let response: Response | undefined;
    try {
      response = await fetch(url, { signal });
      if (response.ok) return await read(response);
      isFinal ||= response.status < 500;
      await response.body?.cancel();
      throw new Error(`${response.status} ${response.statusText}`);
    } catch (error) {
      signal?.throwIfAborted();
      // The message of `fetch` is only "fetch failed", and the reason is in its `cause`.
      const cause = messageOf((error as Error).cause ?? error) || messageOf(error);
      const hint = response ? "" : PROXY_HINT;
      if (isFinal) throw new SetupError(`Could not download ${url}: ${cause}.${hint}`, { cause: error });
    }
    await delay(attempt * RETRY_DELAY_MS);
  }
}
