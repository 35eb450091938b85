import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "@jest/globals";
import { replaceFile } from "../../../src/source/replace-file.js";
import { CLI } from "../../support/cli.js";
import { aggregatedRole } from "../../support/manifests.js";
import { CLEAN_ENV, createFolder } from "../../support/repo.js";

const WRONG = aggregatedRole({ rules: [] });

/** Past the limit of 1 KiB a write comes up short, as it does on a full disk. */
function runWithSizeLimit(folder, rest) {
  const args = ["-c", `ulimit -f 1 && exec "$0" "$1" ${rest}`, process.execPath, CLI];
  return spawnSync("bash", args, { cwd: folder.root, env: CLEAN_ENV, encoding: "utf8" });
}

test("--fix leaves a file that does not fit whole, and says which others it fixed", () => {
  const large = WRONG + "# padding\n".repeat(200);
  const folder = createFolder({ "a.yaml": WRONG, "b.yaml": large, "c.yaml": WRONG });
  const { status, stderr } = runWithSizeLimit(folder, "--fix");
  expect(stderr.trimEnd().split("\n")).toEqual([
    "a.yaml:5: removed .rules",
    "c.yaml:5: removed .rules",
    "Fixed 2 findings.",
    expect.stringMatching(/^ssa-lint: could not write b.yaml, which is unchanged: EFBIG/),
  ]);
  expect(status).toBe(2);
  expect(fs.readdirSync(folder.root).map((name) => folder.read(name))).toEqual([
    aggregatedRole(),
    large,
    aggregatedRole(),
  ]);
});

test.each(["text", "json", "sarif", "markdown"])("a %s report that is cut off fails the run", (format) => {
  const roles = Array.from({ length: 10 }, (_, index) => [
    `${index}.yaml`,
    aggregatedRole({ name: `r${index}`, rules: [] }),
  ]);
  const folder = createFolder(Object.fromEntries(roles));
  const { status, stderr } = runWithSizeLimit(folder, `--fail-on never --format ${format} >report`);
  expect(stderr).toMatch(/^ssa-lint: could not write the report: EFBIG.*\n$/);
  expect(status).toBe(2);
});

test("a file that is replaced through a link keeps the link and its mode", () => {
  const folder = createFolder({ "real/cluster.json": "old", "cluster.json": { linkTo: "real/cluster.json" } });
  fs.chmodSync(folder.path("real/cluster.json"), 0o666);
  replaceFile(folder.path("cluster.json"), "new");
  expect(fs.readlinkSync(folder.path("cluster.json"))).toBe("real/cluster.json");
  expect(folder.read("real/cluster.json")).toBe("new");
  expect(fs.statSync(folder.path("cluster.json")).mode & 0o777).toBe(0o666);
});

test("a pipe is written to, and stays a pipe", () => {
  const pipe = createFolder().path("pipe");
  spawnSync("mkfifo", [pipe]);
  const reader = fs.openSync(pipe, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  replaceFile(pipe, "new");
  expect(fs.readFileSync(reader, "utf8")).toBe("new");
  fs.closeSync(reader);
  expect(fs.statSync(pipe).isFIFO()).toBe(true);
});
