import { MACOS, WINDOWS } from "./platform/system.ts";
import { VERSION_LINE } from "./platform/version.ts";

const words = process.argv.slice(2);

// Bun reports its crashes by default on macOS, and on Linux only with this variable.
if (MACOS || (!WINDOWS && process.env.BUN_ENABLE_CRASH_REPORTING))
  (await import("./platform/crash-reports.ts")).keepCrashesHere();

// Answered before anything else is loaded.
if (words.length === 1 && (words[0] === "--version" || words[0] === "-v")) {
  console.log(VERSION_LINE);
} else if (words[0] === "--sandbox-supervisor") {
  // The executable runs itself inside the sandbox, to start commands there.
  await import("./workspace/sandbox/supervisor.ts");
} else if (words[0] === "--sandbox-sweep") {
  // And outside it, to clear up after a session that was killed.
  await (await import("./workspace/sandbox/sweep.ts")).sweep(words[1] ?? "");
} else if (words[0] === "--run-worker") {
  // And once more for each background run.
  const [{ work }, { LocalHost }] = await Promise.all([import("./features/runs/worker.ts"), import("./app/host.ts")]);
  process.exit(await work(new LocalHost(), words[1] ?? ""));
} else {
  // Stands in while no frontend listens, as during start-up.
  process.on("SIGINT", () => process.listenerCount("SIGINT") === 1 && process.exit(1));
  if (process.pid === 1) (await import("./platform/linux.ts")).reapOrphans();
  const { run } = await import("./cli/run.ts");
  process.exit(await run(words));
}
