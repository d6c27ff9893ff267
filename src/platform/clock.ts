export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;
/** The longest that an alarm stays silent after the machine wakes. */
const GLANCE_MS = 30_000;

export interface Clock {
  /** The wall clock, which goes on while the machine sleeps. */
  now(): number;
  /** A timer, which may stand still while the machine sleeps. Returns what cancels it. */
  after(ms: number, run: () => void): () => void;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  after(ms, run) {
    const timer = setTimeout(run, ms);
    return () => clearTimeout(timer);
  },
};

/** Calls `ring` once the wall clock has reached `time`, even if the machine slept meanwhile. Returns what cancels it. */
export function alarm(time: number, ring: () => void, clock: Clock = systemClock): () => void {
  const wait = (): (() => void) =>
    clock.after(Math.min(Math.max(time - clock.now(), 0), GLANCE_MS), () => {
      if (clock.now() >= time) ring();
      else cancel = wait();
    });
  let cancel = wait();
  return () => cancel();
}
