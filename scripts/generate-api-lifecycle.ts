// Writes the table of the releases in which each API version of a kind came and went. The arguments are clones, with their
// tags, of kubernetes/api, kubernetes/apiextensions-apiserver and kubernetes/kube-aggregator.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { posix } from "node:path";
import type { Lifecycle } from "../src/kubernetes/api-versions.js";

/** The first release whose source has the `APILifecycle` methods. They also describe the versions removed before it. */
const FIRST_MINOR = 19;

const METHOD = /^(.*)\/[^/]+\.go.func \(in \*(\w+)\) APILifecycle(Introduced|Removed|Replacement)\(.*\n.*return (.*)/gm;

function git(clone: string, ...args: string[]): string {
  return execFileSync("git", ["-C", clone, ...args], { encoding: "utf8", maxBuffer: Infinity });
}

function lifecyclesAt(clone: string, minor: number): Map<string, Partial<Lifecycle>> {
  const tag = `v0.${minor}.0`;
  const grep = (...args: string[]): string => git(clone, "grep", ...args).replaceAll(new RegExp(`^${tag}.`, "gm"), "");
  const constants = grep("GroupName = ", tag, "--", "*/register.go").matchAll(/^(.*)\/register\.go:.*"(.*)"/gm);
  const groups = new Map(Array.from(constants, ([, folder, group]) => [folder, group]));
  const methods = grep("-A1", "^func .* APILifecycle", tag, "--", "*/zz_generated.prerelease-lifecycle.go");
  const found = new Map<string, Partial<Lifecycle>>();
  for (const [, folder = "", kind = "", method = "", result = ""] of methods.matchAll(METHOD)) {
    if (!groups.has(folder) || /(?:List|Options)$/.test(kind)) continue;
    const key = `${posix.join(groups.get(folder) ?? "", posix.basename(folder))} ${kind}`;
    const [, group = "", version = "", newKind] = /Group: "(.*)", Version: "(.*)", Kind: "(.*)"/.exec(result) ?? [];
    const fact = newKind ? `${posix.join(group, version)} ${newKind}` : Number(result.split(", ")[1]);
    found.set(key, { ...found.get(key), [method.toLowerCase()]: fact });
  }
  return found;
}

const clones = process.argv.slice(2);
if (clones.length === 0) throw new Error("Name the clones. The first lines of this script say which.");
const table = new Map<string, Partial<Lifecycle>>();
for (const clone of clones) {
  const minors = Array.from(git(clone, "tag").matchAll(/^v0\.(\d+)\.0$/gm), ([, minor]) => Number(minor));
  const newest = Math.max(...minors);
  for (let minor = FIRST_MINOR; minor <= newest; minor++) {
    for (const [key, { removed = Infinity, ...facts }] of lifecyclesAt(clone, minor)) {
      // A type can be deleted before its planned removal, and a removal that is only planned can still be put off.
      const gone = Math.min(removed, minor + 1);
      table.set(key, { ...facts, removed: gone > newest ? undefined : gone });
    }
  }
}
const lines = [...table].map(([key, facts]) => `${JSON.stringify(key)}:${JSON.stringify(facts)}`).sort();
writeFileSync(
  new URL("../src/kubernetes/api-lifecycle.generated.json", import.meta.url),
  `{\n${lines.join(",\n")}\n}\n`,
);
