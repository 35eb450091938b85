// Manifests that need no renderer.
import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { flatMap, groupBy } from "../collections.js";
import { withKappRules } from "../deployers/kapp/kapp.js";
import { SetupError } from "../errors.js";
import { CRD, kindOf } from "../kubernetes/kinds.js";
import { originIn } from "../manifest/origin.js";
import type { RenderContext } from "../run/context.js";
import { SourceFile } from "../source/file.js";
import { walk } from "../source/working-tree.js";
import { CHART, type Detected } from "../units/apply-settings.js";
import type { Obstacle } from "../units/not-checked.js";
import { Unit } from "../units/unit.js";
import type { Belonging, Layout } from "./file-roles.js";
import { batchesIn, candidatesIn, hasManifestExtension, obstaclesIn } from "./files.js";
import type { Rendering } from "./job.js";

interface Member {
  readonly path: string;
  readonly file: SourceFile;
  readonly belonging: Belonging;
}

/** The loose pool of plain files, and each chart's `crds/`. `covered` has the files and charts that a deployer applies. */
export function renderPlain(context: RenderContext, layout: Layout, covered: ReadonlyMap<string, Detected>): Rendering {
  const { revision, reads, isNamed } = context;
  const paths = [...revision.files.keys()].filter(
    (path) => (hasManifestExtension(path) || isNamed(path)) && reads(path) && !covered.has(path),
  );
  const files = membersOf(paths, context, layout);
  return { units: unitsOf(files, context, covered), obstacles: flatMap(files, (file) => obstaclesOf(file, context)) };
}

/** The units that these files alone make. */
export function plainUnitsOf(paths: readonly string[], context: RenderContext, layout: Layout): Unit[] {
  return unitsOf(membersOf(paths, context, layout), context, new Map());
}

function membersOf(paths: readonly string[], { revision }: RenderContext, layout: Layout): Member[] {
  return flatMap(paths, (path) => {
    const file = revision.files.get(path);
    return file ? [{ path, file, belonging: layout.belongingOf(path) }] : [];
  });
}

function unitsOf(
  files: readonly Member[],
  { isSubject, deployerAt }: RenderContext,
  covered: ReadonlyMap<string, Detected>,
): Unit[] {
  const deployed = files.filter(({ belonging }) => belonging.type === "plain" || belonging.type === "chart-crd");
  return [...groupBy(deployed, ({ belonging }) => (belonging.type === "chart-crd" ? belonging.chart : undefined))].map(
    ([chart, members]) => {
      const info =
        chart === undefined ? ({ id: "", type: "plain" } as const) : ({ id: `${chart}/crds`, type: "helm" } as const);
      const detected = chart === undefined ? undefined : (covered.get(chart) ?? CHART);
      return new Unit({ ...info, namespace: "default" }, (unit) =>
        flatMap(members, ({ path, file }) =>
          batchesIn(file, {
            isSubject: isSubject(path),
            unit,
            home: path,
            deployer: deployerAt(path, detected),
            isChartCrd: chart !== undefined,
          }),
        ),
      );
    },
  );
}

function obstaclesOf({ path, file, belonging }: Member, { isSubject, isNamed, hasBase }: RenderContext): Obstacle[] {
  if (!isSubject(path) || belonging.type === "input") return [];
  if (belonging.type === "unlisted") return hasBase || isNamed(path) ? unlisted(file) : [];
  // A chart may pass any of its files to `tpl`.
  return obstaclesIn(file).filter(
    ({ type }) => type !== "template" || (belonging.type === "plain" && !belonging.isInChart),
  );
}

function unlisted(file: SourceFile): Obstacle[] {
  const document = candidatesIn(file).find((candidate) => candidate.objects().length > 0);
  return document ? [{ type: "unlisted", origin: originIn(document, ["kind"]), reason: "" }] : [];
}

/** What arrives on standard input was rendered elsewhere, and is one unit. */
export function renderStream(file: SourceFile, deployerAt: RenderContext["deployerAt"]): Rendering {
  const deployer = withKappRules(deployerAt, () => [file])(file.path);
  const stream = new Unit({ id: file.path, type: "stream", namespace: "default" }, (unit) =>
    batchesIn(file, { unit, home: file.path, deployer, isSubject: true }),
  );
  return { units: [stream], obstacles: obstaclesIn(file) };
}

/** CRDs that the user names, wherever they lie. They are read only for what they define. */
export function renderDefinitions(cwd: string, path: string, deployerAt: RenderContext["deployerAt"]): Unit {
  const absolute = resolve(cwd, path);
  const entries = existsSync(absolute) ? [...walk(realpathSync(absolute), ".")] : [];
  const definitions = new Unit({ id: path, type: "stream", namespace: "default" }, (unit) =>
    entries.flatMap(([, file]) =>
      file instanceof SourceFile
        ? batchesIn(file, { unit, home: path, deployer: deployerAt(path), isSubject: false })
        : [],
    ),
  );
  if (definitions.ofKind(kindOf(CRD)).length === 0)
    throw new SetupError(`there is no CustomResourceDefinition in "${path}".`);
  return definitions;
}
