import { expect, test } from "@jest/globals";
import { ASSUMED_VERSION, isServed, removalOf } from "../../../src/kubernetes/api-versions.js";
import table from "../../../src/kubernetes/api-lifecycle.generated.json" with { type: "json" };
import { useControlPlane } from "../../support/cluster.js";

const server = useControlPlane({ controllers: false });

test("the table says which API versions the server has, and calls none of them removed", async () => {
  const served = (await server.kubectl(["api-versions"])).stdout.trim().split("\n");
  const types = Object.keys(table).map((key) => key.split(" ") as [string, string]);
  // These two groups describe messages, which no server stores.
  const expected = types
    .map(([apiVersion]) => apiVersion)
    .filter((api) => isServed(api, undefined, ASSUMED_VERSION) && !/^(?:admission|apidiscovery)\./.test(api));
  expect([...new Set(expected)].sort()).toEqual(served.sort());
  expect(types.filter(([api, kind]) => served.includes(api) && removalOf(api, kind, ASSUMED_VERSION))).toEqual([]);
});
