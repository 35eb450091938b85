import { randomUUID } from "node:crypto";
import {
  closeSync,
  fchmodSync,
  fchownSync,
  fsyncSync,
  openSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";

/** Someone else saved or deleted the file after it was read. */
export class ChangedFile extends Error {}

/**
 * Writes a file atomically, by renaming a complete copy into place. The file keeps its mode and owner, and a symbolic
 * link stays a link. With `expected`, the file is replaced only if it still holds those bytes.
 */
export function replaceFile(path: string, content: string | Buffer, expected?: Buffer): void {
  const old = statSync(path, { throwIfNoEntry: false });
  // A device or a pipe, such as /dev/stdout, must be written to and not replaced by a regular file.
  if (old && !old.isFile() && !expected) {
    writeFileSync(path, content);
    return;
  }
  const target = old ? realpathSync(path) : path;
  const copy = join(dirname(target), `.ssa-lint-${randomUUID()}.tmp`);
  const descriptor = openSync(copy, "wx", old?.mode);
  try {
    try {
      // Unlike `writeSync`, this continues after a short write, so an error such as a full disk is thrown.
      writeFileSync(descriptor, content);
      if (old) copyPermissions(old, descriptor);
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    // Editors do not lock files, so check for another save as late as possible.
    if (expected && !(old?.isFile() && readFileSync(target).equals(expected))) throw new ChangedFile();
    renameSync(copy, target);
  } catch (error) {
    rmSync(copy, { force: true });
    throw error;
  }
}

function copyPermissions({ uid, gid, mode }: Stats, descriptor: number): void {
  // The owner comes first, because changing it clears the setuid and setgid bits.
  for (const change of [() => fchownSync(descriptor, uid, gid), () => fchmodSync(descriptor, mode)]) {
    try {
      change();
    } catch (error) {
      // Only root may change a file's owner, and some file systems have no owners or modes.
      if (!["EPERM", "EINVAL", "ENOSYS", "ENOTSUP"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
    }
  }
}
