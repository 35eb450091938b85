import type { Mapping } from "../manifest/value.js";

/** An object's content and identity, without anything about where it comes from. */
export interface KubernetesObject {
  readonly body: Mapping;
  readonly apiVersion: string;
  readonly kind: string;
  readonly groupKind: string;
  readonly name: string;
  /** Empty for a kind that is known to be cluster-scoped. */
  readonly namespace: string;
}
