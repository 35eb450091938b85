import { accessSync, constants, statSync } from "node:fs";
import path from "node:path";

export interface SearchEnvironment {
  KUBEBUILDER_ASSETS?: string;
  PATH?: string;
}

/** Returns the program's absolute path on PATH. */
export function findProgram(name: string, { PATH = "" }: SearchEnvironment): string | undefined {
  // Relative entries are skipped, because they could run a program from the checkout.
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
