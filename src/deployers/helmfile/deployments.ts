// Works out what each release of a helmfile deploys, and which parts of that cannot be known here.
import { posix } from "node:path";
import { groupBy } from "../../collections.js";
import { asValue, type Origin } from "../../manifest/origin.js";
import type { TracedValue } from "../../manifest/traced-value.js";
import { textAt } from "../../manifest/value.js";
import type { ValuesLayer } from "../../render/helm/release.js";
import type { Release as HelmRelease } from "../../render/helm/render-chart.js";
import { effectiveValues, traceValue } from "../../render/helm/values.js";
import { isOn } from "../../shell/flags.js";
import { isSample } from "../../source/samples.js";
import { asRenderError, lineOf, type NotChecked, RenderError } from "../../units/not-checked.js";
import { code, count } from "../../words.js";
import { type Upgrade, upgradeOf } from "./apply-settings.js";
import { type Target, targetOf } from "./chart.js";
import type { Helmfile } from "./helmfiles.js";
import { type Inputs, pathFrom } from "./inputs.js";
import { settingIn, textIn, textsIn } from "./layers.js";
import { patchesOf, unappliedSettingsOf } from "./patches.js";
import { valuesOf } from "./release-values.js";
import { optionOf, type Release, releaseOf, statusOf } from "./releases.js";
import type { State } from "./state.js";
import { CAUSES, causeIn, unknownsIn, unresolvedAt } from "./unknown.js";

/** One release in one environment. */
export interface Deployment {
  readonly helmfile: Helmfile;
  readonly state: State;
  readonly release: Release;
  readonly upgrade: Upgrade;
  readonly inputs: Inputs;
  readonly outcome:
    | Resolved
    | { readonly type: "uninstalled"; readonly target: Target; readonly folder?: string }
    | { readonly type: "unresolved"; readonly error: RenderError };
}

export interface Resolved {
  readonly type: "resolved";
  readonly target: Target;
  readonly values: readonly ValuesLayer[];
  readonly patches: readonly TracedValue[];
  readonly options: Partial<HelmRelease>;
  readonly gaps: readonly NotChecked[];
  readonly doubt?: string;
  readonly hasPlaceholders: boolean;
}

/** Gives nothing for a release that helmfile leaves alone. */
export async function deploymentOf(written: TracedValue, helmfile: Helmfile, state: State): Promise<Deployment[]> {
  const inputs = helmfile.inputs.branch();
  const cause = causeIn(textAt(written.value) ?? "");
  if (cause) throw unresolvedAt(written.trace([]), `this entry ${cause}`);
  const release = await releaseOf(written, state, posix.dirname(helmfile.path), inputs);
  const common = { helmfile, state, release, inputs, upgrade: upgradeOf(release, state, helmfile.commandLine) };
  const path = pathFrom(release.scope.folder, release.chart);
  const folder = path !== undefined && (path === "." || inputs.tree.revision.hasFolder(path)) ? path : undefined;
  // An example installs the chart to show it off, and its users will choose their own values.
  if (isSample(helmfile.root) && folder !== undefined && !isSample(`${folder}/`)) return [];
  try {
    const status = await statusOf(release, helmfile.selectors);
    if (status === "skipped") return [];
    return [
      {
        ...common,
        outcome:
          status === "installed" ? await resolve(common) : { type: status, target: targetOf(release, state), folder },
      },
    ];
  } catch (error) {
    return [{ ...common, outcome: { type: "unresolved", error: asRenderError(error) } }];
  }
}

/** `helmDefaults.args` and `--args` can hold any flag of Helm's. These change what a chart prints. */
const CHANGES_OBJECTS = /^(?:set|set-\w+|values|post-renderer|reuse-values|reset-then-reuse-values)$/;

async function resolve({ helmfile, release, state, upgrade }: Omit<Deployment, "outcome">): Promise<Resolved> {
  const target = targetOf(release, state);
  const values = await valuesOf(release, state, helmfile.commandLine);
  const patches = await patchesOf(release, state);

  const unknownsAt = (what: string, setting: TracedValue | undefined): NotChecked[] =>
    setting ? unknownsIn(setting.value).map(({ path, cause }) => gapAt(setting.trace(path), `${what} ${cause}`)) : [];
  const own = (key: "name" | "namespace"): TracedValue => ({
    value: release[key],
    trace: () => settingIn(release.layers, key)?.trace([]) ?? release.origin(),
  });
  const placeholders = [
    ...unknownsAt("this value", {
      value: effectiveValues(values),
      trace: (path) => traceValue(values, path) ?? release.origin(),
    }),
    ...unknownsAt("the release's name", own("name")),
    ...unknownsAt("the release's namespace", own("namespace")),
    ...patches.flatMap((patch) => unknownsAt("a part of this patch", patch)),
  ];
  const doubts = [
    ...unappliedSettingsOf(release, state).map(([key, { trace }]) => gapAt(trace([]), `${code(key)} is not applied`)),
    ...[...upgrade.args.flags.keys()]
      .filter((flag) => CHANGES_OBJECTS.test(flag))
      .map((flag) => gapAt(upgrade.originOf(`--${flag}`), `${code(`--${flag}`)} is not applied`)),
    ...["force", "forceConflicts", "serverSide"].flatMap((key) => unknownsAt(code(key), optionOf(release, state, key))),
  ];
  const installed = unknownsAt("whether the release is installed", settingIn(release.layers, "installed"));

  const hasPlaceholders = placeholders.length > 0;
  const apiVersions = [release.layers, state.layers].map((layers) => textsIn(layers, "apiVersions"));
  const options = {
    apiVersions: apiVersions.find((list) => list.length > 0),
    kubeVersion: /^v?\d+\.\d+(?:\.\d+)?/.exec(textIn([...state.layers, ...release.layers], "kubeVersion"))?.[0],
    skipsSchemaValidation: hasPlaceholders || isOn(upgrade.args, "skip-schema-validation"),
  };
  const doubt = doubts[0] && `That may be different when it is deployed, as ${doubts[0].reason}.`;
  // Whatever a random value turns out to be, there is nothing in it to check.
  const gaps = onePerFile([
    ...placeholders.filter(({ reason }) => !reason.endsWith(CAUSES.random)),
    ...doubts,
    ...installed,
  ]);
  return { type: "resolved", target, values, patches, options, gaps, doubt, hasPlaceholders };
}

function gapAt(origin: Origin, reason: string): NotChecked {
  return { type: "unresolved", origin: asValue(origin), reason };
}

/** A values file often has dozens of unknown values, and one notice is enough for them. */
function onePerFile(gaps: readonly NotChecked[]): NotChecked[] {
  return [...groupBy(gaps, ({ origin }) => origin.file).values()].map((group) => {
    const [first = group[0]] = group.toSorted((a, b) => a.origin.start - b.origin.start);
    const lines = [...new Set(group.map(({ origin }) => lineOf(origin)))];
    const others = lines.length > 1 ? `. The file has ${count(lines.length - 1, "more such line")}` : "";
    const content = lines.map((line) => first.origin.file.lineText(line).trim()).join("\n");
    return { ...first, reason: first.reason + others, lines, content };
  });
}
