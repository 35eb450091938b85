// Makes the rules' wrong examples fit side by side in one cluster, so that one deploy can carry them all.
import { dump, loadAll } from "js-yaml";
import { check } from "../../../../src/check/check.js";
import { memoize } from "../../../../src/collections.js";
import { applySettingsFrom } from "../../../../src/config/policy.js";
import { configSchema } from "../../../../src/config/schema.js";
import { applyCut } from "../../../../src/fix/remove-field.js";
import { ASSUMED_VERSION } from "../../../../src/kubernetes/api-versions.js";
import { builtInTraits, groupKindOf } from "../../../../src/kubernetes/kinds.js";
import { renderStream } from "../../../../src/render/plain.js";
import { collectFindings } from "../../../../src/report/collect.js";
import type { Finding } from "../../../../src/report/finding.js";
import { BUILT_IN_RULES } from "../../../../src/rules/built-in.js";
import type { Claim } from "../../../../src/rules/claims.js";
import { RuleSet } from "../../../../src/rules/rule-set.js";
import type { Example } from "../../../../src/rules/schema.js";
import type { RunContext } from "../../../../src/run/context.js";
import { pairObjects } from "../../../../src/scope/affected-objects.js";
import { SourceFile } from "../../../../src/source/file.js";
import type { RuleExample } from "../../../support/rule-examples.js";
import type { Tool } from "./histories.js";

/** The parts of an object that these tests read. */
export interface KubernetesObject {
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace?: string };
}

export interface IsolatedExample {
  readonly before?: KubernetesObject[];
  readonly objects: KubernetesObject[];
  /** The CRDs that the example needs. */
  readonly definitions: KubernetesObject[];
  readonly claims: readonly Claim[];
  findingsUnder(applier: Tool): Finding[];
  /** The objects after each of the rule's fixes has been made. */
  fixedUnder(applier: Tool): KubernetesObject[];
}

export function toYaml(objects: readonly object[]): string {
  return objects.map((object) => dump(object, { noRefs: true, lineWidth: -1 })).join("---\n");
}

function parse(text = ""): KubernetesObject[] {
  return loadAll(text).filter(Boolean) as KubernetesObject[];
}

function isNamespaced({ apiVersion, kind }: KubernetesObject): boolean {
  return builtInTraits(groupKindOf(apiVersion, kind))?.namespaced ?? true;
}

/** These are named after their API group, or are named by other objects' `namespace`. */
const KINDS_THAT_KEEP_THEIR_NAME = ["CustomResourceDefinition", "APIService", "Namespace"];

/** Gives the example a namespace and an API group of its own, and puts the tag before each of `names`. */
function tagged(text: string | undefined, tag: string, names: readonly string[]): KubernetesObject[] {
  const rename = (_: string, value: unknown) =>
    typeof value === "string"
      ? value.replace(/[^=]+$/, (word) => (names.includes(word) ? `${tag}-${word}` : word))
      : value;
  const json = JSON.stringify(parse(text), rename).replaceAll("example.com", `${tag}.example.com`);
  return (JSON.parse(json) as KubernetesObject[]).map((object) =>
    isNamespaced(object) ? { ...object, metadata: { namespace: tag, ...object.metadata } } : object,
  );
}

const RULES = new RuleSet(BUILT_IN_RULES);
const CONFIG = configSchema(RULES.ids).parse({});

/** The stages of `lint` for manifests in memory. The table needs a thousand runs, too many for a repository each. */
function lintText(head: string, base: string | undefined, applier: Tool, platform: Example["platform"]) {
  const render = (text) => renderStream(SourceFile.fromText("a.yaml", text), applySettingsFrom({ applier }, CONFIG));
  const rendered = { head: render(head), base: base === undefined ? undefined : render(base) };
  // These are the parts of a run's context that the stages after rendering read.
  const run = {
    config: CONFIG,
    rules: RULES,
    platform,
    extraDefinitions: [],
    workspace: { head: { files: new Map() } },
    sandbox: { clusterVersion: ASSUMED_VERSION },
    reports: () => true,
    isTouched: () => true,
  } as unknown as RunContext;
  const { problems, affectedObjects, claimsOn } = check(pairObjects(rendered, run), rendered, run);
  return { findings: collectFindings(problems, run).findings, claims: () => affectedObjects.flatMap(claimsOn) };
}

export function isolate(row: RuleExample, tag: string): IsolatedExample {
  const names = parse(row.example.manifests)
    .filter((object) => !isNamespaced(object) && !KINDS_THAT_KEEP_THEIR_NAME.includes(object.kind))
    .map(({ metadata }) => metadata.name);
  const renamed = layOut(row, tag, names);
  // Some rules know an object by its name, which must then stay.
  return names.length > 0 && renamed.findingsUnder("kubectl-ssa").length === 0 ? layOut(row, tag, []) : renamed;
}

function layOut({ rule, example }: RuleExample, tag: string, names: string[]): IsolatedExample {
  const objects = tagged(example.manifests, tag, names);
  const before = example.before === undefined ? undefined : tagged(example.before, tag, names);
  const definitions = Object.values(example.with ?? {}).flatMap((text) => tagged(text, tag, []));
  const [head, base] = [objects, before].map((list) => list && toYaml([...definitions, ...list]));
  const ownFindings = (text, applier) =>
    lintText(text, base, applier, example.platform).findings.filter((finding) => finding.rule === rule.id);
  const findingsUnder = memoize((applier: Tool) => ownFindings(head, applier));
  return {
    before,
    objects,
    definitions,
    claims: lintText(head, undefined, "kubectl-ssa", example.platform).claims(),
    findingsUnder,
    fixedUnder(applier) {
      let [text, findings] = [head, findingsUnder(applier)];
      for (;;) {
        const fix = findings.find((finding) => finding.fix)?.fix;
        if (!fix) return parse(text).slice(definitions.length);
        text = applyCut(text, fix.cut);
        findings = ownFindings(text, applier);
      }
    },
  };
}
