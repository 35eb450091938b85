import { createHash } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { setTimeout as delay } from "node:timers/promises";
import type { Response } from "undici";
import { messageOf, SetupError } from "../errors.js";
import { fetchThroughProxy, rootCauseOf } from "../run/remote/proxy.js";
import type { Environment } from "../source/git.js";

const ATTEMPTS = 3;
const RETRY_DELAY_MS = 500;

interface DownloadOptions {
  readonly env: Environment;
  readonly signal?: AbortSignal;
}

export function downloadText(url: string, options: DownloadOptions): Promise<string> {
  return download(url, options, (response) => response.text());
}

/** `checksumUrl` holds a bare SHA-256, as Kubernetes publishes it, or a list as `sha256sum` prints it, as etcd does. */
export async function downloadVerified(
  url: string,
  checksumUrl: string,
  file: string,
  options: DownloadOptions,
): Promise<void> {
  const name = url.slice(url.lastIndexOf("/") + 1);
  const entries = (await downloadText(checksumUrl, options)).matchAll(/^([\da-f]{64})(?: [ *](.+))?$/gm);
  const expected = [...entries].find(([, , listed = name]) => listed === name)?.[1];
  if (expected === undefined) throw new SetupError(`${checksumUrl} holds no checksum for ${name}.`);

  const actual = await download(url, options, async ({ body }) => {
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
  { env, signal }: DownloadOptions,
  read: (response: Response) => Promise<T>,
): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    let isFinal = attempt === ATTEMPTS;
    try {
      const response = await fetchThroughProxy(url, env, { signal });
      if (response.ok) return await read(response);
      isFinal ||= response.status < 500;
      await response.body?.cancel();
      throw new Error(`${response.status} ${response.statusText}`);
    } catch (error) {
      signal?.throwIfAborted();
      const cause = messageOf(rootCauseOf(error)) || messageOf(error);
      if (isFinal) throw new SetupError(`Could not download ${url}: ${cause}.`, { cause: error });
    }
    await delay(attempt * RETRY_DELAY_MS);
  }
}
