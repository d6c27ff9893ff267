// Preloaded into Chanto: each scheduled wait passes at once.
import { systemClock } from "../../src/platform/schedule.ts";

let skipped = 0;

systemClock.now = () => Date.now() + skipped;
systemClock.after = (ms, run) => {
  const timer = setTimeout(() => {
    skipped += ms;
    run();
  });
  return () => clearTimeout(timer);
};
