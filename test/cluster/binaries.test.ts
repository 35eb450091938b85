import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { findBinaries } from "../../src/cluster/binaries.js";
import { SetupError } from "../../src/errors.js";

const root = mkdtempSync(path.join(tmpdir(), "binaries-"));
afterAll(() => rmSync(root, { recursive: true }));

function folderWith(programs: string[], mode = 0o755) {
  const folder = mkdtempSync(path.join(root, "bin-"));
  for (const program of programs) writeFileSync(path.join(folder, program), "", { mode });
  return folder;
}

test("KUBEBUILDER_ASSETS wins, and PATH gives the rest", () => {
  const assets = folderWith(["etcd", "kube-apiserver"]);
  const onPath = folderWith(["etcd", "kube-apiserver", "kube-controller-manager"]);
  expect(findBinaries({ KUBEBUILDER_ASSETS: assets, PATH: onPath })).toEqual({
    etcd: path.join(assets, "etcd"),
    apiServer: path.join(assets, "kube-apiserver"),
    controllerManager: path.join(onPath, "kube-controller-manager"),
  });
});

test("the controller manager is optional", () => {
  expect(findBinaries({ PATH: folderWith(["etcd", "kube-apiserver"]) }).controllerManager).toBeUndefined();
});

test("a folder or a file that cannot be run does not count", () => {
  const folder = folderWith(["etcd"], 0o644);
  mkdirSync(path.join(folder, "kube-apiserver"));
  expect(() => findBinaries({ PATH: folder })).toThrow("Cannot find etcd or kube-apiserver");
});

test("a relative entry of PATH is passed over", () => {
  const relative = path.relative(process.cwd(), folderWith(["etcd", "kube-apiserver"]));
  expect(() => findBinaries({ PATH: relative })).toThrow(SetupError);
});
