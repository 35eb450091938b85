/** Bounds on hostile input. docs/security.md states them; each is far above what real repositories hold. */
export const LIMITS = {
  fileBytes: 32 * 1024 * 1024,
  /** Lines, list items and map entries, on which memory depends more than on bytes. */
  fileEntries: 750_000,
  /** In one file. */
  documents: 10_000,
  documentBytes: 6 * 1024 * 1024,
  documentEntries: 150_000,
  snapshotBytes: 256 * 1024 * 1024,
  nesting: 200,
  /** Values that aliases may add to one file, and for each character of a document. */
  aliasedValues: 1_000_000,
  aliasGrowth: 100,
  /** Found in one file, for each unit that has it. */
  faults: 10_000,
  /** Read from a server's refusal of one object. */
  causes: 100,
  /** Listed for one file. */
  findings: 1000,
  /** What may be parsed again for one file, to prove that its fixes are right. */
  fixBytes: 4 * 1024 * 1024,
  /** Renders with some fixes made, to find those that break a patch. */
  fixTrials: 64,
  renderedBytes: 64 * 1024 * 1024,
  renderSeconds: 60,
  /** Renders of one chart with a switch turned on. */
  trials: 12,
} as const;
