import { LIMITS } from "../limits.js";
import { type Git, GitError } from "./git.js";

/** Reads the contents of files from git, by their object ids. Those over the size limit are left out. */
export function readBlobs(git: Git, ids: readonly string[]): Map<string, Buffer> {
  const wanted = git
    .text(["cat-file", "--batch-check=%(objectname) %(objectsize)"], ids.join("\n"))
    .split("\n")
    .map((line) => {
      const [id = "", size = ""] = line.split(" ");
      if (size === "missing") throw new GitError(`git does not have the object ${id}. Fetch the base in full.`);
      return { id, size: Number(size) };
    })
    .filter(({ size }) => size <= LIMITS.fileBytes);
  const output = git.bytes(["cat-file", "--batch"], wanted.map(({ id }) => id).join("\n"));
  const contents = new Map<string, Buffer>();
  let offset = 0;
  for (const { id, size } of wanted) {
    const start = output.indexOf("\n", offset) + 1;
    contents.set(id, output.subarray(start, start + size));
    offset = start + size + 1;
  }
  return contents;
}
