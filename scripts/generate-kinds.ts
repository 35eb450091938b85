import { writeFileSync } from "node:fs";
import { findBinaries } from "../src/cluster/binaries.js";
import { startControlPlane } from "../src/cluster/control-plane.js";
import { type KindTable, probeKinds } from "./kinds/probe.js";

const TABLE_FILE = new URL("../src/kubernetes/kinds.generated.json", import.meta.url);

/** One kind a line, so that a diff names the kinds that changed. */
function formatTable({ kubernetesVersion, kinds }: KindTable): string {
  const lines = Object.entries(kinds).map(([key, facts]) => `${JSON.stringify(key)}:${JSON.stringify(facts)}`);
  return `{"kubernetesVersion":${JSON.stringify(kubernetesVersion)},"kinds":{\n${lines.join(",\n")}\n}}\n`;
}

const { etcd, apiServer } = findBinaries(process.env);
const controlPlane = await startControlPlane({ binaries: { etcd, apiServer } });
try {
  const table = await probeKinds(controlPlane.api);
  writeFileSync(TABLE_FILE, formatTable(table));
  console.log(`Probed ${Object.keys(table.kinds).length} kinds on Kubernetes ${table.kubernetesVersion}.`);
} finally {
  await controlPlane.stop();
}
