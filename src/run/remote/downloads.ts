// Keeps what has been downloaded, for this run and for later ones.
import { createHash, randomUUID } from "node:crypto";
import { cpSync, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { cacheFolder, makeFolder } from "../../cache.js";
import type { Sandbox } from "../sandbox.js";

export class Downloads {
  private readonly folders = new Map<string, Promise<string>>();

  constructor(private readonly sandbox: Sandbox) {}

  isCached(key: readonly string[]): boolean {
    return existsSync(this.cacheEntry(key));
  }

  /** Downloads once per run. A pinned commit or chart version cannot change, so it is also cached between runs. */
  folderFor(key: readonly string[], isPinned: boolean, fill: (folder: string) => Promise<void>): Promise<string> {
    const entry = this.cacheEntry(key);
    const fetchOnce = async (): Promise<string> => {
      if (isPinned && existsSync(entry)) return entry;
      const fetched = this.sandbox.reserve();
      mkdirSync(fetched, { recursive: true });
      await fill(fetched);
      if (isPinned) addToCache(fetched, entry);
      return fetched;
    };
    const folder = this.folders.get(entry) ?? fetchOnce();
    this.folders.set(entry, folder);
    return folder;
  }

  private cacheEntry(key: readonly string[]): string {
    const { env } = this.sandbox.options;
    const name = createHash("sha256").update(JSON.stringify(key)).digest("hex").slice(0, 32);
    return join(cacheFolder([env.XDG_CACHE_HOME], env.HOME), "remote", name);
  }
}

/**
 * Adds a download to the cache with a rename, so that another run never sees half of it. It is synchronous so that no
 * signal handler can interrupt it.
 */
function addToCache(fetched: string, entry: string): void {
  const draft = `${entry}.${randomUUID()}`;
  try {
    makeFolder(dirname(entry));
    cpSync(fetched, draft, { recursive: true, verbatimSymlinks: true });
    renameSync(draft, entry);
  } catch {
    // The cache is not writable, or another run stored the entry first. This run still has its own copy.
    if (existsSync(draft)) rmSync(draft, { recursive: true, force: true });
  }
}
