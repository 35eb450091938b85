// The rules about a chart's upgrade, and their advice, proven by a real `helm install` and `helm upgrade`.
import { setTimeout as delay } from "node:timers/promises";
import { describe, expect, test } from "@jest/globals";
import { BUILT_IN_RULES } from "../../../src/rules/built-in.js";
import { lintIn } from "../../support/cli.js";
import { shell, useThrowaway } from "../../support/dry-run.js";
import { helm3 } from "../../support/handover.js";
import { createFolder } from "../../support/repo.js";

const throwaway = useThrowaway({ controllers: false });
let releases = 0;

const NEXT_VERSION = { "chart/Chart.yaml": "{apiVersion: v2, name: demo, version: 1.0.1, appVersion: 2.0.1}" };

/** The files of one of a rule's examples, after an edit of its manifests. */
function example(id, sort, index = 0, edit = (text) => text) {
  const { path, manifests, with: others } = BUILT_IN_RULES.find((rule) => rule.id === id).examples[sort][index];
  return { ...others, [path]: edit(manifests) };
}

async function install(files, helm = "helm") {
  const namespace = `upgrade-${++releases}`;
  const folder = createFolder(files);
  const run = (script) => shell(throwaway.server, folder, script);
  const flags = `demo chart -n ${namespace}`;
  await run(`${helm} install ${flags} --create-namespace`);
  const upgrade = (change = {}, more = "") => {
    folder.write(change);
    return run(`${helm} upgrade ${flags} ${more}`);
  };
  return {
    upgrade,
    get: (object, field) => run(`kubectl get ${object} -n ${namespace} -o jsonpath={${field}}`),
    rules: async (request = {}) => (await lintIn(folder, request)).findings.map(({ rule }) => rule),
    /** No controller runs here, so this ends the hook that Helm waits for. */
    async upgradeWithHook(job, change) {
      const uid = await this.get(`job/${job}`, ".metadata.uid");
      const upgrading = upgrade(change, "--timeout 2m");
      while ([uid, ""].includes(await this.get(`job/${job} --ignore-not-found`, ".metadata.uid"))) await delay(100);
      const time = "2030-01-01T00:00:00Z";
      const conditions = ["SuccessCriteriaMet", "Complete"].map((type) => ({ type, status: "True" }));
      const status = JSON.stringify({ status: { conditions, startTime: time, completionTime: time } });
      await run(`kubectl patch job/${job} -n ${namespace} --subresource=status --type=merge -p '${status}'`);
      await upgrading;
    },
  };
}

const asHook = (text) =>
  text.replace("metadata:\n", 'metadata:\n  annotations: {helm.sh/hook: "post-install,post-upgrade"}\n');

describe("live-object-printed", () => {
  test("Helm 4 fails, and the advice repairs the release and keeps the value", async () => {
    const release = await install(example("live-object-printed", "wrong"));
    const token = await release.get("secret/token", ".data.token");
    expect(await release.rules()).toEqual(["live-object-printed"]);
    await expect(release.upgrade()).rejects.toThrow("managedFields must be nil");
    await release.upgrade(example("live-object-printed", "right"));
    expect(await release.get("secret/token", ".data.token")).toBe(token);
  });

  test("Helm 3 passes, and gets no finding", async () => {
    const release = await install(example("live-object-printed", "wrong"), helm3());
    await release.upgrade();
    expect(await release.rules({ applier: "helm3" })).toEqual([]);
  });
});

describe("volatile-immutable-field", () => {
  test.each(["Helm 3", "Helm 4"])("%s cannot upgrade a random Secret until lookup keeps its value", async (helm) => {
    const release = await install(example("volatile-immutable-field", "wrong"), helm === "Helm 3" ? helm3() : "helm");
    await expect(release.upgrade()).rejects.toThrow("field is immutable");
    await release.upgrade(example("volatile-immutable-field", "right"));
  });

  test("a Job with the time in it fails until it is a hook", async () => {
    const release = await install(example("volatile-immutable-field", "wrong", 1));
    await delay(1000);
    await expect(release.upgrade()).rejects.toThrow("field is immutable");
    await release.upgradeWithHook("seed", example("volatile-immutable-field", "wrong", 1, asHook));
    expect(await release.rules()).toEqual([]);
  });
});

describe("regenerated-password", () => {
  test("an upgrade overwrites the password, until lookup keeps it", async () => {
    const release = await install(example("regenerated-password", "wrong"));
    const password = () => release.get("secret/database", ".data.admin");
    const first = await password();
    await release.upgrade();
    const second = await password();
    expect(second).not.toBe(first);
    await release.upgrade(example("regenerated-password", "right"));
    expect(await password()).toBe(second);
  });
});

describe("version-in-immutable-field", () => {
  const wrong = (index, edit = undefined) => example("version-in-immutable-field", "wrong", index, edit);

  test.each([
    ["a selector", 0, "{{ .Chart.Version }}", "1.0.0"],
    ["a claim template", 1, "{{ .Chart.AppVersion }}", "2.0.0"],
  ])("%s blocks the next version, until the installed value is written out", async (_, index, action, installed) => {
    const release = await install(wrong(index));
    await release.upgrade();
    await expect(release.upgrade(NEXT_VERSION)).rejects.toThrow(/field is immutable|updates to statefulset spec/);
    await release.upgrade({ ...wrong(index, (text) => text.replaceAll(action, installed)), ...NEXT_VERSION });
    expect(await release.rules()).toEqual([]);
  });

  const withVersionInName = (text) => text.replace(/name: (migrate|settings)/, "$&-{{ .Chart.AppVersion }}");

  test("a Job blocks the next version, until the version is in its name", async () => {
    const release = await install(wrong(2));
    await expect(release.upgrade(NEXT_VERSION)).rejects.toThrow("field is immutable");
    await release.upgrade({ ...wrong(2, withVersionInName), ...NEXT_VERSION });
    expect(await release.rules()).toEqual([]);
  });

  test("a Job that becomes a hook lets the next version through", async () => {
    const release = await install(wrong(2));
    await release.upgradeWithHook("migrate", { ...wrong(2, asHook), ...NEXT_VERSION });
    expect(await release.get("job/migrate", ".spec.template.spec.containers[0].image")).toContain("2.0.1");
  });

  test("an immutable ConfigMap blocks the next version, until the version is in its name", async () => {
    const settings = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\nimmutable: true\ndata:\n";
    const text = `${settings}  version: v{{ .Chart.AppVersion }}\n`;
    const release = await install(wrong(0, () => text));
    expect(await release.rules()).toEqual(["version-in-immutable-field"]);
    await expect(release.upgrade(NEXT_VERSION)).rejects.toThrow("field is immutable");
    await release.upgrade({ ...wrong(0, () => withVersionInName(text)), ...NEXT_VERSION });
    expect(await release.rules()).toEqual([]);
  });

  test.each([0, 1])("right example %s takes the next version", async (index) => {
    const release = await install(example("version-in-immutable-field", "right", index));
    expect(await release.upgrade(NEXT_VERSION)).toContain("has been upgraded");
  });
});

describe("job-shares-image", () => {
  const wrong = example("job-shares-image", "wrong");
  const raised = (files) =>
    Object.fromEntries(Object.entries<string>(files).map(([path, text]) => [path, text.replace("1.4.0", "1.5.0")]));
  const failuresOf = async (files) =>
    (await throwaway.rehearseChange(wrong, raised(files))).findings
      .filter(({ severity }) => severity !== "notice")
      .map(({ rule, evidence }) => `${rule} ${evidence}`);

  test("the server refuses the next image", async () => {
    expect(await failuresOf(wrong)).toEqual(["immutable-field server"]);
  });

  test.each([
    ["Flux may recreate", example("job-shares-image", "right")],
    ["has a new name", example("job-shares-image", "wrong", 0, (text) => text.replace("migrate", "migrate-1-5-0"))],
  ])("it takes a Job that %s", async (_, files) => {
    expect(await failuresOf(files)).toEqual([]);
  });
});
