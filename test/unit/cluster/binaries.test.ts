import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { cacheFolder } from "../../../src/cache.js";
import { findServer } from "../../../src/cluster/binaries.js";

const root = mkdtempSync(path.join(tmpdir(), "binaries-"));
afterAll(() => rmSync(root, { recursive: true }));

function folderWith(programs: string[], mode = 0o755) {
  const folder = mkdtempSync(path.join(root, "bin-"));
  for (const program of programs) writeFileSync(path.join(folder, program), "", { mode });
  return folder;
}

test("KUBEBUILDER_ASSETS wins, and PATH gives the rest", () => {
  const env = { KUBEBUILDER_ASSETS: folderWith(["etcd"]), PATH: folderWith(["etcd", "kube-apiserver"]) };
  expect(findServer("etcd", env)).toBe(path.join(env.KUBEBUILDER_ASSETS, "etcd"));
  expect(findServer("kube-apiserver", env)).toBe(path.join(env.PATH, "kube-apiserver"));
});

test("a folder or a file that cannot be run does not count", () => {
  const folder = folderWith(["etcd"], 0o644);
  mkdirSync(path.join(folder, "kube-apiserver"));
  expect(findServer("etcd", { PATH: folder })).toBeUndefined();
  expect(findServer("kube-apiserver", { PATH: folder })).toBeUndefined();
});

test("a relative entry of PATH is passed over", () => {
  expect(findServer("etcd", { PATH: path.relative(process.cwd(), folderWith(["etcd"])) })).toBeUndefined();
});

test.each(["", "cache"])("a cache setting of %j does not put the cache in the checkout", (folder) => {
  expect(cacheFolder([folder], "/home/me")).toBe("/home/me/.cache/ssa-lint");
});
