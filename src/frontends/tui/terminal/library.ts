import { resolveRenderLib, setRenderLibPath } from "@opentui/core";
import { lackOfJit } from "../../../platform/libc.ts";
import { Failure, toProblem } from "../../../protocol/problem.ts";

/** Bun loads OpenTUI's embedded library from the temp folder. Where that is `noexec`, it is loaded from memory. */
export async function loadRenderLibrary(): Promise<void> {
  try {
    resolveRenderLib();
  } catch (first) {
    const lack = lackOfJit(first);
    if (lack) throw lack;
    try {
      const library = (Bun.embeddedFiles as File[]).find(({ name }) => /opentui.*\.so$/.test(name));
      if (library)
        setRenderLibPath((await import("../../../platform/linux.ts")).runnableCopy(`/$bunfs/root/${library.name}`));
      resolveRenderLib();
    } catch (error) {
      throw new Failure(`The terminal interface could not start: ${toProblem(error).message}`, {
        fix: "Set BUN_TMPDIR to a folder where programs may run, or use --plain.",
      });
    }
  }
}
