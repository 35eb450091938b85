// A report on a stopped run must have no finding that the finished run lacks.
import fs from "node:fs";
import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { TimeoutError } from "../../../src/processes/clock.js";
import { headlines, lintIn } from "../../support/cli.js";
import { application, kustomization, REPLICAS, RESPECT, SCALED } from "../../support/deployers.js";
import { aggregatedRole, deployment, reselected, volumeClaim } from "../../support/manifests.js";
import { withWrapped } from "../../support/programs.js";
import { chartYaml } from "../../support/render.js";
import { createChange, createFolder, createRepo } from "../../support/repo.js";
import { changeIn, GROUPS } from "../../support/shortcuts/projects.js";

const ROLE = aggregatedRole({ rules: [] });
const roleError = (file) => `${file}:5 error aggregated-clusterrole-rules`;
const statuses = ({ coverage }) => coverage.map(({ file, status }) => `${file} ${status}`);
const root = (folder, text) => ({
  [`${folder}/kustomization.yaml`]: kustomization({ resources: ["all.yaml"] }),
  [`${folder}/all.yaml`]: text,
});

/** A build of files that say "never-ends" hangs. The run is stopped once one does and `status` has been said. */
async function lintUntilHung(repo, status, request = {}) {
  const hung = createFolder().path("hung");
  const script = `for part in $(grep -o '[0-9a-f]\\{64\\}' "$3/kustomization.yaml"); do
    grep -qs never-ends "$3/../$part" && touch '${hung}' && exec sleep 100; done`;
  const controller = new AbortController();
  let said = "";
  const poll = setInterval(() => {
    if (fs.existsSync(hung) && said.includes(status)) controller.abort(new TimeoutError());
  }, 20);
  const { env } = withWrapped(["kustomize"], script);
  return lintIn(repo, { env, signal: controller.signal, status: (text) => (said = text), ...request }).finally(() =>
    clearInterval(poll),
  );
}

describe("while a build hangs", () => {
  test("the plain files and the other builds are checked", async () => {
    const repo = createRepo({ "role.yaml": ROLE, ...root("quick", ROLE), ...root("slow", `${ROLE}# never-ends\n`) });
    const report = await lintUntilHung(repo, "1 of 2");
    expect(headlines(report)).toEqual([roleError("quick/all.yaml"), roleError("role.yaml")]);
    expect(statuses(report)).toEqual(["slow/all.yaml unchecked", "slow/kustomization.yaml unchecked"]);
  });

  test("at the head, nothing of its base counts as deleted", async () => {
    const repo = createChange(root("shop", volumeClaim()), {
      "shop/all.yaml": `${volumeClaim()}# never-ends\n`,
      "role.yaml": ROLE,
      "README.md": "# Shop\n",
    });
    const report = await lintUntilHung(repo, "1 of 2", { base: "main" });
    expect([headlines(report), report.plan]).toEqual([[roleError("role.yaml")], undefined]);
    expect(statuses(report)).toEqual(["README.md unrelated", "role.yaml checked", "shop/all.yaml unchecked"]);
  });

  test("at the base, an old finding does not become new, even if its object has moved", async () => {
    const repo = createChange(root("shop", `${ROLE}# never-ends\n`), {
      ...root("shop", deployment()),
      "role.yaml": ROLE,
    });
    const report = await lintUntilHung(repo, "1 of 2", { base: "main" });
    expect(report.findings).toEqual([]);
    expect(report.summary).toMatchObject({ passed: false, verdict: "incomplete" });
    expect(statuses(report)).toEqual(["role.yaml unchecked", "shop/all.yaml unchecked"]);
  });

  test("that holds the deployers, no applier is guessed", async () => {
    const app = application({ source: { path: "web" }, ignoreDifferences: [REPLICAS], syncPolicy: RESPECT });
    const repo = createRepo({ "web/all.yaml": SCALED, ...root("apps", `${app}\n# never-ends\n`) });
    const report = await lintUntilHung(repo, "Finding");
    expect(report.findings).toEqual([]);
    expect(statuses(report)).toContain("web/all.yaml unchecked");
  });
});

/** Stops the run when it is about to say something for which `isLast` holds. */
function lintUntil(repo, isLast, request) {
  let isOver = false;
  const status = (text) => {
    if ((isOver ||= isLast(text))) throw new TimeoutError();
  };
  return lintIn(repo, { ...request, status });
}

test.each(["Planning", "Asking the API server"])("a stop at “%s” keeps the findings of the checks", async (stage) => {
  const repo = createChange({ "web.yaml": deployment() }, { "web.yaml": reselected() });
  const report = await lintUntil(repo, (text) => text.startsWith(stage), { base: "main", dryRun: { target: "local" } });
  expect(report.findings).toMatchObject([{ rule: "immutable-field", isNew: true }]);
  expect([statuses(report), report.plan !== undefined]).toEqual([["web.yaml partial"], stage !== "Planning"]);
});

test("wherever a change to a generated repository is stopped, its findings are among those of the whole run", async () => {
  let kept = 0;
  const env = { ...withWrapped([]).env, XDG_CACHE_HOME: createFolder().root };
  for (const [index, group] of GROUPS.entries()) {
    const [{ base, head }] = fc.sample(changeIn(group), { seed: 21 + index, numRuns: 1 });
    const repo = createChange(base, head);
    const request = { base: "main", env, cache: true };
    let steps = 0;
    const whole = headlines(await lintIn(repo, { ...request, status: () => steps++ }));
    for (let left of [3, 5, steps - 3]) {
      const report = await lintUntil(repo, () => left-- <= 0, request);
      expect(whole).toEqual(expect.arrayContaining(headlines(report)));
      kept += report.summary.stoppedBy ? report.findings.length : 0;
    }
  }
  expect(kept).toBeGreaterThan(0);
});

(process.platform === "linux" ? test : test.skip)("a chart that eats memory is stopped at the limit", async () => {
  const repo = createRepo({
    "role.yaml": ROLE,
    "chart/Chart.yaml": chartYaml(),
    "chart/templates/all.yaml": '# {{ repeat 3000000000 "x" | len }}\n',
  });
  const { findings } = await lintIn(repo);
  expect(findings).toMatchObject([
    { rule: "render-failed", message: expect.stringContaining("limit of 1536 MiB of memory") },
    { file: "role.yaml" },
  ]);
});
