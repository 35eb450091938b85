// Reads a finding's help as a user would, and turns each way out that it offers into steps.
import { type Value, valueAt, withValue } from "../../../../src/manifest/value.js";
import type { Finding } from "../../../../src/report/finding.js";
import { candidatesFor } from "../../../../src/verify/dry-run/stand-in.js";
import type { IsolatedExample, KubernetesObject } from "./examples.js";
import { DEPLOYS, MANIFESTS, type Tool } from "./histories.js";

export interface Steps {
  readonly commandsBefore?: readonly string[];
  /** What is deployed once, ahead of `objects`. */
  readonly interim?: KubernetesObject[];
  readonly objects: KubernetesObject[];
  readonly commandsAfter?: readonly string[];
  /** The commands of the next two deploys, where the help changes them. */
  readonly deploys?: readonly [string, string];
  /** The help offers this way only for an object that the applier created itself. */
  readonly needsSameApplier?: boolean;
}

export interface Reading {
  readonly example: IsolatedExample;
  readonly applier: Tool;
  readonly findings: readonly Finding[];
  readonly help: string;
}

interface Way {
  readonly title: string;
  isOffered(reading: Reading): boolean;
  steps(reading: Reading): Steps;
}

export function scriptsIn(help: string): string[] {
  return Array.from(help.matchAll(/```sh\n(.*?)\n *```/gs), (match) => match[1]);
}

/** Scripts, and the commands that stand in a sentence or a table. */
export function commandsIn(help: string): string[] {
  const inline = help.matchAll(/`((?:kubectl|helm|flux|argocd|kapp|kustomize) [^`]+)`|^kubectl {2,}(.+)$/gm);
  return [...scriptsIn(help), ...Array.from(inline, (match) => match[1] ?? match[2])];
}

function scriptSteps({ help }: Reading): Partial<Steps> {
  const scripts = [...new Set(scriptsIn(help))];
  return /after the deploy/i.test(help) ? { commandsAfter: scripts } : { commandsBefore: scripts };
}

function flagSteps({ help, applier }: Reading): Partial<Steps> {
  const [, withHelm4, flag] = /run that one (?:upgrade )?with (Helm 4 and )?`(.+?)`/.exec(help) ?? [];
  return flag ? { deploys: [`${DEPLOYS[withHelm4 ? "helm4" : applier]} ${flag}`, DEPLOYS[applier]] } : {};
}

function otherDeployIn(help: string): string | undefined {
  if (help.includes("sync-options: ServerSideApply=true")) return DEPLOYS["argocd-ssa"];
  const command = /(?:Apply|deploy) it with `(kubectl [^`]+)`/.exec(help)?.[1];
  return command && `${command} -f ${MANIFESTS}`;
}

function says(phrase: RegExp): Way["isOffered"] {
  return ({ help }) => phrase.test(help);
}

function edited(object: KubernetesObject, path: (string | number)[], value: Value): KubernetesObject {
  return withValue(object as never, path, value) as never;
}

export const DELETE_THE_FIELD: Way = {
  title: "delete the field",
  isOffered: ({ findings }) => findings.some(({ fix }) => fix),
  steps: (reading) => ({
    ...scriptSteps(reading),
    ...flagSteps(reading),
    objects: reading.example.fixedUnder(reading.applier),
  }),
};

/** A way is chosen by the help's fix, scripts and words, never by the rule's id, so a new rule joins by itself. */
export const WAYS: readonly Way[] = [
  DELETE_THE_FIELD,
  {
    title: "run the script",
    isOffered: (reading) => !DELETE_THE_FIELD.isOffered(reading) && scriptsIn(reading.help).length > 0,
    steps: (reading) => ({ ...scriptSteps(reading), objects: reading.example.objects }),
  },
  {
    title: "deploy with another command",
    isOffered: ({ help }) => otherDeployIn(help) !== undefined,
    steps({ help, example }) {
      const command = otherDeployIn(help);
      return { objects: example.objects, deploys: [command, command] };
    },
  },
  {
    title: "deploy it under a new name",
    isOffered: says(/under a new name beside the old one|Give it a new name/),
    steps: ({ example: { before, objects } }) => ({
      objects: [
        ...before,
        ...objects.map((object) => edited(object, ["metadata", "name"], `${object.metadata.name}-2`)),
      ],
    }),
  },
  {
    title: "rename the volume",
    isOffered: says(/Give the volume a new name/),
    steps: ({ example }) => ({
      objects: example.objects.map((object) =>
        edited(object, ["spec", "template", "spec", "volumes", 0, "name"], "new"),
      ),
    }),
  },
  {
    title: "own `rollingUpdate` first",
    isOffered: says(/first deploy a change that only adds `rollingUpdate: \{\}`/),
    steps: ({ example: { before, objects }, findings, help }) => ({
      needsSameApplier: /only if the same applier created/.test(help),
      interim: before.map((object) =>
        edited(object, [...findings[0].field.split(".").slice(1, -1), "rollingUpdate"], {}),
      ),
      objects,
    }),
  },
  {
    title: "write what the controller writes",
    isOffered: says(/Copy the terms? |Give it the same value as|Make this (?:the first|value)/),
    steps: ({ example: { objects, claims }, findings }) => ({
      objects: objects.map((object) =>
        claims
          .filter(({ rule, target }) => rule.id === findings[0].rule && target.name === object.metadata.name)
          .filter(({ path }) => valueAt(object as never, path) !== undefined)
          .reduce((result, claim) => edited(result, [...claim.path], candidatesFor(claim)[0]), object),
      ),
    }),
  },
];
