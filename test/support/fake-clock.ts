import { type Clock, systemClock } from "../../src/platform/clock.ts";

/** Stands in for the system's clock until it is disposed. */
export class FakeClock implements Clock {
  private time: number;
  private awakeMs = 0;
  private readonly timers = new Set<{ due: number; run: () => void }>();
  private readonly real = { ...systemClock };

  constructor(start: string) {
    this.time = new Date(start).getTime();
    Object.assign(systemClock, { now: this.now, after: this.after });
  }

  readonly now = (): number => this.time;

  readonly after = (ms: number, run: () => void): (() => void) => {
    const timer = { due: this.awakeMs + ms, run };
    this.timers.add(timer);
    return () => void this.timers.delete(timer);
  };

  get pending(): number {
    return this.timers.size;
  }

  advance(ms: number): void {
    const end = this.awakeMs + ms;
    for (;;) {
      const [timer] = [...this.timers].filter(({ due }) => due <= end).sort((a, b) => a.due - b.due);
      this.time += (timer?.due ?? end) - this.awakeMs;
      this.awakeMs = timer?.due ?? end;
      if (!timer) return;
      this.timers.delete(timer);
      timer.run();
    }
  }

  /** The wall clock moves on, and timers stand still. */
  sleep(ms: number): void {
    this.time += ms;
  }

  [Symbol.dispose](): void {
    Object.assign(systemClock, this.real);
  }
}
