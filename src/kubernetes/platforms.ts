/**
 * Platforms whose own controllers write to users' objects. The user must name one, because manifests do not reveal it.
 */
export const PLATFORMS = ["aks", "eks", "gke", "openshift"] as const;

export type Platform = (typeof PLATFORMS)[number];
