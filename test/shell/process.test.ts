import { expect, test } from "bun:test";
import { runProcess } from "../../src/platform/process.ts";
import { dies } from "./support.ts";

test("gives both streams and the exit code", async () => {
  const result = await runProcess(["sh", "-c", "cat; echo e >&2; exit 3"], { stdin: "é" });
  expect(result).toEqual({ stdout: "é", stderr: "e\n", exitCode: 3, killed: undefined });
});

test("a time-out kills the whole group, even one that ignores the request", async () => {
  const result = await runProcess(["sh", "-c", 'trap "" TERM; sleep 999 & echo $!; wait'], { timeoutMs: 500 });
  expect(result).toMatchObject({ killed: "timeout", exitCode: 137 });
  expect(result.stdout).toMatch(/^\d+\n$/);
  await dies(result.stdout);
});

test("an abort and endless output end the program", async () => {
  expect((await runProcess(["sleep", "999"], { signal: AbortSignal.timeout(10) })).killed).toBe("abort");
  expect((await runProcess(["yes"], { maxBytes: 1000 })).killed).toBe("overflow");
});

test("loses no output when a descendant keeps the pipe open", async () => {
  const { stdout } = await runProcess(["sh", "-c", "sleep 2 & head -c 3000000 /dev/zero"], { realPipe: true });
  expect(stdout.length).toBe(3_000_000);
});

test("a missing program is an error", async () => {
  await expect(runProcess(["/no/such/program"])).rejects.toThrow("/no/such/program");
});
