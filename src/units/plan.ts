// What a deploy does to the objects that a change affects. It holds identities, and never values.

/** In the order in which a plan lists them, with the most destructive first. */
export const ACTIONS = ["delete", "replace", "move", "orphan", "create", "update"] as const;

export type Action = (typeof ACTIONS)[number];

export interface PlanStep {
  readonly action: Action;
  readonly object: {
    readonly apiVersion: string;
    readonly kind: string;
    readonly name: string;
    /** Absent for a cluster-scoped object, and where nothing shows the namespace. */
    readonly namespace?: string;
  };
  /** The folder, chart or file that the object is deployed from. */
  readonly unit: string;
  /** A sentence in which `code` is marked as in Markdown. */
  readonly reason: string;
  /** Where deployers show it: each cluster by its destination, or by the folder that bootstraps it. */
  readonly clusters?: readonly string[];
}
