import { testCasesOf } from "../support/run-cases.js";

testCasesOf("render");
