// Cleans up after a run that was killed. It runs as the Action's post step, and from the command's watchdog.
import { existsSync } from "node:fs";
import { isRunFolder, removeLeftovers } from "./processes/leftovers.js";
import { messageOf } from "./errors.js";
import { printable } from "./words.js";

const { env } = process;
const folders = JSON.parse(env.STATE_folders ?? "[]") as string[];

for (const folder of folders.filter(isRunFolder).filter(existsSync)) {
  try {
    removeLeftovers(folder, env);
    console.log("Removed what an interrupted run left behind.");
  } catch (error) {
    console.log(`::warning::${printable(messageOf(error))}`);
  }
}
