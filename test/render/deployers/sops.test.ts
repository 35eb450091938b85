import { createCipheriv, createHash } from "node:crypto";
import { describe, expect, test } from "@jest/globals";
import { configMap, job, kustomization, lintFiles } from "../../support/deployers.js";
import { fluxCluster, planOfChange, resource, sync } from "../../support/plan.js";

const digest = (text) => createHash("sha256").update(text).digest();

/** Encrypts as SOPS does. It keeps the IV of an unchanged value, and draws a new one when a file is encrypted anew. */
function encrypted(text, { key = "old", draw = "first" } = {}) {
  const iv = digest(draw + text);
  const cipher = createCipheriv("aes-256-gcm", digest(key), iv);
  const data = Buffer.concat([cipher.update(text), cipher.final()]);
  const [a, b, c] = [data, iv, cipher.getAuthTag()].map((bytes) => bytes.toString("base64"));
  return `ENC[AES256_GCM,data:${a},iv:${b},tag:${c},type:str]`;
}

const ROTATED = { key: "new" };
const ANEW = { key: "new", draw: "second" };
const DECRYPTS = { decryption: { provider: "sops" } };

function secret(password, how = {}, { field = "stringData", type = "v1 Secret", metadata = {} } = {}) {
  const content = { immutable: true, [field]: { password: encrypted(password, how) } };
  return resource(type, "login", { ...content, sops: { mac: encrypted("mac", how) } }, { namespace: "a", ...metadata });
}

const dotenv = (password, how = {}) =>
  `PASSWORD=${encrypted(password, how)}\nsops_${how === ANEW ? "pgp" : "age"}=x\nsops_mac=${encrypted("mac", how)}\n`;
const yaml = (password, how = {}) => `password: ${encrypted(password, how)}\nsops:\n  mac: ${encrypted("mac", how)}\n`;
const json = (password, how = {}) =>
  JSON.stringify({ data: encrypted(password, how), sops: { mac: encrypted("mac", how) } }, null, "\t");

const generator = (entry) => kustomization({ namespace: "a", secretGenerator: [{ name: "login", ...entry }] });

describe("a Kustomization without `decryption`", () => {
  const SHOP = { ...fluxCluster("cluster", sync("shop")), "shop/login.yaml": secret("hunter2") };
  const found = async (files) =>
    (await lintFiles(files)).findings.map(({ severity, rule, message }) => `${severity} ${rule}: ${message}`);
  const only = (severity, text) => [expect.stringMatching(`^${severity} flux-missing-decryption: .*${text}`)];
  const patch = "- {op: add, path: /spec/decryption, value: {provider: sops}}";
  const patches = [{ target: { kind: "Kustomization" }, patch }];
  const instance = (spec) =>
    resource("fluxcd.controlplane.io/v1 FluxInstance", "flux", {
      spec: { sync: { kind: "GitRepository", path: "shop" }, ...spec },
    });

  test.each([
    ["stringData", SHOP, only("error", "applies the ciphertext")],
    ["data", { ...SHOP, "shop/login.yaml": secret("a", {}, { field: "data" }) }, only("error", "`shop` fails")],
    [
      "an encrypted kind",
      { ...SHOP, "shop/login.yaml": secret("a", {}, { type: `${encrypted("v1")} ${encrypted("Secret")}` }) },
      only("error", "even the `kind`"),
    ],
    ["no parent", { "sync.yaml": sync("shop"), "shop/login.yaml": secret("a") }, only("warning", "may still patch")],
    ["suspended", { ...SHOP, ...fluxCluster("cluster", sync("shop", { suspend: true })) }, only("warning", "resumed")],
    ["a FluxInstance", { "flux.yaml": instance({}), "shop/login.yaml": secret("a") }, only("error", "")],
    [
      "a dotenv file",
      { ...SHOP, "shop/kustomization.yaml": generator({ envs: ["a.env"] }), "shop/a.env": dotenv("a") },
      only("error", "a file of its generator"),
    ],
    [
      "a whole file",
      { ...SHOP, "shop/kustomization.yaml": generator({ files: ["a.json"] }), "shop/a.json": json("a") },
      only("warning", "the program that reads"),
    ],
  ])("is reported: %s", async (_, files, expected) => {
    expect(await found(files)).toEqual(expected);
  });

  const annotations = { "kustomize.toolkit.fluxcd.io/decrypt": "Disabled" };
  test.each([
    ["it has it", fluxCluster("cluster", sync("shop", DECRYPTS))],
    ["a parent patches it in", { "root.yaml": sync("cluster", { patches }), "cluster/sync.yaml": sync("shop") }],
    [
      "an overlay patches it in",
      { "cluster/kustomization.yaml": kustomization({ resources: ["sync.yaml"], patches }) },
    ],
    ["a FluxInstance patches it in", { "cluster/sync.yaml": instance({ kustomize: { patches } }) }],
    ["the Secret opts out", { "shop/login.yaml": secret("a", {}, { metadata: { annotations } }) }],
    ["an operator decrypts", { "shop/login.yaml": secret("a", {}, { type: "example.com/v1 SopsSecret" }) }],
  ])("is not reported if %s", async (_, files) => {
    expect(await found({ ...SHOP, ...files })).toEqual([]);
  });

  test("is certain below a FluxInstance that decrypts only its own folder", async () => {
    const root = instance({ kustomize: { patches } }).replace("path: shop", "path: cluster");
    const files = { ...SHOP, "flux.yaml": root, "cluster/sync.yaml": sync("shop") };
    expect(await found(files)).toEqual(only("error", "`shop` has no"));
  });

  test("is new when the change takes `decryption` out", async () => {
    const base = { ...SHOP, ...fluxCluster("cluster", sync("shop", DECRYPTS)) };
    const { findings } = await planOfChange(base, fluxCluster("cluster", sync("shop")));
    expect(findings).toEqual(["error flux-missing-decryption Secret/login shop/login.yaml"]);
  });
});

describe("ciphertext", () => {
  const FLUX = fluxCluster("cluster", sync("shop", DECRYPTS));
  const options = { immutable: true, disableNameSuffixHash: true };
  const generated = (entry) => ({ "shop/kustomization.yaml": generator({ ...entry, options }) });

  describe.each([
    ["stringData", "login.yaml", secret, {}],
    ["data", "login.yaml", (text, how) => secret(text, how, { field: "data" }), {}],
    ["a dotenv file", "a.env", dotenv, generated({ envs: ["a.env"] })],
    ["a YAML file", "a.yaml", yaml, generated({ files: ["a.yaml"] })],
    ["a JSON file", "a.json", json, generated({ files: ["a.json"] })],
  ])("of an immutable Secret, in %s", (_, name, write, files) => {
    test.each([
      ["is no change under a rotated key", "hunter2", ROTATED, [], [], "checked"],
      ["may be none if it is encrypted anew", "hunter2", ANEW, ["update Secret/login"], [], "partial"],
      ["is a change if its length differs", "hunter22", {}, ["update Secret/login"], ["immutable-field"], "checked"],
    ])("%s", async (_, password, how, steps, rules, status) => {
      const path = `shop/${name}`;
      const plan = await planOfChange(
        { ...FLUX, ...files, [path]: write("hunter2") },
        { [path]: write(password, how) },
      );
      expect(plan.steps).toEqual(steps);
      expect(plan.flagged.map(({ rule }) => rule)).toEqual(rules);
      expect(plan.report.coverage.some((entry) => entry.status === "partial")).toBe(status === "partial");
    });
  });

  test.each([
    ["hunter2", ROTATED, []],
    ["hunter22", {}, ["immutable-field"]],
  ])("renames a generated Secret, and so edits a Job, only with another value: %s", async (password, how, rules) => {
    const files = {
      ...FLUX,
      "shop/kustomization.yaml": `${generator({ envs: ["a.env"] })}resources: [job.yaml]\n`,
      "shop/job.yaml": job("migrate:1").replace('"image"', '"envFrom":[{"secretRef":{"name":"login"}}],"image"'),
      "shop/a.env": dotenv("hunter2"),
    };
    const { flagged, steps } = await planOfChange(files, { "shop/a.env": dotenv(password, how) });
    expect(flagged.map(({ rule }) => rule)).toEqual(rules);
    expect(steps.length > 0).toBe(rules.length > 0);
  });

  test("is not filled in for a variable", async () => {
    const postBuild = { substituteFrom: [{ kind: "ConfigMap", name: "variables" }] };
    const { findings } = await lintFiles({
      ...fluxCluster("cluster", sync("shop", { postBuild })),
      "variables.yaml": configMap("variables", { ZONE: encrypted("east") }),
      "shop/settings.yaml": resource("v1 ConfigMap", "settings-${ZONE}", {}, { namespace: "a" }),
    });
    expect(findings.map(({ message }) => message)).toEqual([expect.stringContaining("`ZONE` cannot be filled in")]);
  });
});
