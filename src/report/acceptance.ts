// Accepts the breaks that a change intends. What is accepted comes from the caller, and never from the repository.
import { SetupError } from "../errors.js";
import type { RunContext } from "../run/context.js";
import { code, printable, shellWord } from "../words.js";
import type { Finding } from "./finding.js";

export interface AcceptRequest {
  /** Each entry is `RULE` or `RULE:Kind/name`. */
  readonly accept?: readonly string[];
  /** The pull request's label that accepts every finding about the change. It is looked up only if there is one. */
  readonly acceptLabel?: { readonly name: string; readonly isSet: () => Promise<boolean> };
}

/** Marks the findings about the change as accepted, or says how to accept them. */
export type Acceptor = (findings: readonly Finding[]) => Promise<Finding[]>;

interface Entry {
  readonly text: string;
  readonly rule: string;
  readonly kind?: string;
  readonly name?: string;
}

/** A name may hold a colon, as those of ClusterRoles do. */
const ENTRY = /^([^\s:/,]+)(?::([^\s:/]+)\/([^/]+))?$/;

/** Throws a `SetupError` for an entry that can never match, so call it before any time is spent on rendering. */
export function acceptorOf(
  { accept = [], acceptLabel: label }: AcceptRequest,
  { rules, hasBase, progress }: RunContext,
): Acceptor {
  const entries = [...new Set(accept)].map(entryOf);
  for (const { rule } of entries) rules.get(rule);
  if (entries.length > 0 && !hasBase)
    throw new SetupError("--accept needs --base, because it accepts only findings about a change.");

  return async (findings) => {
    for (const entry of entries) {
      const complaint = complaintAbout(entry, findings);
      if (complaint) progress?.(`Warning: --accept ${shellWord(entry.text)} accepts nothing. ${complaint}`);
    }
    const entryFor = (finding: Finding): Entry | undefined => entries.find((entry) => matches(entry, finding));
    const needsLabel = findings.some((finding) => finding.isAboutChange && !entryFor(finding));
    const setLabel = needsLabel && (await label?.isSet()) ? label : undefined;
    return findings.map((finding) => {
      if (!finding.isAboutChange) return finding;
      const entry = entryFor(finding);
      const by = entry ? flagOf(entry.text) : setLabel && `the label ${code(setLabel.name)}`;
      return by
        ? { ...finding, accepted: true, acceptance: `Accepted as intended, by ${by}.` }
        : { ...finding, acceptance: howToAccept(finding, label?.name) };
    });
  };
}

/** The advice, followed by how to accept the finding or what has accepted it. */
export function fullHelpOf({ help, acceptance }: Finding): string {
  return acceptance ? `${help.trimEnd()}\n\n${acceptance}` : help;
}

function entryOf(text: string): Entry {
  const [, rule, kind, name] = ENTRY.exec(text) ?? [];
  if (rule !== undefined) return { text, rule, kind, name };
  throw new SetupError(
    `cannot accept "${printable(text)}". Write RULE or RULE:Kind/name, as in data-loss:PersistentVolumeClaim/uploads.`,
  );
}

/** As with kubectl, the case of a kind does not matter. */
function matches({ rule, kind, name }: Entry, finding: Finding): boolean {
  const { object } = finding;
  const isItsObject = kind === undefined || (kind.toLowerCase() === object?.kind.toLowerCase() && name === object.name);
  return rule === finding.rule && isItsObject;
}

function complaintAbout(entry: Entry, findings: readonly Finding[]): string | undefined {
  const matching = findings.filter((finding) => matches(entry, finding));
  if (matching.some(({ isAboutChange }) => isAboutChange)) return undefined;
  return matching.length === 0
    ? "No finding matches it."
    : "What it matches is a fault that stays after the deploy. Correct that, or suppress it with a comment.";
}

function flagOf(entry: string): string {
  return code(`--accept ${shellWord(entry)}`);
}

function howToAccept({ rule, object }: Finding, label: string | undefined): string {
  const narrow = object ? `${rule}:${object.kind}/${object.name}` : rule;
  // A name that `code` would alter could not be pasted.
  const flag = flagOf(ENTRY.test(narrow) && !/[`\p{C}]|.{280}/u.test(narrow) ? narrow : rule);
  return label === undefined
    ? `If this is intended, accept it with ${flag}.`
    : `If this is intended, add the label ${code(label)} to the pull request. On the command line, use ${flag}.`;
}
