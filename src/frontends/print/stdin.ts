import { fstatSync } from "node:fs";
import { decodeAny } from "../../platform/encoding.ts";
import { MAX_PROMPT_BYTES } from "../../platform/input.ts";
import { Failure } from "../../protocol/problem.ts";

const SILENCE_MS = 3000;

/**
 * What was piped in. Given `onSilence`, a pipe that says nothing for a short while is skipped: many programs leave
 * their child's stdin open without meaning to write to it.
 */
export async function readPipedInput(onSilence?: (warning: string) => void): Promise<string> {
  // A terminal, or /dev/null.
  if (fstatSync(0).isCharacterDevice()) return "";
  const reader = Bun.stdin.stream().getReader();
  const skip = (): void => {
    onSilence?.(
      `Nothing came from stdin in ${SILENCE_MS / 1000} s, so it was skipped. Add < /dev/null to start at once.`,
    );
    void reader.cancel();
  };
  const silence = onSilence && setTimeout(skip, SILENCE_MS);
  const chunks: Uint8Array[] = [];
  let size = 0;
  for (;;) {
    const { value } = await reader.read();
    clearTimeout(silence);
    if (!value) return decodeAny(Buffer.concat(chunks));
    size += value.length;
    if (size > MAX_PROMPT_BYTES)
      throw new Failure(`The piped input is over ${MAX_PROMPT_BYTES / 1e6} MB, more than any model can read.`, {
        fix: "Save it to a file, and name the file in the prompt.",
      });
    chunks.push(value);
  }
}
