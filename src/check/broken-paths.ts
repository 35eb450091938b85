// Finds the deployers whose path a change breaks, by editing it or by deleting or renaming what it leads to.
import { groupBy } from "../collections.js";
import { withoutCredentials } from "../credentials.js";
import type { BothRevisions } from "../deployers/render-jobs.js";
import type { RenderResult } from "../render/job.js";
import { fill } from "../rules/expression.js";
import type { RunContext } from "../run/context.js";
import { code } from "../words.js";
import type { Problem } from "./problem.js";

export function checkDeployerPaths({ head, base }: BothRevisions<RenderResult>, run: RunContext): Problem[] {
  const missing = base ? (head.deployerPaths?.() ?? []).filter(({ exists }) => !exists) : [];
  if (missing.length === 0) return [];
  const earlier = base?.deployerPaths?.() ?? [];
  const [byPath, byDeployer] = [groupBy(earlier, ({ path }) => path), groupBy(earlier, ({ deployer }) => deployer)];
  const rule = run.rules.get("render-failed");
  return missing.flatMap(({ type, path, deployer, title, source, doubt, origin }): Problem | [] => {
    const [samePath = [], sameDeployer = []] = [byPath.get(path), byDeployer.get(deployer)];
    if (samePath.some((old) => old.type === type && !old.exists)) return [];
    // A path that moves to another source along with its deployer is not broken.
    const workedBefore = [...samePath, ...sameDeployer].some(
      (old) => old.exists && old.type === type && old.source === source,
    );
    if (doubt && !workedBefore) return [];
    if (!run.reports(origin().file.path) && !run.reports(path)) return [];
    const words = {
      deployer: title,
      what: type,
      path: code(withoutCredentials(path)),
      wasRemoved: samePath.length > 0,
    };
    return {
      rule,
      isNew: true,
      severity: workedBefore && !doubt ? "error" : "warning",
      evidence: "static",
      origin,
      message: [fill(rule.messages.path ?? rule.summary, words), doubt].filter(Boolean).join(" "),
      help: fill(rule.snippets.path ?? rule.advice, words),
    };
  });
}

/** A broken path also leaves its deployer unchecked, which needs no second finding on that line. */
export function withoutNoticesAt(broken: readonly Problem[], notices: readonly Problem[]): Problem[] {
  const placeOf = ({ origin }: Problem): string => `${origin().start} ${origin().file.path}`;
  const places = new Set(broken.map(placeOf));
  return notices.filter((notice) => notice.severity !== "notice" || !places.has(placeOf(notice)));
}
