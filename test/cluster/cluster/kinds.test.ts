import { readFileSync } from "node:fs";
import { expect, test } from "@jest/globals";
import { probeKinds } from "../../../scripts/kinds/probe.js";
import { useControlPlane } from "../../support/cluster.js";

const cluster = useControlPlane({ controllers: false });
const minorOf = (version: string) => version.split(".").slice(0, 2).join(".");

test("the table of kinds is what the server does (if not: npm run generate:kinds)", async () => {
  const table = JSON.parse(
    readFileSync(new URL("../../../src/kubernetes/kinds.generated.json", import.meta.url), "utf8"),
  );

  const probed = await probeKinds(cluster.api);

  expect(table.kinds).toEqual(probed.kinds);
  // A patch release that changes no kind is no drift.
  expect(minorOf(table.kubernetesVersion)).toBe(minorOf(probed.kubernetesVersion));
});
