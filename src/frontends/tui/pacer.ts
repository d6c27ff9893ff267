/** How long a burst of the session's events is gathered into one frame. */
const GATHER_MS = 40;
/** Text that comes faster than anyone reads gains nothing from being smooth. */
const RUSH = { eventsPerSecond: 120, gatherMs: 100 };

/** Decides when frames are drawn. With nothing asked of it, it holds no timer. */
export class Pacer {
  private lastAt = Number.NEGATIVE_INFINITY;
  private timer?: Timer;
  private dueAt = Number.POSITIVE_INFINITY;
  private queued = false;
  private gathered = 0;
  private gatherMs = GATHER_MS;

  constructor(private readonly draw: () => void) {}

  /** For the user's own input: as soon as all that came in one read is handled. */
  now(): void {
    if (this.queued) return;
    this.queued = true;
    queueMicrotask(() => this.fire());
  }

  /** The first event shows at once, and those that follow it share a frame. */
  soon(): void {
    this.gathered++;
    this.after(this.lastAt + this.gatherMs - performance.now());
  }

  /** No later than this. Any frame cancels it. */
  after(ms: number): void {
    const dueAt = performance.now() + ms;
    // Timers count whole milliseconds.
    if (dueAt > this.dueAt - 1 || (ms <= 0 && this.dueAt <= performance.now())) return;
    clearTimeout(this.timer);
    this.dueAt = dueAt;
    this.timer = setTimeout(() => this.fire(), Math.max(0, ms));
  }

  private fire(): void {
    clearTimeout(this.timer);
    this.dueAt = Number.POSITIVE_INFINITY;
    this.queued = false;
    const now = performance.now();
    const rate = (1000 * this.gathered) / Math.max(GATHER_MS, now - this.lastAt);
    this.gatherMs = rate >= RUSH.eventsPerSecond ? RUSH.gatherMs : GATHER_MS;
    [this.lastAt, this.gathered] = [now, 0];
    this.draw();
  }
}
