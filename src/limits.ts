/** Bounds on hostile input. docs/security.md states them; each is far above what real repositories hold. */
export const LIMITS = {
  fileBytes: 32 * 1024 * 1024,
  snapshotBytes: 256 * 1024 * 1024,
  nesting: 200,
  /** Values that aliases may add to one document. */
  aliasedValues: 1_000_000,
  renderedBytes: 64 * 1024 * 1024,
  renderSeconds: 60,
  /** Renders of one chart with a switch turned on. */
  trials: 12,
} as const;
