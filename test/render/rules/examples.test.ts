import { testExamplesOf } from "../../support/run-examples.js";

testExamplesOf("render");
