import { readFileSync } from "node:fs";
import { expect, test } from "@jest/globals";
import { readSchemas } from "../../../scripts/schemas/compact.js";
import { useControlPlane } from "../../support/cluster.js";

const cluster = useControlPlane({ controllers: false });

test("the table of schemas is the server's OpenAPI (if not: npm run generate:kinds)", async () => {
  const table = readFileSync(new URL("../../../src/kubernetes/schemas.generated.json", import.meta.url), "utf8");

  expect(JSON.parse(table)).toEqual(await readSchemas(cluster.api));
});
