/** Their own controllers write to users' objects, and nothing in a manifest says that a cluster is one of them. */
export const PLATFORMS = ["aks", "eks", "gke", "openshift"] as const;

export type Platform = (typeof PLATFORMS)[number];
