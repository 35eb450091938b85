// Tells the commands that deploy from those that only serve a test.
import { type Command, type Place, programOf } from "../../shell/command.js";

/** All that one job, target or script runs. */
export interface Run {
  /** What `ScriptReader.reached` calls it. */
  readonly entry: string;
  /** The name of the job or the target. */
  readonly name?: string;
  readonly isForTests?: boolean;
  readonly commands: readonly Command[];
  /** Present if the limit on reading scripts was reached here. */
  readonly unreadAt?: Place;
}

/** It matches in a script's text too, where the program may be `$KIND` or `$(KIND)`. */
export const THROWAWAY_CLUSTER =
  /\b(?:kind\S{0,20} (?:create cluster|load )|k3d\S{0,20} (?:cluster create|image )|minikube (?:start|image|kubectl)|ctlptl (?:apply|create)|use-context\W+(?:kind-|k3d-|minikube|docker-desktop))/i;

const THROWAWAY_CONTEXT = /context[ =](?:kind-|k3d-|minikube|docker-desktop)/;

const LOGIN =
  /^(?:aws .*eks update-kubeconfig|gcloud .*get-credentials|az aks get-credentials|doctl .*kubeconfig save)/;

/** In a run that makes a throwaway cluster, every command serves a test until the run logs in to a real one. */
export function realCommandsOf({ commands, isForTests }: Pick<Run, "commands" | "isForTests">): Command[] {
  if (isForTests) return [];
  const lines = commands.map((command) => [programOf(command), ...command.words.slice(1)].join(" "));
  const start = lines.findLastIndex((line) => !/^(?:echo|printf|log\w*) /.test(line) && THROWAWAY_CLUSTER.test(line));
  const login = lines.findIndex((line, index) => index > start && LOGIN.test(line));
  return commands.filter(
    (_, index) => !THROWAWAY_CONTEXT.test(lines[index] ?? "") && (start < 0 || (login >= 0 && index > login)),
  );
}
