// Takes the fix from a finding where it would break something else, and says why in the help.
import { groupBy } from "../collections.js";
import { isEncrypted, mayShareLines } from "../fix/hazards.js";
import { LIMITS } from "../limits.js";
import { childrenOf, type Path, startsWith, valueAt } from "../manifest/value.js";
import { type FieldKeys, FieldReaders } from "../render/kustomize/field-readers.js";
import { graphOf, type Layer } from "../render/kustomize/graph.js";
import { interestIn, type RenderSettings } from "../render/rendering.js";
import { DeletionTrials, type FieldDeletion } from "../render/side-effects.js";
import type { SourceFile } from "../source/file.js";
import type { Revision } from "../source/revision.js";
import { code, listOf } from "../words.js";
import type { Finding, Fix } from "./finding.js";

interface Candidate extends Fix, FieldDeletion {
  readonly finding: Finding;
}

/** A fix that something else may depend on. */
interface Suspect extends Candidate {
  /** The files that seem to name its field. */
  readonly namedIn: readonly SourceFile[];
}

const ENCRYPTED =
  "SOPS encrypts this file, and could not decrypt it after any other program's edit. Make the change with `sops edit`.";

/** `reason` completes "No fix is offered, because". */
export function withoutFix(finding: Finding, reason: string): Finding {
  return { ...finding, fix: undefined, help: `No fix is offered, because ${reason}\n\n${finding.help}` };
}

export async function withholdHarmfulFixes(
  findings: readonly Finding[],
  head: Revision,
  settings: RenderSettings,
): Promise<readonly Finding[]> {
  const candidates = findings.flatMap((finding): Candidate[] =>
    finding.fix ? [{ ...finding.fix, field: finding.field ?? "", finding }] : [],
  );
  if (candidates.length === 0) return findings;
  const readers = new FieldReaders(graphOf(head));
  const reasons = new Map<Finding, string>();
  const [suspects, harmless]: [Suspect[], Candidate[]] = [[], []];
  for (const [file, fixes] of groupBy(candidates, ({ document }) => document.file)) {
    for (const fix of fixes) {
      const namedIn = readers.naming(keysOf(fix, fixes));
      if (isEncrypted(file)) reasons.set(fix.finding, ENCRYPTED);
      else if (namedIn.length > 0 || (isFragment(fix) && mayShareLines(file)) || readers.isGeneratorInput(file))
        suspects.push({ ...fix, namedIn });
      else harmless.push(fix);
    }
  }
  const tried = await tryOut(suspects, harmless, { head, readers, trials: new DeletionTrials(head, settings) });
  return findings.map((finding) => {
    const reason = reasons.get(finding) ?? tried.get(finding);
    return reason === undefined ? finding : withoutFix(finding, reason);
  });
}

/** A fix in a template knows only its own line, and not the object around it. */
function isFragment({ document }: Fix): boolean {
  return document.objects().length === 0;
}

function keysOf(fix: Candidate, fixesOfFile: readonly Candidate[]): FieldKeys {
  const { document, path, field } = fix;
  const keys = [...(field.replace(/\[[^\]]*\]/g, "").match(/[^.]+/g) ?? []), ...path.filter(isKey)];
  // Several lines together may empty any map above them.
  if (isFragment(fix) && fixesOfFile.length > 1) return { removed: keys, parents: [] };
  const paths = fixesOfFile.flatMap((other) => (other.document === document ? [other.path] : []));
  // A map or a list goes with its last entry.
  const goes = (above: Path): boolean => {
    const below = paths.filter((other) => startsWith(other, above));
    if (below.length === 0 || below.some(({ length }) => length === above.length)) return below.length > 0;
    return childrenOf(valueAt(document.value, above)).every(([step]) => goes([...above, step]));
  };
  const depth = path.findIndex((_, index) => goes(path.slice(0, index + 1)));
  const nearestKey = path.slice(0, depth + 1).findLastIndex(isKey);
  return { removed: path.slice(Math.max(0, nearestKey)).filter(isKey), parents: keys };
}

function isKey(step: string | number): step is string {
  return typeof step === "string";
}

/** Tries all the fixes at once, and halves a group that does harm until the culprits are found. */
async function tryOut(
  suspects: readonly Suspect[],
  harmless: readonly Candidate[],
  { head, readers, trials }: { head: Revision; readers: FieldReaders; trials: DeletionTrials },
): Promise<Map<Finding, string>> {
  const graph = graphOf(head);
  const reasons = new Map<Finding, string>();
  const accepted = [...harmless];
  const suspectsIn = (layer: Layer | undefined, { namedIn }: Suspect): string =>
    listOf(
      (layer ? readers.bearingOn(layer, namedIn) : []).map(({ path }) => code(path)),
      3,
      "or",
    );
  let budget: number = LIMITS.fixTrials;

  async function tryGroup(group: readonly Suspect[]): Promise<void> {
    const [first, second] = group;
    if (!first) return;
    if (budget-- <= 0) {
      const reason = "a patch may need this field, and this run has too many such fixes to try. Check fewer paths.";
      for (const { finding } of group) reasons.set(finding, reason);
      return;
    }
    const { sideEffect, unbuilt } = await trials.run(group, accepted);
    if (sideEffect && second) {
      await tryGroup(group.slice(0, group.length >> 1));
      await tryGroup(group.slice(group.length >> 1));
    } else if (sideEffect) {
      const files = suspectsIn(graph.layerAt(sideEffect.folder ?? "."), first);
      const step = `Change what depends on the field in the same commit${files && `: see ${files}`}.`;
      reasons.set(first.finding, `${sideEffect.description}. ${step}`);
    } else {
      for (const fix of group) {
        const interest = interestIn([fix.document.file.path]);
        const layer = unbuilt.find((each) => graph.dependsOn(each, interest) && suspectsIn(each, fix));
        if (!layer) accepted.push(fix);
        else
          reasons.set(
            fix.finding,
            `${suspectsIn(layer, fix)} may need this field, and ${code(layer.folder)} could not be built to find out.`,
          );
      }
    }
  }

  // The safe fixes must work by themselves, because `--fix` makes no others.
  await tryGroup(suspects.filter(({ isSafe }) => isSafe));
  await tryGroup(suspects.filter(({ isSafe }) => !isSafe));
  return reasons;
}
