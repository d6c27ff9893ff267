import { VERSION_LINE } from "./platform/version.ts";

const words = process.argv.slice(2);

// Answered before anything else is loaded.
if (words.length === 1 && (words[0] === "--version" || words[0] === "-v")) {
  console.log(VERSION_LINE);
} else {
  const { run } = await import("./cli/run.ts");
  process.exit(await run(words));
}
