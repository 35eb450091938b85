// Each test turns one shortcut off, or compares it with the slow way to the same answer.
import { jest } from "@jest/globals";
import fc from "fast-check";

export const SEED = 20_240_131;

export function samplesOf(arbitrary, numRuns) {
  return fc.sample(arbitrary, { seed: SEED, numRuns });
}

/** Only modules that are loaded afterwards call the spies, so a test imports the pipeline last, with `await import`. */
export async function spyOnExports(module, ...names) {
  const path = `../../../src/${module}.js`;
  const real = await import(path);
  const spies = Object.fromEntries(names.map((name) => [name, jest.fn(real[name])]));
  jest.unstable_mockModule(path, () => ({ ...real, ...spies }));
  return spies;
}

/** Makes a change in place throw. Gives the spy on the parser. */
export async function freezeParsedValues() {
  const { parseOnce } = await spyOnExports("manifest/parse-cache", "parseOnce");
  const parse = parseOnce.getMockImplementation();
  return parseOnce.mockImplementation((...args) => frozen(parse(...args)));
}

function frozen(value) {
  if (!Object.isFrozen(value)) Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

export function resultsOf(spy) {
  return spy.mock.results.map(({ value }) => value);
}

/** Runs `action` while each spy has the implementation that it is paired with. */
export async function withReplaced([first, ...rest], action) {
  if (!first) return action();
  const [spy, implementation] = first;
  let result;
  await spy.withImplementation(implementation, async () => {
    result = await withReplaced(rest, action);
  });
  return result;
}

/** All that a user sees of a report. */
export function contentOf({ findings, summary, units }) {
  return {
    summary,
    units: units(),
    findings: findings.map(({ fix, ...finding }) => ({ ...finding, isSafe: fix?.isSafe, cut: fix?.cut })),
  };
}

export const oftenNone = (arbitrary) => fc.option(arbitrary, { freq: 2, nil: undefined });
