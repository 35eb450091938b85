// The entry in DEPLOYERS for helmfile. Helm applies its releases, so this only finds them.
import type { Deployer } from "../deployer.js";
import { discoverHelmfiles } from "./discover.js";

export const HELMFILE: Deployer = {
  name: "helmfile",
  discoverIn: discoverHelmfiles,
};
