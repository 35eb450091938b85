// The hidden first line of a comment is the only state that one run leaves for the next.

const STATES = ["open", "fixed", "existing", "silenced"] as const;

export type State = (typeof STATES)[number];

export interface Marker {
  /** Which job of a matrix posted it. */
  readonly job: string;
  readonly rule: string;
  readonly fingerprint: string;
  /** The finding's file, which need not be the comment's, and then the files of its evidence. */
  readonly files: readonly string[];
  /** It rests on more than those files: on a renderer, a snapshot or a server. */
  readonly isIndirect: boolean;
  /** A digest of what the comment says, without lines and commits. */
  readonly content: string;
  readonly state: State;
}

export function formatMarker({ files, isIndirect, ...words }: Marker): string {
  const query = new URLSearchParams(words);
  for (const file of files) query.append("file", file);
  if (isIndirect) query.set("indirect", "1");
  // Two dashes could end the HTML comment.
  return `<!-- ssa-lint:v1 ${query.toString().replace(/-(?=-)/g, "%2D")} -->`;
}

/** Only at the very start, where no quotation puts it. */
export function markerIn(body: string): Marker | undefined {
  const query = new URLSearchParams(/^<!-- ssa-lint:v1 (\S+) -->\r?\n/.exec(body)?.[1]);
  const [job, rule, fingerprint, content] = ["job", "rule", "fingerprint", "content"].map((key) => query.get(key));
  const state = STATES.find((name) => name === query.get("state"));
  if (!job || !rule || !fingerprint || !content || !state) return undefined;
  return { job, rule, fingerprint, content, state, files: query.getAll("file"), isIndirect: query.has("indirect") };
}
