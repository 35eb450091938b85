// Runs the bundled CLI beside its peers, in one run. docs/performance.md has the method.
import { cpus, loadavg } from "node:os";
import { everydayCommits, oneOverlay, warmCache } from "./benchmark/builds.js";
import { againstConftest } from "./benchmark/conftest.js";
import { oneSmallFile, tenTimes, withSnapshot } from "./benchmark/growth.js";
import { options } from "./benchmark/setup.js";
import { allFilesIn, applications, overlays, plainManifestsIn, type Tree, withDefinitions } from "./benchmark/trees.js";

const overlaysTree = (): Tree => (options.overlays ? allFilesIn(options.overlays) : overlays(150));

const ROWS: Record<string, () => void> = {
  "crd-heavy": () =>
    againstConftest(
      "CRD-heavy",
      options["crd-heavy"] ? plainManifestsIn(options["crd-heavy"]) : withDefinitions(applications(250), 45),
      { whole: 5, change: 10, memory: 0.5 },
    ),
  "many-files": () =>
    againstConftest(
      "many small files",
      options["many-files"] ? plainManifestsIn(options["many-files"]) : applications(1500),
      { whole: 2.5, change: 5 },
    ),
  overlays: () => oneOverlay(overlaysTree()),
  cache: () => warmCache(overlaysTree()),
  history: () =>
    options.history
      ? everydayCommits(options.history)
      : console.error("Left out: the rows that need --history FOLDER."),
  small: oneSmallFile,
  "scale-objects": () => tenTimes("objects (22,000)", (scale) => applications(1000 * scale)),
  "scale-autoscalers": () => tenTimes("autoscalers (5,000)", (scale) => applications(500 * scale, 1)),
  "scale-units": () => tenTimes("units (300)", (scale) => overlays(10 * scale)),
  snapshot: withSnapshot,
};

console.log(
  `${cpus().length} cores (${cpus()[0]?.model ?? ""}), load ${loadavg()[0]?.toFixed(1) ?? ""}, Node ${process.version}\n`,
);
console.log("| Work | ssa-lint | Peer | Result | Target |\n|---|---|---|---|---|");
for (const [name, run] of Object.entries(ROWS)) if (new RegExp(options.only).test(name)) run();
