// Removes a finding's fix if the fix would break something else, and gives the reason in the finding's help.
import { groupBy } from "../collections.js";
import { isEncrypted, mayShareLines } from "../fix/hazards.js";
import { type FieldDeletion, type SideEffect, SideEffectFinder } from "../fix/side-effects.js";
import { LIMITS } from "../limits.js";
import { childrenOf, type Path, startsWith, valueAt } from "../manifest/value.js";
import { type FieldKeys, FieldReaders } from "../render/kustomize/field-readers.js";
import { graphOf, type Kustomization } from "../render/kustomize/graph.js";
import type { RunContext } from "../run/context.js";
import type { SourceFile } from "../source/file.js";
import { type PathSet, pathSetOf } from "../source/path-set.js";
import type { Revision } from "../source/revision.js";
import { code, listOf } from "../words.js";
import type { Finding, Fix } from "./finding.js";

interface Candidate extends Fix, FieldDeletion {
  readonly finding: Finding;
}

/** A fix that deletes a field which something else may depend on, and so must be tested by rendering. */
interface RiskyFix extends Candidate {
  /** The files whose patches or replacements seem to refer to its field. */
  readonly namedIn: readonly SourceFile[];
  /** The fix's own file, as a set, to look up the kustomizations that use it. */
  readonly pathSet: PathSet;
}

const ENCRYPTED =
  "SOPS encrypts this file, and could not decrypt it after any other program's edit. Make the change with `sops edit`.";

const TOO_MANY = "a patch may need this field, and this run has too many such fixes to test. Check fewer paths.";

/** `reason` completes "No fix is offered, because". */
export function withoutFix(finding: Finding, reason: string): Finding {
  return { ...finding, fix: undefined, help: `No fix is offered, because ${reason}\n\n${finding.help}` };
}

export async function withholdHarmfulFixes(
  findings: readonly Finding[],
  head: Revision,
  settings: RunContext,
): Promise<readonly Finding[]> {
  const candidates = findings.flatMap((finding): Candidate[] =>
    finding.fix ? [{ ...finding.fix, field: finding.field ?? "", finding }] : [],
  );
  if (candidates.length === 0) return findings;
  const readers = new FieldReaders(graphOf(head));
  const reasons = new Map<Finding, string>();
  const [risky, harmless]: [RiskyFix[], Candidate[]] = [[], []];
  for (const [file, fixes] of groupBy(candidates, ({ document }) => document.file)) {
    const pathSet = pathSetOf([file.path]);
    for (const fix of fixes) {
      const namedIn = readers.filesReferringTo(file, keysOf(fix, fixes));
      if (isEncrypted(file)) reasons.set(fix.finding, ENCRYPTED);
      else if (namedIn.length > 0 || (isInTemplate(fix) && mayShareLines(file)) || readers.isGeneratorInput(file))
        risky.push({ ...fix, namedIn, pathSet });
      else harmless.push(fix);
    }
  }
  const tried = await testByRendering(risky, harmless, { head, readers, finder: new SideEffectFinder(head, settings) });
  return findings.map((finding) => {
    const reason = reasons.get(finding) ?? tried.get(finding);
    return reason === undefined ? finding : withoutFix(finding, reason);
  });
}

/** Whether the fix is in a Helm template. Its document is then a single line, and not a whole object. */
function isInTemplate({ document }: Fix): boolean {
  return document.objects().length === 0;
}

function keysOf(fix: Candidate, fixesOfFile: readonly Candidate[]): FieldKeys {
  const { document, path, field } = fix;
  const keys = [...(field.replace(/\[[^\]]*\]/g, "").match(/[^.]+/g) ?? []), ...path.filter(isKey)];
  // The YAML around a template's line is unknown, so assume that several fixes together may empty any parent map.
  if (isInTemplate(fix) && fixesOfFile.length > 1) return { removed: keys, parents: [] };
  const paths = fixesOfFile.flatMap((other) => (other.document === document ? [other.path] : []));
  // A map or a list is deleted too when all its entries are.
  const isDeleted = (above: Path): boolean => {
    const below = paths.filter((other) => startsWith(other, above));
    if (below.length === 0 || below.some(({ length }) => length === above.length)) return below.length > 0;
    return childrenOf(valueAt(document.value, above)).every(([step]) => isDeleted([...above, step]));
  };
  const depth = path.findIndex((_, index) => isDeleted(path.slice(0, index + 1)));
  const nearestKey = path.slice(0, depth + 1).findLastIndex(isKey);
  return { removed: path.slice(Math.max(0, nearestKey)).filter(isKey), parents: keys };
}

function isKey(step: string | number): step is string {
  return typeof step === "string";
}

/**
 * Renders with all the fixes at once. If that has a side effect and it is unclear which fix caused it, each half is
 * tried separately. Resolves to the reason for each fix that must be withheld.
 */
async function testByRendering(
  risky: readonly RiskyFix[],
  harmless: readonly Candidate[],
  { head, readers, finder }: { head: Revision; readers: FieldReaders; finder: SideEffectFinder },
): Promise<Map<Finding, string>> {
  const graph = graphOf(head);
  const reasons = new Map<Finding, string>();
  const accepted = [...harmless];
  let budget: number = LIMITS.fixTrials;

  function filesNaming({ namedIn }: RiskyFix, kustomization: Kustomization | undefined): string {
    const paths = (kustomization ? readers.filesAffecting(kustomization, namedIn) : []).map(({ path }) => code(path));
    return listOf(paths, 3, "or");
  }

  /** A fix is to blame if it is the only one in the group whose file the affected unit uses. */
  function blame({ description, kustomization }: SideEffect, group: readonly RiskyFix[]): void {
    const [fix, other] =
      kustomization && group.length > 1
        ? group.filter(({ pathSet }) => graph.dependsOn(kustomization, pathSet))
        : group;
    if (!fix || other || reasons.has(fix.finding)) return;
    const files = filesNaming(fix, kustomization);
    const step = `Change what depends on the field in the same commit${files && `: see ${files}`}.`;
    reasons.set(fix.finding, `${description}. ${step}`);
  }

  function acceptIfBuilt(fix: RiskyFix, unbuilt: readonly Kustomization[]): void {
    const kustomization = unbuilt.find((each) => graph.dependsOn(each, fix.pathSet) && filesNaming(fix, each));
    if (kustomization) {
      const doubt = `${filesNaming(fix, kustomization)} may need this field`;
      reasons.set(fix.finding, `${doubt}, and ${code(kustomization.folder)} could not be built to find out.`);
    } else accepted.push(fix);
  }

  async function tryGroup(group: readonly RiskyFix[]): Promise<void> {
    if (group.length === 0) return;
    if (budget-- <= 0) {
      for (const { finding } of group) reasons.set(finding, TOO_MANY);
      return;
    }
    const { sideEffects, unbuilt } = await finder.run(group, accepted);
    if (sideEffects.length === 0) {
      for (const fix of group) acceptIfBuilt(fix, unbuilt);
      return;
    }
    for (const sideEffect of sideEffects) blame(sideEffect, group);
    const rest = group.filter(({ finding }) => !reasons.has(finding));
    const middle = rest.length < group.length ? 0 : rest.length >> 1;
    await tryGroup(rest.slice(0, middle));
    await tryGroup(rest.slice(middle));
  }

  // Test the safe fixes first and on their own, because `--fix` applies only those.
  await tryGroup(risky.filter(({ isSafe }) => isSafe));
  await tryGroup(risky.filter(({ isSafe }) => !isSafe));
  return reasons;
}
