// A CronJob's schedule, as the API server's parser (github.com/robfig/cron) reads it.

interface Column {
  readonly min: number;
  readonly max: number;
  readonly names?: readonly string[];
}

const COLUMNS: readonly Column[] = [
  { min: 0, max: 59 },
  { min: 0, max: 23 },
  { min: 1, max: 31 },
  { min: 1, max: 12, names: "jan feb mar apr may jun jul aug sep oct nov dec".split(" ") },
  { min: 0, max: 6, names: "sun mon tue wed thu fri sat".split(" ") },
];

export function isCronSchedule(text: string): boolean {
  // The server refuses a time zone here only in a new CronJob, and one that already has it may keep it.
  const schedule = text.replace(/^(?:CRON_)?TZ=\S+ +/, "");
  if (schedule.startsWith("@")) return /^@(?:(?:year|annual|month|week|dai|hour)ly$|midnight$|every )/.test(schedule);
  const fields = schedule.trim().split(/\s+/);
  return (
    fields.length === COLUMNS.length &&
    COLUMNS.every((column, index) => fields[index]?.split(",").every((range) => !range || isRange(range, column)))
  );
}

const RANGE = /^(?:[*?](?:-[^/]*)?|(\+?\w+)(?:-(\+?\w+))?)(?:\/(\+?\d+))?$/;

function isRange(text: string, { min, max, names = [] }: Column): boolean {
  const [whole, first, last, step] = RANGE.exec(text) ?? [];
  if (whole === undefined || Number(step) === 0) return false;
  if (first === undefined) return true;
  const numberOf = (word: string): number => {
    const position = names.indexOf(word.toLowerCase());
    return position >= 0 ? min + position : /^\+?\d+$/.test(word) ? Number(word) : NaN;
  };
  const [start, end] = [numberOf(first), numberOf(last ?? first)];
  return min <= start && start <= end && end <= max;
}
