// Preloaded into Chanto: each scheduled wait passes at once, and SIGUSR2 has it write its live heap to a file.
import { heapSize } from "bun:jsc";
import { systemClock } from "../../src/platform/clock.ts";

let skipped = 0;

systemClock.now = () => Date.now() + skipped;
systemClock.after = (ms, run) => {
  const timer = setTimeout(() => {
    skipped += ms;
    run();
  });
  return () => clearTimeout(timer);
};

process.on("SIGUSR2", () => {
  Bun.gc(true);
  void Bun.write(`${process.env.HOME}/heap`, (heapSize() / 2 ** 20).toFixed(1));
});
