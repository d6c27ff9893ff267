import { mkdir, rename } from "node:fs/promises";
import { join } from "node:path";
import { resolveRenderLib, setRenderLibPath } from "@opentui/core";
import { chantoHome } from "../../../platform/paths.ts";
import { Failure, toProblem } from "../../../protocol/problem.ts";

/** Bun runs OpenTUI's embedded library from the temp folder. Where that is `noexec`, it runs from Chanto's home. */
export async function loadRenderLibrary(): Promise<void> {
  try {
    resolveRenderLib();
  } catch {
    try {
      await unpackIntoHome();
      resolveRenderLib();
    } catch (error) {
      throw new Failure(`The terminal interface could not start: ${toProblem(error).message}`, {
        fix: "Set BUN_TMPDIR to a folder where programs may run, or use --plain.",
      });
    }
  }
}

async function unpackIntoHome(): Promise<void> {
  // The name holds a hash of the content.
  const library = (Bun.embeddedFiles as File[]).find(({ name }) => /opentui.*\.(so|dylib|dll)$/.test(name));
  if (!library) return;
  const folder = join(chantoHome(), "cache");
  const path = join(folder, library.name);
  if (Bun.file(path).size !== library.size) {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await Bun.write(`${path}.${process.pid}`, await library.bytes());
    await rename(`${path}.${process.pid}`, path);
  }
  setRenderLibPath(path);
}
