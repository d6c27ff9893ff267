/** Lets a limited number of tasks run at once. The limit is read each time, since settings change. */
export class Slots {
  private taken = 0;
  private readonly waiting = new Set<() => void>();

  constructor(private readonly limit: () => number) {}

  /** Waits its turn. Rejects if `signal` aborts first. */
  async take(signal: AbortSignal): Promise<Disposable> {
    while (this.taken >= this.limit() && !signal.aborted) {
      const { promise, resolve } = Promise.withResolvers<void>();
      const wake = (): void => resolve();
      this.waiting.add(wake);
      signal.addEventListener("abort", wake);
      await promise;
      this.waiting.delete(wake);
      signal.removeEventListener("abort", wake);
    }
    signal.throwIfAborted();
    this.taken++;
    return {
      [Symbol.dispose]: () => {
        this.taken--;
        for (const wake of this.waiting) wake();
      },
    };
  }
}
