import { stdoutClosed } from "../platform/stdio.ts";
import type { FrontendName } from "../protocol/launch.ts";

const EXIT_CODES = { SIGINT: 1, SIGHUP: 129, SIGPIPE: 141, SIGTERM: 143 } as const;
type Signal = keyof typeof EXIT_CODES;

/** How long a frontend has to put the terminal back once its session has closed. */
const FRONTEND_GRACE_MS = 1000;

/** Runs a frontend. A signal closes its sessions, which saves them, and sets the exit code; a second exits at once. */
export async function untilSignal(
  work: () => Promise<number>,
  close: () => Promise<void>,
  frontend: FrontendName,
): Promise<number> {
  let received: Signal | undefined;
  const gaveUp = Promise.withResolvers<number>();
  const stop = (signal: Signal): void => {
    received = signal;
    close().then(() => setTimeout(gaveUp.resolve, FRONTEND_GRACE_MS, EXIT_CODES[signal]), gaveUp.reject);
  };

  // The line-based frontends read SIGINT as "stop this turn".
  const signals: Signal[] =
    frontend === "print" || frontend === "plain" ? ["SIGTERM", "SIGHUP"] : ["SIGTERM", "SIGHUP", "SIGINT"];
  for (const signal of signals)
    process.on(signal, () => {
      if (!received) stop(signal);
      // A closing terminal fails writes, and the kernel and the shell may each send SIGHUP: that is all one event.
      else if (signal === "SIGHUP" && (received === "SIGHUP" || received === "SIGPIPE")) received = signal;
      else process.exit(EXIT_CODES[signal]);
    });
  stdoutClosed.addEventListener("abort", () => received ?? queueMicrotask(() => stop("SIGPIPE")));

  const code = await Promise.race([work(), gaveUp.promise]);
  return received ? EXIT_CODES[received] : code;
}
