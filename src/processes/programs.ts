import { accessSync, constants, statSync } from "node:fs";
import path from "node:path";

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

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
