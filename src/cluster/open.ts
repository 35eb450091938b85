import { openKind } from "./kind.js";
import { openLive } from "./live.js";
import { openLocal } from "./local.js";
import type { Cluster, TargetOptions } from "./target.js";

const OPENERS = { kind: openKind, local: openLocal, cluster: openLive };

/** Cleans up after itself if it fails. On success, the caller must call `stop()`. */
export function openCluster(options: TargetOptions): Promise<Cluster> {
  return OPENERS[options.target](options);
}
