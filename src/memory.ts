// Ends a run before Node's heap is full. Node cannot recover from that, and would die without a report.
import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { lazy } from "./collections.js";
import { RunStopped } from "./errors.js";
import { LIMITS } from "./limits.js";

export class OutOfMemory extends RunStopped {}

/** Asking V8 takes microseconds, so it is asked only once for this many bytes. */
const UNMEASURED_BYTES = 2 ** 20;
/** The heap may pass its share by this much before garbage is collected, or a nearly full one would be collected constantly. */
const GARBAGE_SHARE = 0.08;
/** V8's limit includes up to this much for new objects, which lasting ones cannot use. */
const YOUNG_BYTES = 192 * 2 ** 20;

/** The most that lasting objects can take. */
const heapBytes = lazy((): number => {
  const flags = [process.env.NODE_OPTIONS, ...process.execArgv].join(" ");
  const chosen = [...flags.matchAll(/--max[-_]old[-_]space[-_]size=(\d+)/g)].at(-1)?.[1];
  const limit = getHeapStatistics().heap_size_limit;
  return chosen ? Math.min(limit, Number(chosen) * 2 ** 20) : Math.max(limit / 2, limit - YOUNG_BYTES);
});

const collector = lazy((): (() => void) => {
  setFlagsFromString("--expose-gc");
  return runInNewContext("gc") as () => void;
});

const SHARE_OF_RUN = LIMITS.heapPercent / 100;

let share = SHARE_OF_RUN;
let unmeasured = 0;

/** Call it before making something of about this size. It throws if that would take the heap past the run's share. */
export function reserveMemory(bytes: number): void {
  unmeasured += bytes;
  if (unmeasured < UNMEASURED_BYTES) return;
  unmeasured = 0;
  const neededShare = (): number => (getHeapStatistics().used_heap_size + bytes) / heapBytes();
  if (neededShare() < share + GARBAGE_SHARE) return;
  collector()();
  if (neededShare() > share)
    throw new OutOfMemory(
      `the run needs more memory than Node's heap of ${Math.round(heapBytes() / 2 ** 20)} MiB allows.`,
    );
}

/** Call it before parsing or examining a document, whose values take several times the size of its text. */
export function reserveMemoryFor({ text }: { readonly text: string }): void {
  reserveMemory(1000 + 8 * text.length);
}

/** Lets synchronous work use more of the heap, as is needed to report on a run that has used up its share. */
export function withHeapShare<Result>(larger: number, work: () => Result): Result {
  share = larger;
  try {
    return work();
  } finally {
    share = SHARE_OF_RUN;
  }
}
