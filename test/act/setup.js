import { setupWith } from "../support/jest/global-setup.js";

export default setupWith(["act"]);
