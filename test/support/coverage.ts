/** The status of each file in a report's coverage. */
export function statusesOf({ coverage }) {
  return Object.fromEntries(coverage.map(({ file, status }) => [file, status]));
}
