import { availableParallelism } from "node:os";
import { fileURLToPath, URL } from "node:url";

const rootDir = fileURLToPath(new URL("../../..", import.meta.url));

/** Jest's configuration for one run of these projects. Each is a folder of test/. */
export function configFor(...names) {
  return {
    rootDir,
    projects: names.map(project),
    // Jest would use one worker on two cores, and the tests mostly wait for other programs.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    testTimeout: 120_000,
  };
}

function project(name) {
  return {
    displayName: name,
    rootDir,
    roots: [`<rootDir>/test/${name}`],
    globalSetup: `<rootDir>/test/${name}/setup.js`,
    testEnvironment: "<rootDir>/test/support/jest/environment.js",
    extensionsToTreatAsEsm: [".ts"],
    moduleNameMapper: { "^(\\.{1,2}/.*)\\.js$": "$1" },
    transform: {
      "^.+\\.ts$": ["@swc/jest", { jsc: { target: "es2023", experimental: { keepImportAttributes: true } } }],
    },
  };
}
