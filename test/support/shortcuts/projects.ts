// Generated repositories with plain files, overlays, charts and deployers, and changes to them. A repository is a few
// choices, and a change makes some of them anew, so that it may edit, add, delete or rename any file.
import fc from "fast-check";
import { stringify } from "yaml";
import { application, configMap, fluxKustomization, helmRelease, kustomization, object } from "../deployers.js";
import { aggregatedRole, autoscaler, crd, deployment, joinDocuments, lines } from "../manifests.js";

const BOOLEAN = [false, true];

/** The options for each choice. Choices bear on each other, so there is one group for each part of the repository. */
const CHOICES = {
  config: {
    applier: [undefined, "kubectl-client", "kubectl-ssa", "kubectl-ssa-force"],
    exclude: [undefined, "plain/scaling", "plain/web.yaml", "overlays/live"],
    ignore: [undefined, { paths: "plain/web.yaml" }, { rule: "autoscaled-replicas" }],
    severity: [undefined, "off", "notice"],
    valueSet: BOOLEAN,
    customRule: [undefined, 2, 5],
  },
  plain: {
    file: ["web.yaml", "app.yaml"],
    replicas: [2, undefined],
    suppressed: BOOLEAN,
    scales: ["other", "plain", "loose", undefined],
    copies: [0, 1, 2],
    rolePatch: [true, false, undefined],
    allowsInjection: [false, true, undefined],
  },
  overlays: {
    baseReplicas: [2, undefined],
    sharedScales: ["other", "shop"],
    vendorScales: ["other", "shop"],
    liveUses: ["../../shared", "../../vendor/scaling", undefined],
    prefix: [undefined, "live-"],
    hasLive: [true, false],
  },
  kinds: {
    crdIn: ["crds/widgets.yaml", "operator/templates/crd.yaml", "installer/crd.yaml", undefined],
    crdField: ["size", "count"],
    patchesCrd: BOOLEAN,
    widgetIn: ["plain/widget.yaml", "chart/templates/widget.yaml", "overlays/base/widget.yaml"],
    widgetField: ["size", "count"],
  },
  charts: {
    chartAutoscales: BOOLEAN,
    liveValues: BOOLEAN,
    hasRelease: BOOLEAN,
  },
  deployers: {
    teams: [22, 22, 2, 0],
    tool: ["flux", "argo"],
    ignoresReplicas: BOOLEAN,
    teamScales: ["other", "team0"],
    teamImage: ["web:1", "web:2"],
    secondName: ["team1", "team0", "zero"],
    secondPrefix: [undefined, "team-"],
    firstName: ["team0", "team-zero"],
    redirect: [undefined, "services/team0", "overlays/base"],
    listsFirst: [true, false],
    variable: ["other", "team0", undefined],
  },
};

const ALL = Object.assign({}, ...Object.values(CHOICES));

const when = (condition, files) => (condition ? files : {});
const scaler = (target, name = "scaler") => autoscaler({ name, target: { name: target } });

function configFiles({ applier, exclude, ignore, severity, valueSet, customRule }) {
  const config = stringify({
    applier,
    exclude,
    ignore: ignore && [ignore],
    rules: severity && { "autoscaled-replicas": severity },
    charts: valueSet ? [{ path: "chart", valueSets: [{ files: ["settings/live.yaml"] }] }] : undefined,
    customRules: customRule && ["policy"],
  });
  const rule = {
    id: "fixed-size",
    summary: "A controller sets this size",
    claims: [{ target: "Deployment.apps", field: ".spec.replicas", when: `value == ${customRule}`, manager: "sizer" }],
    advice: "Delete it.",
  };
  return {
    ...when(config !== "{}\n", { ".ssa-lint.yaml": config }),
    ...when(customRule, { "policy/size.yaml": stringify(rule) }),
  };
}

function plainFiles({ file, replicas, suppressed, scales, copies, rolePatch, allowsInjection }) {
  const comment = suppressed ? " # ssa-lint-ignore autoscaled-replicas" : "";
  const patches = [{ target: { kind: "ClusterRole" }, patch: "- {op: remove, path: /rules}" }];
  const annotations = allowsInjection ? { "cert-manager.io/allow-direct-injection": "true" } : {};
  const clientConfig = { service: { name: "hook", namespace: "shop" }, caBundle: "Cg==" };
  return {
    [`plain/${file}`]: deployment({ name: "plain", replicas }).replace(/replicas: 2/, `$&${comment}`),
    ...when(scales, { "plain/scaling/hpa.yaml": scaler(scales) }),
    "settings/first.yaml": configMap("mode", { mode: "a" }),
    ...when(copies > 0, { "settings/second.yaml": configMap("mode", { mode: "b" }) }),
    ...when(copies > 1, { "settings/third.yaml": configMap("mode", { mode: "c" }) }),
    "rbac/role.yaml": aggregatedRole({ rules: [] }),
    ...when(rolePatch !== undefined, {
      "rbac/kustomization.yaml": kustomization({ resources: ["role.yaml"], patches: rolePatch ? patches : undefined }),
    }),
    "hooks/webhook.yaml": object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "guard", {
      metadata: { name: "guard", annotations: { "cert-manager.io/inject-ca-from-secret": "default/ca" } },
      webhooks: [{ name: "guard.example.com", admissionReviewVersions: ["v1"], sideEffects: "None", clientConfig }],
    }),
    ...when(allowsInjection !== undefined, {
      "hooks/ca.yaml": object("v1", "Secret", "ca", { metadata: { name: "ca", annotations } }),
    }),
  };
}

function overlayFiles({ baseReplicas, sharedScales, vendorScales, liveUses, prefix, hasLive, widgetIn }) {
  const resources = ["shop.yaml", ...(widgetIn.startsWith("overlays") ? ["widget.yaml"] : [])];
  const live = { resources: ["../base", ...(liveUses ? [liveUses] : [])], namePrefix: prefix };
  return {
    "overlays/base/kustomization.yaml": kustomization({ resources }),
    "overlays/base/shop.yaml": deployment({ name: "shop", replicas: baseReplicas }),
    ...when(hasLive, { "overlays/live/kustomization.yaml": kustomization(live) }),
    "shared/kustomization.yaml": kustomization({ resources: ["hpa.yaml"] }),
    "shared/hpa.yaml": scaler(sharedScales),
    "vendor/scaling/kustomization.yaml": kustomization({ resources: ["hpa.yaml"] }),
    "vendor/scaling/hpa.yaml": scaler(vendorScales),
  };
}

const chartMetadata = (name) => stringify({ apiVersion: "v2", name, version: "1.0.0" });

function kindFiles({ crdIn, crdField, patchesCrd, widgetIn, widgetField }) {
  const definition = crd({ property: crdField });
  const path = "/spec/versions/0/schema/openAPIV3Schema/properties";
  const patch = JSON.stringify([{ op: "replace", path, value: { colour: { type: "string" } } }]);
  const patches = [{ target: { kind: "CustomResourceDefinition", name: "widgets.example.com" }, patch }];
  return {
    [widgetIn]: object("example.com/v1", "Widget", "widget", { [widgetField]: "large" }),
    ...when(crdIn, { [crdIn]: definition }),
    ...when(crdIn?.startsWith("operator"), {
      "operator/Chart.yaml": chartMetadata("operator"),
      [crdIn]: `{{- if .Release.Name }}\n${definition}{{- end }}\n`,
    }),
    ...when(crdIn?.startsWith("installer"), {
      "installer/kustomization.yaml": kustomization({ resources: ["crd.yaml"], patches: patchesCrd ? patches : [] }),
    }),
  };
}

function chartFiles({ chartAutoscales, liveValues, hasRelease }) {
  const sourceRef = { kind: "GitRepository", name: "flux-system" };
  return {
    "chart/Chart.yaml": chartMetadata("site"),
    "chart/values.yaml": lines(`elastic: ${chartAutoscales}`),
    "chart/templates/site.yaml": deployment({ name: "site", replicas: 2 }),
    "chart/templates/hpa.yaml": `{{- if eq (toString .Values.elastic) "true" }}\n${scaler("site")}{{- end }}\n`,
    "settings/live.yaml": lines(`elastic: ${liveValues}`),
    ...when(hasRelease, {
      "releases/loose.yaml": helmRelease({ chart: { spec: { chart: "./loose", sourceRef } } }),
      "loose/Chart.yaml": chartMetadata("loose"),
      "loose/templates/loose.yaml": deployment({ name: "loose", replicas: 2 }),
    }),
  };
}

/** All teams but the first two deploy plain files, which take no time to render. */
function deployerFiles(choices) {
  const { teams, tool, ignoresReplicas, teamScales, teamImage, redirect, listsFirst, variable } = choices;
  if (teams === 0) return {};
  const names = Array.from({ length: teams }, (_, index) => `team${index}`);
  const postBuild = { substituteFrom: [{ kind: "ConfigMap", name: "variables", optional: true }] };
  const ignoreDifferences = [{ group: "apps", kind: "Deployment", jsonPointers: ["/spec/replicas"] }];
  const syncPolicy = { syncOptions: ["RespectIgnoreDifferences=true"] };
  const deployerOf = (name, index) =>
    tool === "flux"
      ? fluxKustomization({ path: `./services/${name}`, ...when(index === 0, { postBuild }) }, name)
      : application(
          {
            source: { path: `services/${name}` },
            ...when(index === 0 && ignoresReplicas, { ignoreDifferences, syncPolicy }),
          },
          name,
        );
  const path = tool === "flux" ? "/spec/path" : "/spec/source/path";
  const patch = JSON.stringify([{ op: "replace", path, value: redirect }]);
  return {
    ...Object.fromEntries(
      names.flatMap((name, index) => [
        [`cluster/apps/${name}.yaml`, deployerOf(name, index)],
        [`services/${name}/web.yaml`, deployment({ name })],
      ]),
    ),
    "cluster/apps/kustomization.yaml": kustomization({
      resources: names.slice(listsFirst ? 0 : 1).map((name) => `${name}.yaml`),
      patches: redirect && [{ target: { name: names.at(-1) }, patch }],
    }),
    ...when(variable, { "variables/all/map.yaml": configMap("variables", { TARGET: variable }) }),
    "services/team0/kustomization.yaml": kustomization({ resources: ["web.yaml"] }),
    "services/team0/web.yaml": joinDocuments(
      deployment({ name: choices.firstName, replicas: 2, image: teamImage }),
      scaler(teamScales),
      scaler("${TARGET:=team0}", "second"),
    ),
    "services/team1/kustomization.yaml": kustomization({ resources: ["web.yaml"], namePrefix: choices.secondPrefix }),
    "services/team1/web.yaml": deployment({ name: choices.secondName, replicas: 2 }),
  };
}

const PARTS = {
  config: [configFiles, plainFiles, chartFiles],
  plain: [plainFiles],
  overlays: [overlayFiles],
  kinds: [chartFiles, overlayFiles, kindFiles],
  charts: [chartFiles, plainFiles],
  deployers: [deployerFiles, overlayFiles],
};

function filesOf(choices, groups) {
  return Object.assign({}, ...groups.flatMap((group) => PARTS[group]).map((part) => part(choices)));
}

/** The first option is the most likely, so that few findings are hidden by the configuration or were there before. */
const optionsOf = (options) => fc.oneof(fc.constant(options[0]), fc.constantFrom(...options));

const repository = fc.record(
  Object.fromEntries(Object.entries(ALL).map(([name, options]) => [name, optionsOf(options)])),
);

export const GROUPS = Object.keys(CHOICES);

const ASKED_FOR = ["overlays/", "chart/", "hooks/webhook.yaml", "settings/first.yaml"];

/**
 * A change to one or two of a group's choices. To keep it quick, the repository has the parts of that group and of one
 * other. `head` has only the files that differ, and `null` for a deleted one.
 */
export function changeIn(group) {
  const change = fc.record({
    before: repository,
    names: fc.uniqueArray(fc.constantFrom(...Object.keys(CHOICES[group])), { minLength: 1, maxLength: 2 }),
    other: fc.constantFrom(...GROUPS),
    pick: fc.nat(),
    isUndone: fc.boolean(),
    hasPaths: fc.constantFrom(false, false, false, true),
  });
  return change.map(({ before, names, other, pick, isUndone, hasPaths }) => {
    const otherThan = (name) => ALL[name].filter((option) => option !== before[name]);
    const edits = Object.fromEntries(names.map((name) => [name, otherThan(name)[pick % otherThan(name).length]]));
    const versions = [before, { ...before, ...edits }];
    const [from, to] = isUndone ? versions.toReversed() : versions;
    const [base, after] = [from, to].map((choices) => filesOf(choices, [other, group]));
    const isThere = (asked) => Object.keys(base).some((path) => path.startsWith(asked));
    const paths = hasPaths ? ASKED_FOR.filter(isThere) : [];
    const changed = Object.keys({ ...base, ...after }).filter((path) => base[path] !== after[path]);
    return {
      base,
      head: Object.fromEntries(changed.map((path) => [path, after[path] ?? null])),
      paths: paths.length > 0 ? paths : ["."],
      edits: names.map((name) => `${name}: ${JSON.stringify(from[name])} to ${JSON.stringify(to[name])}`),
    };
  });
}
