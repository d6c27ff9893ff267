/** How long a burst of the session's events is gathered into one frame. */
const GATHER_MS = 50;

/** Decides when frames are drawn. With nothing asked of it, it holds no timer. */
export class Pacer {
  private lastAt = Number.NEGATIVE_INFINITY;
  private timer?: Timer;
  private dueAt = Number.POSITIVE_INFINITY;
  private queued = false;

  constructor(private readonly draw: () => void) {}

  /** For the user's own input: as soon as all that came in one read is handled. */
  now(): void {
    if (this.queued) return;
    this.queued = true;
    queueMicrotask(() => this.fire());
  }

  /** The first event shows at once, and those that follow it share a frame. */
  soon(): void {
    this.after(this.lastAt + GATHER_MS - performance.now());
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
    this.lastAt = performance.now();
    this.draw();
  }
}
