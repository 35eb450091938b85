import type { Tree } from "../run/context.js";
import { CHART } from "../units/apply-settings.js";
import { DEPLOYERS } from "./deployers.js";

/** Signs such as annotations decide only where no declaration does, and the user names no applier. */
export function withInferredDeployers(tree: Tree): Tree {
  const readers = DEPLOYERS.flatMap(({ settingsFromSignsIn }) =>
    settingsFromSignsIn ? tree.once(settingsFromSignsIn) : [],
  );
  return {
    ...tree,
    applySettingsAt(path, detected) {
      const settings = tree.applySettingsAt(path, detected);
      if (settings.isNamed || (detected && detected !== CHART)) return settings;
      const inferred = readers.map((read) => read(path)).find(Boolean);
      return inferred ? tree.applySettingsAt(path, inferred) : settings;
    },
  };
}
