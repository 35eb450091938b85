// `lookup` reads what the install made from a server on loopback.
import { expect, test } from "@jest/globals";
import { withLookupServer } from "../../../src/render/helm/upgrade/lookup-server.js";
import { headlines, lintIn } from "../../support/cli.js";
import { withOnly } from "../../support/render.js";
import { layOutExample, ruleExamples } from "../../support/rule-examples.js";

test.each([
  ["wrong", "live-object-printed", ["chart/templates/token.yaml:3 error live-object-printed"]],
  ["right", "volatile-immutable-field", []],
] as const)("Helm 3 renders the %s example of %s as Helm 4 does", async (sort, id, findings) => {
  const { repo } = layOutExample(ruleExamples(sort).find(({ rule }) => rule.id === id).example);
  expect(headlines(await lintIn(repo, { env: withOnly({ helm: "helm3" }) }))).toEqual(findings);
});

test("the server only reads, and only under its random path", async () => {
  const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "key", namespace: "shop" } };
  const contents = { kubeVersion: "1.34.0", types: [secret], unlistedTypes: [], objects: [secret] };
  const path = "/api/v1/namespaces/shop/secrets/key";
  await withLookupServer(contents, async (url) => {
    expect(new URL(url).hostname).toBe("127.0.0.1");
    expect(await (await fetch(url + path)).json()).toEqual(secret);
    expect((await fetch(url + path, { method: "DELETE" })).status).toBe(405);
    expect((await fetch(new URL(path, url))).status).toBe(404);
  });
});
