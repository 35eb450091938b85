// The objects of a ResourceSet: `BuildResourceSet` in flux-operator's internal/builder/resourceset.go.
import { groupBy, memoize } from "../../../collections.js";
import { groupKindOf } from "../../../kubernetes/kinds.js";
import { LIMITS } from "../../../limits.js";
import { itemsOf, partOf } from "../../../manifest/traced-value.js";
import { listAt, type Mapping, textAt, type Value } from "../../../manifest/value.js";
import { printed, toYaml } from "../../../render/go-template/functions.js";
import { objectMakerOf, renderedDocumentOf, type TemplateGap } from "../../../render/go-template/objects.js";
import type { Environment } from "../../../render/go-template/run.js";
import { hasUnknownPart, unknownValue } from "../../../render/go-template/unknown.js";
import type { RenderedDocument, RenderOutput } from "../../../render/rendered-document.js";
import type { Tree } from "../../../run/context.js";
import type { NotChecked } from "../../../units/not-checked.js";
import { identityOf, type Manifest, titleOf } from "../../../units/unit.js";
import { repositoryIndexOf } from "../../repository-index.js";
import { withCommonMetadata } from "../common-metadata.js";
import { specOf } from "../release-chart.js";
import { inputsOf, type InputSet } from "./inputs.js";

export interface BuiltSet extends RenderOutput {
  readonly providers: readonly Manifest[];
  /** All that decides its objects. */
  readonly settings: string;
  /** The operator fails on one of its templates, and then applies nothing. */
  readonly isBroken: boolean;
}

const FROM_STAND_IN = "That happens only if the set's provider exports an input.";

/** The operator fills in the data of a Secret or a ConfigMap that has one of these annotations. */
const FILLED_BY_OPERATOR = ["copyFrom", "convertKubeConfigFrom"];

export function operatorAnnotationOf(body: Mapping, name: string): string | undefined {
  return textAt(body, "metadata", "annotations", `fluxcd.controlplane.io/${name}`);
}

export function nameOfRender(set: Manifest): { id: string; label: string } {
  return { id: `${set.sourceRoot} ${identityOf(set)}`, label: titleOf(set) };
}

export function buildSet(set: Manifest, tree: Tree): BuiltSet {
  return tree.once(builder)(set);
}

function builder(tree: Tree): (set: Manifest) => BuiltSet {
  return memoize((set: Manifest) => build(set, tree));
}

function build(set: Manifest, tree: Tree): BuiltSet {
  const spec = specOf(set);
  const { sets, providers, gaps: unknownInputs } = inputsOf(set, repositoryIndexOf(tree));
  const templates = [spec, ...itemsOf(spec, "steps")]
    .flatMap((step) => [...itemsOf(step, "resources"), partOf(step, "resourcesTemplate")])
    .filter(({ value }) => value);
  // Without any inputs the templates are built once, unless providers were to give some.
  const hasNoInputs = sets.length + listAt(spec.value, "inputsFrom").length === 0;
  const inputs: readonly InputSet[] = hasNoInputs ? [{ values: {}, isStandIn: false }] : sets;
  const budget: Environment["budget"] = { steps: LIMITS.templateSteps };
  const made = templates
    .map((template) => objectMakerOf(template, ["<<", ">>"]))
    .flatMap((make) =>
      inputs.flatMap(({ values, isStandIn }) => {
        if (budget.steps < 0) return [];
        const functions = { inputs: () => values, slugify, toYaml, mustToYaml: toYaml };
        return { isStandIn, ...make({ dot: null, functions, refusesMissingKeys: true, budget }) };
      }),
    );

  const objects = made
    .flatMap(({ objects, isStandIn }) => objects.map((object) => ({ ...object, isStandIn })))
    .filter(({ value }) => operatorAnnotationOf(value, "reconcile") !== "disabled");
  const outputs = [...groupBy(objects, ({ value }) => keyOf(value)).values()].map(([first]): RenderedDocument => {
    const { document, sourceOf } = renderedDocumentOf({ ...first, value: withCopiedType(first.value) }, set.file);
    const doubt = first.isStandIn ? FROM_STAND_IN : set.doubt;
    const lacksPatches =
      set.lacksPatches === true || FILLED_BY_OPERATOR.some((name) => operatorAnnotationOf(first.value, name));
    return { document, sourceOf: (body, index) => ({ ...sourceOf(body, index), doubt, lacksPatches }) };
  });

  // An overlay or a parent may still give a set the inputs that it lacks as it is written.
  const isWhole = !set.lacksPatches && !set.unit.isUnbuilt && !set.unit.overlays && !hasNoInputs;
  const gaps = made.flatMap(({ gaps, isStandIn }) =>
    gaps.map((gap) => ({ ...gap, isFault: gap.isFault && isWhole && !isStandIn })),
  );
  const settings = JSON.stringify([spec.value, providers.map(({ body }) => body.spec)]);
  const entryOf = ({ reason, isFault, origin }: TemplateGap): NotChecked =>
    isFault
      ? { type: "failed", origin: origin(), reason, unit: nameOfRender(set) }
      : { type: "unresolved", origin: origin(), reason: `${titleOf(set)} is left without this part, as ${reason}` };
  return {
    providers,
    settings,
    outputs: withCommonMetadata(outputs, partOf(spec, "commonMetadata")),
    isBroken: gaps.some(({ isFault }) => isFault),
    notChecked: [
      ...unknownInputs.map(({ at, reason }): NotChecked => ({ type: "unresolved", origin: at.trace([]), reason })),
      ...[...groupBy(gaps, ({ reason, place }) => `${place} ${reason}`).values()].map(([first]) => entryOf(first)),
    ],
  };
}

/** A copy of a Secret that names no type gets that of the original, and not the server's default. */
function withCopiedType(body: Mapping): Mapping {
  return body.kind === "Secret" && operatorAnnotationOf(body, "copyFrom") ? { type: "$(type)", ...body } : body;
}

/** Of several objects with the same key, the operator keeps the first. */
function keyOf(body: Mapping): string {
  const groupKind = groupKindOf(textAt(body, "apiVersion") ?? "", textAt(body, "kind") ?? "");
  return JSON.stringify([groupKind, textAt(body, "metadata", "namespace"), textAt(body, "metadata", "name")]);
}

const LONGEST_SLUG = 63;

/** `Make` in gosimple/slug, which also spells out letters beyond ASCII. A long slug is cut at the end of a word. */
function slugify(value: Value): string {
  const text = printed(value);
  if (hasUnknownPart(text) || /[^\t-~]/.test(text)) return unknownValue("slug");
  const words = text.toLowerCase().replaceAll("&", "and").replaceAll("@", "at").replace(/["']/g, "");
  const slug = (words.match(/\w+/g) ?? []).join("-").replace(/^[-_]+|(?<![-_])[-_]+$/g, "");
  if (slug.length <= LONGEST_SLUG) return slug;
  const end = slug.lastIndexOf("-", LONGEST_SLUG);
  return slug.slice(0, end < 0 ? LONGEST_SLUG : end);
}
