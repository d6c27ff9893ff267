import { VERSION } from "./platform/version.ts";

const words = process.argv.slice(2);

// Answered before anything else is loaded.
if (words.length === 1 && (words[0] === "--version" || words[0] === "-v")) {
  console.log(`${VERSION} (Chanto)`);
} else {
  const { run } = await import("./cli/run.ts");
  process.exit(await run(words));
}
