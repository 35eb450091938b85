import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { applyFixes } from "../../../src/cli/apply-fixes.js";
import { openBody } from "../../../src/github/comment-body.js";
import { hunksOf } from "../../../src/github/diff.js";
import { formatMarker, markerIn } from "../../../src/github/marker.js";
import { place } from "../../../src/github/placement.js";
import { lintIn } from "../../support/cli.js";
import { autoscaler, cleanRole, commentLines, deployment, faultyRole } from "../../support/github/manifests.js";
import { PullRequest } from "../../support/github/pull-request.js";
import { applySuggestion } from "../../support/github/scenario.js";
import { crd } from "../../support/manifests.js";
import { createChange, createFolder, type Files } from "../../support/repo.js";

const RUN_INFO = { job: "job", head: "1".repeat(40), filesUrl: "https://github.example.com/files" };

describe("the comment goes on", () => {
  const labelled = (text: string) => text.replace("spec:\n", `spec:\n${commentLines(8)}`);
  const chart = { "c/Chart.yaml": "name: c\n", "c/crds/w.yaml": crd() };

  test.each<[string, Files, Files, string | undefined]>([
    [
      "its own line, even as context",
      { "web.yaml": deployment() },
      { "web.yaml": deployment().replace("app: web", "app: www"), "hpa.yaml": autoscaler() },
      "web.yaml:6",
    ],
    [
      "the new autoscaler, and not an unrelated change to the workload",
      { "web.yaml": deployment() },
      { "web.yaml": deployment({ image: "web:2" }), "hpa.yaml": autoscaler() },
      "hpa.yaml:6",
    ],
    [
      "the bound that frees the autoscaler",
      { "web.yaml": deployment(), "hpa.yaml": autoscaler({ max: 2 }) },
      { "hpa.yaml": autoscaler() },
      "hpa.yaml:11",
    ],
    [
      "the place of a dropped field whose parent key is outside the hunk",
      { "web.yaml": labelled(deployment()) },
      { "web.yaml": labelled(deployment({ replicas: null })) },
      "web.yaml:13",
    ],
    [
      "the object's last line when the dropped field was last, and not the next object",
      { "web.yaml": `${deployment({ replicas: null })}  replicas: 3\n---\n${cleanRole()}` },
      { "web.yaml": `${deployment({ replicas: null })}---\n${cleanRole()}` },
      "web.yaml:16",
    ],
    ["the change deep inside its field", chart, { "c/crds/w.yaml": crd({ property: "x" }) }, "c/crds/w.yaml:13"],
    [
      "nothing when only another object of its file has changed",
      { ".ssa-lint.yaml": "", "a/all.yaml": `${deployment()}---\n${cleanRole()}`, "hpa.yaml": autoscaler() },
      { "a/all.yaml": `${deployment()}---\n${cleanRole("other")}` },
      undefined,
    ],
  ])("%s", async (_, base, change, expected) => {
    const repo = createChange(base, change);
    const { findings, checkedScope } = await lintIn(repo, { base: "main" });
    const files = new PullRequest(repo.root).files();
    const diff = new Map(files.map(({ filename, patch = "" }) => [filename, hunksOf(patch)]));
    const anchor = place(findings[0], diff, checkedScope)?.anchor;
    expect(anchor && `${anchor.path}:${anchor.last}`).toBe(expected);
  });
});

describe("a suggestion", () => {
  /** The comment on a file that is new, and the file after `--fix`. */
  async function reviewOf(text: string, shown = text) {
    const folder = createFolder({ "role.yaml": text });
    const { findings, checkedScope, root } = await lintIn(folder);
    const patch = `@@ -0,0 +1 @@\n+${shown.replace(/\n$/, "").replaceAll("\n", "\n+")}`;
    const placement = place(findings[0], new Map([["role.yaml", hunksOf(patch)]]), checkedScope);
    const body = openBody(findings[0], placement, RUN_INFO);
    applyFixes(findings, root, true);
    return { body, line: placement?.anchor.last, start_line: placement?.anchor.first, fixed: folder.read("role.yaml") };
  }

  const entries = Object.entries({
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRole",
    metadata: { name: "a", annotations: { note: "```` fence" } },
    aggregationRule: { clusterRoleSelectors: [{}] },
  });
  const pairs = (role: object) => Object.entries(role).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  const styles: ((role: object) => string)[] = [
    (role) => JSON.stringify(role),
    (role) => JSON.stringify(role, null, 2),
    (role) => JSON.stringify(role, null, "\t"),
    (role) => pairs(role).join("\n"),
    (role) => pairs(role).join(" # why\n\n"),
    (role) => `{ ${pairs(role).join(",\n  ")} }`,
    (role) => `apiVersion: v1\nkind: List\nitems:\n- ${pairs(role).join("\n  ")}`,
  ];

  test("makes the edit that --fix makes", async () => {
    const texts = fc
      .record({
        position: fc.nat(entries.length),
        rules: fc.constantFrom([], null, [{ verbs: ["get"] }]),
        style: fc.constantFrom(...styles),
        ending: fc.constantFrom("", "\n"),
        lineEnd: fc.constantFrom("\n", "\r\n"),
      })
      .map(({ position, rules, style, ending, lineEnd }) =>
        (style(Object.fromEntries(entries.toSpliced(position, 0, ["rules", rules]))) + ending).replaceAll(
          "\n",
          lineEnd,
        ),
      );
    const reproducesFix = fc.asyncProperty(texts, async (text) => {
      const { fixed, ...comment } = await reviewOf(text);
      expect(applySuggestion(text, comment)).toBe(fixed);
    });
    await fc.assert(reproducesFix, { seed: 1, numRuns: 150 });
  });

  test.each([
    ["its document", (role: string, secret: string) => `{"apiVersion":"v1","kind":"List","items":[${role},${secret}]}`],
    ["its line", (role: string, secret: string) => role + secret],
  ])("is withheld when a Secret shares %s", async (_, join) => {
    const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "s" }, stringData: { key: "hunter2" } };
    const role = { ...Object.fromEntries(entries), rules: [] };
    const { body, line } = await reviewOf(join(JSON.stringify(role), JSON.stringify(secret)));
    expect([line, body]).toEqual([1, expect.not.stringMatching(/hunter2|```suggestion/)]);
  });

  test("is withheld when the checkout differs from GitHub's diff", async () => {
    const { body } = await reviewOf(faultyRole(), commentLines(1) + faultyRole());
    expect(body).not.toContain("```suggestion");
  });
});

test("a comment past the size limit keeps its message, and says that it was cut", async () => {
  const [finding] = (await lintIn(createFolder({ "role.yaml": faultyRole() }))).findings;
  const body = openBody({ ...finding, help: "長".repeat(30_000) }, undefined, RUN_INFO);
  expect(body).toMatch(/Kubernetes fills in the rules.*\n\nCut to GitHub's size limit.*$/);
});

test("a marker gives back any path, and no path ends it early", () => {
  const paths = fc.array(fc.string({ unit: fc.constantFrom(..."-> &=%+\n@é/a"), minLength: 1 }));
  const roundTrips = fc.property(paths, (files) => {
    const marker = { job: "j", rule: "a-b", fingerprint: "f", content: "c", files, isIndirect: true, state: "open" };
    const line = formatMarker({ ...marker, state: "open" });
    expect(markerIn(`${line}\r\ntext`)).toEqual(marker);
    expect(line.slice(4, -3)).not.toMatch(/--|>|\n/);
  });
  fc.assert(roundTrips, { seed: 1 });
});
