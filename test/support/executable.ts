import { join } from "node:path";
import { buildIfStale, isFresh, QUICK, RELEASE } from "../../scripts/build.ts";

const FROM_SOURCE = Boolean(process.env.CHANTO_TEST_SOURCE);
const MAIN = join(import.meta.dir, "../../src/main.ts");

/** Like the executable, it does not load the .env or bunfig.toml of the folder that it starts in. */
export const SOURCE_COMMAND: string[] = [process.execPath, "--no-env-file", "--config=/dev/null", MAIN];

let executable: string | undefined;

/** The command that starts Chanto: the release build where that is up to date, as in CI, or else a quick one. */
export function chantoCommand(): string[] {
  if (FROM_SOURCE) return SOURCE_COMMAND;
  if (!executable) {
    const build = isFresh(RELEASE) ? RELEASE : QUICK;
    buildIfStale(build);
    executable = build.path;
  }
  return [executable];
}
