// The Action's post step. It finds work only if the main step was killed before it could clean up.
import { existsSync } from "node:fs";
import { isRunFolder, removeLeftovers } from "./cluster/leftovers.js";
import { messageOf } from "./errors.js";
import { printable } from "./words.js";

const { env } = process;
const folders = JSON.parse(env.STATE_folders ?? "[]") as string[];

for (const folder of folders.filter(isRunFolder).filter(existsSync)) {
  try {
    removeLeftovers(folder, env);
    console.log("Removed what an interrupted dry run left behind.");
  } catch (error) {
    console.log(`::warning::${printable(messageOf(error))}`);
  }
}
