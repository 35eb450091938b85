// Decides when to show what a long run is doing. A short run shows nothing.

const QUIET_MS = 1500;

export interface StatusDisplay {
  readonly status: (text: string) => void;
  /** Stops showing it. */
  readonly end: () => void;
}

/** Shows the latest status at most once in each interval. A timer repeats it while the run waits for another program. */
export function throttledStatus(intervalMs: number, show: (line: string) => void): StatusDisplay {
  const start = performance.now();
  let [latest, nextAt] = ["", start + QUIET_MS];
  function status(text: string): void {
    latest = text;
    const now = performance.now();
    if (now < nextAt) return;
    nextAt = now + intervalMs;
    show(`${text} (${Math.floor((now - start) / 1000)} s)`);
  }
  const timer = setInterval(() => status(latest), 250).unref();
  return {
    status,
    end() {
      clearInterval(timer);
      nextAt = Infinity;
    },
  };
}
