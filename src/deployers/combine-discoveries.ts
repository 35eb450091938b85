import type { DiscoveryResult } from "./deployer.js";

/** The result for a declaration that makes several others. */
export function combineDiscoveries(parts: readonly DiscoveryResult[]): DiscoveryResult {
  return {
    jobs: parts.flatMap(({ jobs }) => jobs),
    paths: parts.flatMap(({ paths = [] }) => paths),
    notChecked: () => parts.flatMap(({ notChecked }) => notChecked()),
    deployerPaths: () => parts.flatMap(({ deployerPaths }) => deployerPaths?.() ?? []),
    inventories: () => parts.flatMap(({ inventories }) => inventories?.() ?? []),
  };
}
