// The step before dropping `replicas` is run as it is printed, for each way in which the object can have been installed.
// Flux and Argo CD do not run here: kubectl sends their requests, under their managers' names.
import { expect, test } from "@jest/globals";
import { APPLIERS } from "../../../../src/appliers/appliers.js";
import { useControlPlane } from "../../../support/cluster.js";
import { shell } from "../../../support/dry-run.js";
import { commandsIn, findingsOfChange, scaleTo } from "../../../support/handover.js";
import { autoscaler, deployment, joinDocuments } from "../../../support/manifests.js";
import { object, widget, widgets } from "../../../support/objects.js";
import { createFolder } from "../../../support/repo.js";

const server = useControlPlane({ controllers: false });

const as = (applier) => `--field-manager=${APPLIERS[applier].fieldManager}`;
const forced = (applier) => `kubectl apply --server-side --force-conflicts ${as(applier)}`;
const COMMANDS = {
  "kubectl-ssa": "kubectl apply --server-side",
  "kubectl-ssa-force": forced("kubectl-ssa-force"),
  flux: forced("flux"),
  "argocd-ssa": forced("argocd-ssa"),
  "kubectl-client": "kubectl apply",
  argocd: `kubectl apply ${as("argocd")}`,
  create: "kubectl create",
};

/** Installs five replicas, takes the step, and deploys two new images without a count. Resolves to what is live after each. */
async function deployWithoutCount({ applier, installer = applier, scaledTo = undefined, isAdvised = true }) {
  const namespace = `${applier}-${installer}-${scaledTo ?? 0}-${isAdvised}`;
  const [old, second, third] = [{ replicas: 5 }, { image: "web:2" }, { image: "web:3" }].map((fields) =>
    deployment({ namespace, ...fields }),
  );
  const findings = await findingsOfChange({ "web.yaml": old }, { "web.yaml": second }, { applier });
  expect(findings).toMatchObject([{ rule: "replicas-handover" }]);
  const step = isAdvised ? commandsIn(findings[0].help) : "";
  const deploy = (file) =>
    `${COMMANDS[applier]} -f ${file} >&2\nkubectl get -f ${file} -o jsonpath='{.spec.replicas} {.spec..image};'`;
  await server.api.request("POST", "/api/v1/namespaces", { body: { metadata: { name: namespace } } });
  const script = [
    `{ ${COMMANDS[installer]} -f old.yaml`,
    scaledTo ? scaleTo(scaledTo, "deploy/web", namespace) : "",
    // Taking the step twice must do no harm.
    `${step}${step}} >&2`,
    deploy("second.yaml"),
    deploy("third.yaml"),
  ];
  return shell(
    server,
    createFolder({ "old.yaml": old, "second.yaml": second, "third.yaml": third }),
    script.join("\n"),
  );
}

const HISTORIES = [
  ["kubectl-ssa", "kubectl-ssa"],
  ["kubectl-ssa", "kubectl-client"],
  ["kubectl-ssa-force", "kubectl-ssa-force"],
  ["kubectl-ssa-force", "kubectl-client"],
  ["kubectl-ssa-force", "create"],
  ["flux", "flux"],
  ["flux", "kubectl-client"],
  ["argocd-ssa", "argocd-ssa"],
  ["argocd-ssa", "argocd"],
  ["kubectl-client", "kubectl-client"],
  ["kubectl-client", "kubectl-ssa"],
  ["kubectl-client", "create"],
  ["argocd", "argocd"],
  ["argocd", "argocd-ssa"],
];

test.each(HISTORIES)("under %s, the pods stay of what %s installed", async (applier, installer) => {
  expect(
    await Promise.all([undefined, 7].map((scaledTo) => deployWithoutCount({ applier, installer, scaledTo }))),
  ).toEqual(["5 web:2;5 web:3;", "7 web:2;7 web:3;"]);
});

test.each(Object.keys(COMMANDS).filter((applier) => applier !== "create"))(
  "without the step, %s falls to one pod",
  async (applier) => {
    expect(await deployWithoutCount({ applier, isAdvised: false })).toBe("1 web:2;1 web:3;");
  },
);

test.each(["kubectl-ssa", "kubectl-client"])(
  "the step for %s leaves the rest of a custom object that was applied client-side",
  async (applier) => {
    const target = { apiVersion: "example.com/v1", kind: "Widget", name: applier };
    const named = (...fields) => widget(...fields).replace("first", applier);
    const [old, next] = [named("replicas: 5", "colour: red"), named("colour: red")];
    const [{ help }] = await findingsOfChange(
      { "a.yaml": old, "hpa.yaml": autoscaler({ target }) },
      { "a.yaml": next },
      { applier },
    );
    const crd = widgets({ "x-kubernetes-preserve-unknown-fields": true });
    const folder = createFolder({ "crd.yaml": crd, "old.yaml": old, "next.yaml": next });
    const run = (script) => shell(server, folder, `{ ${script}\n} >&2; kubectl get -f old.yaml -o jsonpath={.spec}`);
    const install =
      "kubectl apply -f crd.yaml; kubectl wait --for=condition=Established -f crd.yaml; kubectl apply -f old.yaml";
    for (const script of [`${install}\n${commandsIn(help)}`, `${COMMANDS[applier]} -f next.yaml`])
      expect(JSON.parse(await run(script))).toEqual({ replicas: 5, colour: "red" });
  },
);

test("one line of a base keeps its pods in every namespace, under each one's name and applier", async () => {
  const overlays = { live: "kubectl-ssa", test: "kubectl-ssa", legacy: "kubectl-client" };
  const files = {
    ".ssa-lint.yaml": "appliers: [{paths: [legacy], applier: kubectl-client}]",
    "base/kustomization.yaml": "resources: [web.yaml]",
    "base/web.yaml": joinDocuments(deployment({ replicas: 5 }), autoscaler()),
  };
  for (const name of Object.keys(overlays)) {
    files[`${name}/kustomization.yaml`] = `{namespace: ${name}, namePrefix: ${name}-, resources: [../base, ns.yaml]}`;
    files[`${name}/ns.yaml`] = object("v1 Namespace", `{name: ${name}}`);
  }
  const change = { "base/web.yaml": joinDocuments(deployment(), autoscaler()) };
  const findings = await findingsOfChange(files, change);
  expect(findings).toHaveLength(1);

  const folder = createFolder(files);
  const deploy = Object.entries(overlays)
    .map(([name, applier]) => `${COMMANDS[applier]} -k ${name}`)
    .join("\n");
  await shell(server, folder, `${deploy}\n${commandsIn(findings[0].help)}`);
  folder.write(change);
  await shell(server, folder, `${deploy}\n${deploy}`);
  for (const name of Object.keys(overlays)) {
    const { body } = await server.api.request("GET", `/apis/apps/v1/namespaces/${name}/deployments/${name}-web`);
    expect([name, body.spec.replicas]).toEqual([name, 5]);
  }
});
