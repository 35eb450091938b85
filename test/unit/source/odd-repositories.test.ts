import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "@jest/globals";
import { CLI, headlines, lintIn, runCli } from "../../support/cli.js";
import { aggregatedRole, joinDocuments } from "../../support/manifests.js";
import { CLEAN_ENV, createFolder, createRepo } from "../../support/repo.js";

const ROLE = aggregatedRole({ rules: [] });
const findingIn = (file) => `${file}:5 error aggregated-clusterrole-rules`;

function emptyRepo(files) {
  const repo = createRepo().write(files);
  repo.git("update-ref", "-d", "HEAD");
  return repo;
}

test("a binary file is passed over, unless it looks like a manifest", async () => {
  const noise = Buffer.from(Array.from({ length: 4096 }, (_, index) => (index * 167) % 256));
  const repo = createRepo({ "a.yaml": noise, "b.yaml": Buffer.concat([Buffer.from(ROLE), noise]), "role.yaml": ROLE });
  expect((await lintIn(repo)).findings).toMatchObject([
    { file: "b.yaml", rule: "invalid-manifest" },
    { file: "role.yaml" },
  ]);
});

test("a merge conflict that spans documents is named in each", async () => {
  const side = joinDocuments(ROLE, ROLE);
  const { findings } = await lintIn(createFolder({ "a.yaml": `<<<<<<< HEAD\n${side}=======\n${side}>>>>>>> other\n` }));
  expect(findings).toMatchObject(
    ["<<<<<<< HEAD", "=======", ">>>>>>> other"].map((marker) => ({
      excerpt: { text: marker },
      message: expect.stringContaining("unresolved merge conflict"),
    })),
  );
});

describe("a submodule", () => {
  const repo = createRepo({ "role.yaml": ROLE }).branch("change");
  repo.git("-c", "protocol.file.allow=always", "submodule", "add", createRepo({ "in.yaml": ROLE }).root, "lib.yaml");
  repo.commit();

  test("is skipped, also as a change", async () => {
    expect(headlines(await lintIn(repo))).toEqual([findingIn("role.yaml")]);
    expect(headlines(await lintIn(repo, { base: "main" }))).toEqual([]);
  });

  test("is read when a path names it", async () => {
    expect(headlines(await lintIn(repo, { paths: ["lib.yaml"] }))).toEqual([findingIn("lib.yaml/in.yaml")]);
  });
});

test.each(["a b.yaml", "a\nb.yaml", "-a.yaml", "a\\b.yaml", ":(top)a.yaml", "é😀.yaml"])(
  "a file named %j is found, compared and fixed",
  (name) => {
    const repo = createRepo({ [name]: aggregatedRole() }).write({ [name]: ROLE });
    const { stdout } = runCli(repo, ["--base=main", "--format=json", "--", name]);
    expect(headlines(JSON.parse(stdout))).toEqual([findingIn(name)]);
    expect(runCli(repo, ["--fix"]).status).toBe(0);
    expect(repo.read(name)).toBe(aggregatedRole());
  },
);

test.each([
  ["committed", () => createRepo(), (repo) => repo.commit()],
  ["untracked", () => createRepo(), () => undefined],
  ["outside a repository", () => createFolder(), () => undefined],
])("a file whose name is not UTF-8 is said to be unchecked, when %s", async (_, create, finish) => {
  const folder = create().write({ "role.yaml": ROLE });
  fs.writeFileSync(Buffer.concat([Buffer.from(folder.path("caf")), Buffer.from("\xe9.yaml", "latin1")]), ROLE);
  finish(folder);
  expect((await lintIn(folder)).findings).toMatchObject([
    { file: "caf\ufffd.yaml", rule: "unreadable-file", message: expect.stringContaining("name that is not UTF-8") },
    { file: "role.yaml" },
  ]);
});

test("a file that the system will not read is reported, and the rest is checked", async () => {
  // Permissions would not stop root.
  const repo = createRepo({ "a.yaml": ROLE, "role.yaml": ROLE }).write({ "a.yaml": null });
  fs.mkdirSync(repo.path("a.yaml"));
  expect(headlines(await lintIn(repo))).toEqual(["a.yaml:1 warning unreadable-file", findingIn("role.yaml")]);
});

describe("a repository with no commits", () => {
  const repo = emptyRepo({ "role.yaml": ROLE });

  test("is checked", async () => {
    expect(headlines(await lintIn(repo))).toEqual([findingIn("role.yaml")]);
  });

  test("has no base", () => {
    const stderr = expect.stringMatching(/^ssa-lint: the base "HEAD" is not a commit.*no commit yet.*\n$/);
    expect(runCli(repo, ["--base=HEAD"])).toEqual({ status: 2, stdout: "", stderr });
  });
});

describe("without git", () => {
  const repo = createRepo({ "role.yaml": ROLE });
  const env = { PATH: createFolder().root };

  test("the folder is checked", () => {
    expect(headlines(JSON.parse(runCli(repo, ["--format=json"], { env }).stdout))).toEqual([findingIn("role.yaml")]);
  });

  test("a base is refused", () => {
    const stderr = expect.stringMatching(/^ssa-lint: .*git is not installed.*\n$/);
    expect(runCli(repo, ["--base=main"], { env })).toEqual({ status: 2, stdout: "", stderr });
  });
});

describe("a closed pipe", () => {
  const start = (args) => {
    const roles = ["a", "b"].map((name) => aggregatedRole({ name, rules: [] }));
    const { root } = createFolder({ "roles.yaml": joinDocuments(...roles) });
    return spawn(process.execPath, [CLI, ...args], { cwd: root, env: CLEAN_ENV });
  };

  test("for the report changes nothing about the verdict", async () => {
    const child = start([]);
    child.stdout.destroy();
    expect(await Promise.all([text(child.stderr), once(child, "exit")])).toEqual(["", [1, null]]);
  });

  test("for the log loses no report", async () => {
    const child = start(["--fix"]);
    child.stderr.destroy();
    const results = await Promise.all([text(child.stdout), once(child, "exit")]);
    expect(results).toEqual([expect.stringMatching(/^Passed/), [0, null]]);
  });
});

test("JSON objects with nothing between them are read one by one, and a Secret's line is not quoted", async () => {
  const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "login" } };
  const role = { apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole", metadata: { name: "viewer" } };
  const stream = [secret, { ...role, aggregationRule: { clusterRoleSelectors: [{}] }, rules: [] }].map((object) =>
    JSON.stringify(object),
  );
  for (const content of [stream.join(""), stream.toReversed().join(" ")]) {
    const { findings, summary } = await lintIn(createFolder({ "all.json": content }));
    expect(summary).toMatchObject({ objects: 2, notChecked: 0 });
    expect(findings).toMatchObject([{ rule: "aggregated-clusterrole-rules", excerpt: undefined }]);
  }
});
