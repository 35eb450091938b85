import { accessSync, constants, statSync } from "node:fs";
import path from "node:path";
import { SetupError } from "../errors.js";

export interface ControlPlaneBinaries {
  etcd: string;
  apiServer: string;
  /** Without it no controller runs. The usual KUBEBUILDER_ASSETS folder has none. */
  controllerManager?: string;
}

export interface SearchEnvironment {
  KUBEBUILDER_ASSETS?: string;
  PATH?: string;
}

/** Looks in KUBEBUILDER_ASSETS, then on PATH. */
export function findBinaries(environment: SearchEnvironment): ControlPlaneBinaries {
  const folders = [
    ...(environment.KUBEBUILDER_ASSETS ? [path.resolve(environment.KUBEBUILDER_ASSETS)] : []),
    // A relative entry would find a program in the checkout, which is never to be executed.
    ...(environment.PATH ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder)),
  ];
  const find = (name: string): string | undefined =>
    folders.map((folder) => path.join(folder, process.platform === "win32" ? `${name}.exe` : name)).find(isExecutable);

  const etcd = find("etcd");
  const apiServer = find("kube-apiserver");
  if (etcd === undefined || apiServer === undefined) {
    const missing = [...(etcd ? [] : ["etcd"]), ...(apiServer ? [] : ["kube-apiserver"])];
    throw new SetupError(
      `Cannot find ${missing.join(" or ")} in KUBEBUILDER_ASSETS or on PATH. ` +
        "Install conda-forge's etcd and kubernetes-server, or set KUBEBUILDER_ASSETS to the folder that holds them.",
    );
  }
  return { etcd, apiServer, controllerManager: find("kube-controller-manager") };
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
