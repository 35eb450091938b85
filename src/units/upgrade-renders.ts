import type { Mapping } from "../manifest/value.js";

/** What a chart prints for one object when it is installed and then upgraded with the same values. */
export interface UpgradeRenders {
  readonly installed: Mapping;
  /** After an upgrade to the same version. Absent if that prints no object of this name. */
  readonly upgraded?: Mapping;
  /** After an upgrade with `version` and `appVersion` raised. Absent if it has another name then, or cannot differ. */
  readonly raised?: Mapping;
}
