import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "@jest/globals";
import { LIMITS } from "../../../src/limits.js";
import { headlines, lintIn } from "../../support/cli.js";
import { aggregatedRole, autoscaler, deployment } from "../../support/manifests.js";
import { createChange, createFolder, createRepo } from "../../support/repo.js";

const ROLE = aggregatedRole({ rules: [] });
const FILES = { "apps/web.yaml": deployment({ replicas: 3 }), "platform/hpa.yaml": autoscaler(), "role.yaml": ROLE };
const WEB_FINDING = "apps/web.yaml:5 error autoscaled-replicas";

describe("paths", () => {
  const repo = createRepo(FILES);

  test.each([
    ["apps", "."],
    ["apps", "*.yaml"],
    ["platform", "../apps/"],
    [".", "./apps/web.yaml"],
    [".", repo.path("apps")],
  ])("are reported from the repository's root (%#)", async (cwd, target) => {
    expect(headlines(await lintIn(repo.path(cwd), { paths: [target] }))).toEqual([WEB_FINDING]);
  });

  test("may lie in a repository other than the current folder's", async () => {
    expect(headlines(await lintIn(createRepo(), { paths: [repo.path("apps")] }))).toEqual([WEB_FINDING]);
  });

  test("are reported from the current folder outside a repository", async () => {
    expect(headlines(await lintIn(createFolder(FILES), { paths: ["apps"] }))).toEqual([WEB_FINDING]);
  });

  test("may lie above the current folder outside a repository", async () => {
    const report = await lintIn(createFolder(FILES).path("apps"), { paths: ["../role.yaml"] });
    expect(headlines(report)).toEqual(["../role.yaml:5 error aggregated-clusterrole-rules"]);
  });
});

describe("a link out of the repository is not followed", () => {
  const outside = createFolder({ "role.yaml": ROLE });
  const repo = createRepo({
    "absolute.yaml": { linkTo: outside.path("role.yaml") },
    "relative.yaml": { linkTo: `../${path.basename(outside.root)}/role.yaml` },
    folder: { linkTo: outside.root },
  });

  test("and is reported", async () => {
    expect(headlines(await lintIn(repo))).toEqual([
      "absolute.yaml:1 warning unreadable-file",
      "relative.yaml:1 warning unreadable-file",
    ]);
  });

  test.each(["absolute.yaml", "folder", "folder/role.yaml"])("even when the path %s names it", async (target) => {
    expect((await lintIn(repo, { paths: [target] })).summary.objects).toBe(0);
  });
});

describe("a file that cannot be read is reported", () => {
  test("when it is too large", async () => {
    const folder = createFolder({ "huge.yaml": "" });
    fs.truncateSync(folder.path("huge.yaml"), LIMITS.fileBytes + 1);
    expect(headlines(await lintIn(folder))).toEqual(["huge.yaml:1 warning unreadable-file"]);
  });

  test("when it is UTF-16 with no byte order mark", async () => {
    const folder = createFolder({ "role.yaml": Buffer.from(ROLE, "utf16le") });
    expect(headlines(await lintIn(folder))).toEqual(["role.yaml:1 warning unreadable-file"]);
  });
});

describe("the base", () => {
  test("is the merge base, so later work on the other branch is not part of the change", async () => {
    const repo = createChange(FILES, { "README.md": "Hello" });
    repo.switchTo("main").commit({ "role.yaml": aggregatedRole() }).switchTo("change");
    expect(headlines(await lintIn(repo, { base: "main" }))).toEqual([]);
  });

  test("is read without touching the working tree or the index", async () => {
    const repo = createChange(FILES, { "role.yaml": null }).write({ "apps/web.yaml": deployment(), "new.yaml": ROLE });
    const state = () => [repo.readBytes(".git/index"), repo.git("--no-optional-locks", "status", "--porcelain")];
    const before = state();
    await lintIn(repo, { base: "main" });
    expect(state()).toEqual(before);
  });

  test("needs a repository", async () => {
    await expect(lintIn(createFolder(FILES), { base: "main" })).rejects.toThrow("needs a git repository");
  });

  test("needs shared history, and a shallow clone is told how to get it", async () => {
    const origin = createChange(FILES, { "role.yaml": null });
    const clone = createFolder();
    origin.git("clone", "--depth=1", "--no-single-branch", `file://${origin.root}`, clone.root);
    await expect(lintIn(clone, { base: "origin/main" })).rejects.toThrow("git fetch --unshallow");
  });
});
