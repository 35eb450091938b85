import { accessSync, constants, statSync } from "node:fs";
import path from "node:path";

export interface ControlPlaneBinaries {
  etcd: string;
  apiServer: string;
  /** Without it no controller runs. The usual KUBEBUILDER_ASSETS folder has none. */
  controllerManager?: string;
  /** The API server's, as in 1.MINOR. Taken to be recent when absent. */
  minorVersion?: number;
}

export interface SearchEnvironment {
  KUBEBUILDER_ASSETS?: string;
  PATH?: string;
}

/** Looks on PATH. */
export function findProgram(name: string, { PATH = "" }: SearchEnvironment): string | undefined {
  // A relative entry would find a program in the checkout, which is never to be executed.
  const folders = PATH.split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  return folders
    .map((folder) => path.join(folder, process.platform === "win32" ? `${name}.exe` : name))
    .find(isExecutable);
}

/** Looks in KUBEBUILDER_ASSETS, then on PATH. */
export function findServer(name: string, environment: SearchEnvironment): string | undefined {
  const assets = environment.KUBEBUILDER_ASSETS;
  return findProgram(name, { PATH: assets && path.resolve(assets) }) ?? findProgram(name, environment);
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
