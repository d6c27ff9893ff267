import { test } from "bun:test";

/** `test`, skipped by name where one of these programs is missing. In CI nothing is skipped: the test fails. */
export function needs(...programs: string[]): (name: string, body: () => unknown, timeoutMs?: number) => void {
  const missing = programs.filter((program) => !Bun.which(program)).join(", ");
  return (name, body, timeoutMs) => {
    if (!missing) test(name, async () => void (await body()), timeoutMs);
    else if (!process.env.CI) test.skip(`${name} (needs ${missing})`, () => {});
    else test(name, () => Promise.reject(new Error(`Install ${missing} in .ci/run.`)));
  };
}
