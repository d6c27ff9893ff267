/** Shorter than a test's own time-out, so that a failure says what was awaited. */
export const PATIENCE_MS = 20_000;

/** Resolves to the first truthy value of `probe`. `describe` says what never came. */
export async function eventually<Value>(
  probe: () => Value | Promise<Value>,
  describe: () => string = () => `${probe}`,
  patienceMs = PATIENCE_MS,
): Promise<NonNullable<Value>> {
  const deadline = performance.now() + patienceMs;
  for (;;) {
    const value = await probe();
    if (value) return value;
    if (performance.now() > deadline) throw new Error(`Gave up waiting for ${describe()}`);
    await Bun.sleep(5);
  }
}
