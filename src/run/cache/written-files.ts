// Remembers a digest of what is written to each path that the sandbox has reserved, for the keys of the render cache.
import { sep } from "node:path";
import { digestOf } from "./render-cache.js";

export class WrittenFiles {
  private readonly digests = new Map<string, string>();

  add(path: string, content: string | Buffer, home: string): void {
    const end = path.indexOf(sep, home.length + 1);
    const reserved = end < 0 ? path : path.slice(0, end);
    const steps = [this.digests.get(reserved), path.slice(reserved.length), digestOf(content)];
    this.digests.set(reserved, digestOf(JSON.stringify(steps)));
  }

  /** The digest of a file, or of the names and contents of all files in a folder. It does not depend on the path. */
  digestOf(reserved: string): string | undefined {
    return this.digests.get(reserved);
  }
}
