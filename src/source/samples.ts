const SAMPLES =
  /(?:^|\/)(?:(?:[\w-]+[-_])?(?:samples?|examples?)|demos?|tutorials?|quickstarts?|docs?|testdata|tests?)\//i;

/** Whether the file lies in a folder of examples or test data. */
export function isSample(path: string): boolean {
  return SAMPLES.test(path);
}
