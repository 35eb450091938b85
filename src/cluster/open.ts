import * as z from "zod";
import { SetupError } from "../errors.js";
import { findBinaries } from "./binaries.js";
import { startControlPlane } from "./control-plane.js";
import type { Cluster, TargetOptions } from "./target.js";

export async function openCluster({ target, env, signal, progress }: TargetOptions): Promise<Cluster> {
  if (target !== "local") throw new SetupError(`The target ${target} is not available.`);
  progress("Starting a local control plane");
  const controlPlane = await startControlPlane({ binaries: findBinaries(env), signal });
  const { api, hasControllers } = controlPlane;
  const stop = (): Promise<void> => controlPlane.stop();
  try {
    const { gitVersion } = z.object({ gitVersion: z.string() }).parse((await api.request("GET", "/version")).body);
    return { api, isThrowaway: true, hasControllers, version: gitVersion, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
