import { testCasesOf } from "../support/run-cases.js";

testCasesOf("unit");
