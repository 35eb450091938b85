import { programOf } from "../../shell/command.js";
import type { RunCommand } from "./script-reader.js";

/** All that one job, target or script runs. */
export interface Run {
  /** What `ScriptReader.reached` calls it. */
  readonly entry: string;
  /** The name of the job or the target. */
  readonly name?: string;
  readonly isForTests: boolean;
  readonly commands: readonly RunCommand[];
}

const THROWAWAY_CLUSTER =
  /^(?:kind\S* (?:create|load) |k3d (?:cluster|image) |minikube (?:start|image|kubectl) |ctlptl (?:apply|create) |vcluster create )/;
const THROWAWAY_CONTEXT = /(?:context[ =])(?:kind-|k3d-|minikube|docker-desktop)/;
const LOGIN =
  /^(?:aws .*eks update-kubeconfig|gcloud .*get-credentials|az aks get-credentials|doctl .*kubeconfig save)/;

/**
 * The commands that only serve a test. In a run that makes a throwaway cluster those are all, until it logs in to a real
 * one. A cluster that a test's own script or target makes says nothing about the rest of the run.
 */
export function testCommandsOf({ commands, isForTests }: Run): Set<RunCommand> {
  const lines = commands.map((command) => `${[programOf(command), ...command.words.slice(1)].join(" ")} `);
  const start = lines.findLastIndex(
    (line, index) =>
      !commands[index]?.isForTests &&
      (THROWAWAY_CLUSTER.test(line) || (line.includes(" use-context ") && THROWAWAY_CONTEXT.test(line))),
  );
  const login = lines.findIndex((line, index) => index > start && LOGIN.test(line));
  return new Set(
    commands.filter(
      (command, index) =>
        isForTests ||
        command.isForTests ||
        THROWAWAY_CONTEXT.test(lines[index] ?? "") ||
        (start >= 0 && (login < 0 || index < login)),
    ),
  );
}
