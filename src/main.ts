import { VERSION_LINE } from "./platform/version.ts";

const words = process.argv.slice(2);

// Answered before anything else is loaded.
if (words.length === 1 && (words[0] === "--version" || words[0] === "-v")) {
  console.log(VERSION_LINE);
} else if (words[0] === "--sandbox-supervisor") {
  // The executable runs itself inside the sandbox, to start commands there.
  await import("./workspace/sandbox/supervisor.ts");
} else {
  const { run } = await import("./cli/run.ts");
  process.exit(await run(words));
}
