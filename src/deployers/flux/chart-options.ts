// The options of a HelmRelease that change its chart, or what is done with the chart's output.
import { createHash } from "node:crypto";
import { memoizeWeakly } from "../../collections.js";
import { itemsOf, partOf, type TracedValue } from "../../manifest/traced-value.js";
import { mappingAt, textAt, valueAt } from "../../manifest/value.js";
import type { Chart } from "../../render/helm/chart.js";
import { releaseNameOf } from "../../render/helm/release.js";
import type { RenderedDocument } from "../../render/rendered-document.js";
import { type NotChecked, RenderError } from "../../units/not-checked.js";
import type { Manifest } from "../../units/unit.js";
import { code } from "../../words.js";
import { isHelmHook } from "../helm.js";
import { isBetaRelease, isClientSide } from "./apply-settings.js";
import type { ChartChoice } from "./release-chart.js";

const MAX_RELEASE_NAME_LENGTH = 53;
const HASH_LENGTH = 12;

/** The beta versions of the API also have a single `valuesFile`, which comes first. */
export function valuesFilesOf(chartSpec: TracedValue): TracedValue[] {
  const single = partOf(chartSpec, "valuesFile");
  return [...(single.value ? [single] : []), ...itemsOf(chartSpec, "valuesFiles")];
}

/** The values that replace the chart's `values.yaml`. Undefined if the release lists no files, so that it is kept. */
export function replacedDefaults(
  chartSpec: TracedValue,
  read: (name: TracedValue) => TracedValue[] | undefined,
): TracedValue[] | undefined {
  const names = valuesFilesOf(chartSpec);
  if (names.length === 0) return undefined;
  return names.flatMap((name) => {
    const values = read(name);
    if (values || valueAt(chartSpec.value, ["ignoreMissingValuesFiles"]) === true) return values ?? [];
    const path = textAt(name.value) ?? "";
    // With a variable in its name, the file may well exist once Flux has filled that in.
    const type = path.includes("${") ? "unresolved" : "failed";
    throw new RenderError(`the values file ${code(path)} was not found`, type, name.trace([]));
  });
}

/** For `disableSchemaValidation`. Helm validates the values against the schemas of subcharts too. */
export const withoutValuesSchema: (chart: Chart) => Chart = memoizeWeakly((chart: Chart) => ({
  ...chart,
  files: new Map([...chart.files].filter(([path]) => path !== "values.schema.json")),
  subcharts: new Map([...chart.subcharts].map(([alias, subchart]) => [alias, withoutValuesSchema(subchart)])),
}));

/** Flux shortens a name that is too long for Helm, and ends it with a hash of the whole name. */
export function helmReleaseNameOf({ body, name }: Manifest): string {
  const fallback = [textAt(body, "spec", "targetNamespace"), name].filter(Boolean).join("-");
  const full = textAt(body, "spec", "releaseName") ?? fallback;
  if (full.length <= MAX_RELEASE_NAME_LENGTH) return releaseNameOf(full);
  const hash = createHash("sha256").update(full).digest("hex").slice(0, HASH_LENGTH);
  return releaseNameOf(`${full.slice(0, MAX_RELEASE_NAME_LENGTH - HASH_LENGTH - 1)}-${hash}`);
}

/** Splits a chart's output by whether the post-renderers get it. Hooks that never run are in neither part. */
export function splitForPostRenderers(
  outputs: readonly RenderedDocument[],
  release: Manifest,
  hasHelm3Defaults: boolean,
): { postRendered: RenderedDocument[]; untouched: RenderedDocument[] } {
  const spec = mappingAt(release.body, "spec");
  const runsNoHooks =
    ["install", "upgrade"].every((action) => valueAt(spec, [action, "disableHooks"]) === true) &&
    valueAt(spec, ["test", "enable"]) !== true;
  const strategy = spec.postRenderStrategy ?? (hasHelm3Defaults ? "nohooks" : "combined");
  const skipsHooks = runsNoHooks || isBetaRelease(release) || strategy === "nohooks";
  const hooks = skipsHooks ? outputs.filter(isHook) : [];
  return { postRendered: outputs.filter((output) => !hooks.includes(output)), untouched: runsNoHooks ? [] : hooks };
}

function isHook({ document }: RenderedDocument): boolean {
  const body = mappingAt(document.value);
  return isHelmHook({ body, annotations: mappingAt(body, "metadata", "annotations"), labels: {}, isFromChart: true });
}

/** Reports the options whose effect is not worked out. */
export function optionNotices(release: Manifest, { source }: ChartChoice, hasHelm3Defaults: boolean): NotChecked[] {
  const notice = (object: Manifest | undefined, path: string[], reason: string): NotChecked[] =>
    object && valueAt(object.body, path) ? [{ type: "unresolved", origin: object.trace(path), reason }] : [];
  return [
    ...notice(
      release,
      ["spec", "upgrade", "preserveValues"],
      "an upgrade also uses the values of the last release, which only the cluster has",
    ),
    // A server-side upgrade ignores `force`.
    ...notice(
      isClientSide(release, hasHelm3Defaults) ? release : undefined,
      ["spec", "upgrade", "force"],
      "an upgrade replaces each object, which also resets fields that the chart leaves out, and it was checked as a patch",
    ),
    ...notice(
      source,
      ["spec", "ref", "semverFilter"],
      "the chart's version was chosen without this filter, so Flux may deploy another",
    ),
  ];
}
