import { configFor } from "./test/support/jest/config.js";

// test/act is left out, because it needs Linux and the right to make a network namespace.
export default configFor("unit", "render", "cluster");
