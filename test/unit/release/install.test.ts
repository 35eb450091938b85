import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "@jest/globals";
import packageJson from "../../../package.json" with { type: "json" };
import { headlines } from "../../support/cli.js";
import { autoscaler, deployment } from "../../support/manifests.js";
import { BUNDLE, PROJECT_ROOT } from "../../support/paths.js";
import { CLEAN_ENV, createFolder, createRepo } from "../../support/repo.js";

/** What a release's tag holds, with a fresh bundle. */
const release = createRepo();
for (const name of [...packageJson.files, "package.json", "package-lock.json", ".gitignore", "LICENSE", "README.md"])
  fs.cpSync(name === "dist" ? BUNDLE : path.join(PROJECT_ROOT, name), release.path(name), { recursive: true });
release.commit().git("tag", "v1");

/** The cache starts empty, so anything that needs a registry fails. */
function npm(folder, ...args) {
  const flags = ["--offline", "--no-audit", "--no-fund", "--no-update-notifier", `--cache=${createFolder().root}`];
  return execFileSync("npm", [...args, ...flags], {
    cwd: folder.root,
    env: CLEAN_ENV,
    encoding: "utf8",
    stdio: "pipe",
  });
}

function pack() {
  const folder = createFolder();
  const [{ filename }] = JSON.parse(npm(release, "pack", "--json", `--pack-destination=${folder.root}`));
  return folder.path(filename);
}

test.each([
  ["npm pack", pack],
  ["a git URL", () => `git+file://${release.root}#v1`],
])("installed from %s, the command lints a repository", (_, source) => {
  const prefix = createFolder();
  npm(prefix, "install", "--global", `--prefix=${prefix.root}`, source());
  const repo = createRepo({ "web.yaml": deployment({ replicas: 3 }), "hpa.yaml": autoscaler() });
  const options = { cwd: repo.root, env: CLEAN_ENV, encoding: "utf8" };
  const { status, stdout, stderr } = spawnSync(prefix.path("bin/ssa-lint"), ["--format=json"], options);
  expect({ status, stderr }).toEqual({ status: 1, stderr: "" });
  expect(headlines(JSON.parse(stdout))).toEqual(["web.yaml:5 error autoscaled-replicas"]);
  expect(fs.readdirSync(prefix.path("lib/node_modules/ssa-lint/dist"))).toEqual(fs.readdirSync(BUNDLE));
});

test("no script makes npm build the package when it installs from git", () => {
  const triggers = ["build", "prepare", "prepack", "preinstall", "install", "postinstall"];
  expect(triggers.filter((name) => name in packageJson.scripts)).toEqual([]);
});

test("the bundle carries the licences of what it holds, and of nothing else", () => {
  const text = fs.readFileSync(path.join(BUNDLE, "licenses.txt"), "utf8");
  const { yaml, "@actions/core": core } = packageJson.devDependencies;
  expect(text).toContain(`yaml ${yaml} (ISC)\n\nCopyright`);
  expect(text).toContain(`@actions/core ${core} (MIT)`);
  expect(text).not.toMatch(/^jest \d/m);
  expect(text).not.toContain(path.resolve(PROJECT_ROOT));
});
