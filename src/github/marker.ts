// The marker is a hidden HTML comment on the first line of a review comment. It is the only state that one run leaves
// for the next.

const STATES = ["open", "accepted", "fixed", "existing", "silenced"] as const;

export type State = (typeof STATES)[number];

export interface Marker {
  /** Which job of a matrix posted it. */
  readonly job: string;
  readonly rule: string;
  readonly fingerprint: string;
  /** The finding's file, followed by the files of its related locations. The comment itself may be on any file. */
  readonly files: readonly string[];
  /** The finding depends on more than those files: on a renderer, a snapshot or a server. */
  readonly isIndirect: boolean;
  /** A digest of what the comment says, without line numbers and commits. If it changes, the comment is edited. */
  readonly content: string;
  readonly state: State;
}

/** Whether the comment shows a finding of the change, as opposed to one that is gone. */
export function isCurrent({ state }: Marker): boolean {
  return state === "open" || state === "accepted";
}

export function formatMarker({ files, isIndirect, ...words }: Marker): string {
  const query = new URLSearchParams(words);
  for (const file of files) query.append("file", file);
  if (isIndirect) query.set("indirect", "1");
  // Two dashes could end the HTML comment.
  return `<!-- ssa-lint:v1 ${query.toString().replace(/-(?=-)/g, "%2D")} -->`;
}

/** Accepts a marker only at the very start of the body, so that a reply which quotes one does not count. */
export function markerIn(body: string): Marker | undefined {
  const query = new URLSearchParams(/^<!-- ssa-lint:v1 (\S+) -->\r?\n/.exec(body)?.[1]);
  const [job, rule, fingerprint, content] = ["job", "rule", "fingerprint", "content"].map((key) => query.get(key));
  const state = STATES.find((name) => name === query.get("state"));
  if (!job || !rule || !fingerprint || !content || !state) return undefined;
  return { job, rule, fingerprint, content, state, files: query.getAll("file"), isIndirect: query.has("indirect") };
}
