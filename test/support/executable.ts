import { join } from "node:path";
import { buildIfStale, EXECUTABLE } from "../../scripts/build.ts";

const FROM_SOURCE = Boolean(process.env.CHANTO_TEST_SOURCE);
const MAIN = join(import.meta.dir, "../../src/main.ts");

/** Like the executable, it does not load the .env or bunfig.toml of the folder that it starts in. */
export const SOURCE_COMMAND: string[] = [process.execPath, "--no-env-file", "--config=/dev/null", MAIN];

let built = false;

/** The command that starts Chanto: the executable, built on first use if it is stale, or else the source. */
export function chantoCommand(): string[] {
  if (FROM_SOURCE) return SOURCE_COMMAND;
  if (!built) buildIfStale();
  built = true;
  return [EXECUTABLE];
}
