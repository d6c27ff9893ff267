import { join } from "node:path";
import { buildIfStale, EXECUTABLE } from "../../scripts/build.ts";

const FROM_SOURCE = Boolean(process.env.CHANTO_TEST_SOURCE);
const MAIN = join(import.meta.dir, "../../src/main.ts");

let built = false;

/** The command that starts Chanto: the executable, built on first use if it is stale, or else the source. */
export function chantoCommand(): string[] {
  // Like the executable, the source must not load the .env or bunfig.toml of the folder that it starts in.
  if (FROM_SOURCE) return [process.execPath, "--no-env-file", "--config=/dev/null", MAIN];
  if (!built) buildIfStale();
  built = true;
  return [EXECUTABLE];
}
