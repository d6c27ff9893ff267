import { afterAll, mock, setDefaultTimeout } from "bun:test";
import os from "node:os";
import "./executable.ts";
import { Scratch } from "./scratch.ts";

// Bun resets the default time-out for each test file, so it is set as each one loads.
Bun.plugin({
  name: "default time-out",
  setup: (build) =>
    void build.onLoad({ filter: /\.test\.ts$/ }, async ({ path }) => {
      setDefaultTimeout(60_000);
      return { contents: await Bun.file(path).text(), loader: "ts" };
    }),
});

// Bun takes the home folder, and the default environment of a child, from how the process was started.
const homedir = (): string => process.env.HOME as string;
mock.module("node:os", () => ({ ...os, homedir, default: { ...os, homedir } }));

for (const name of ["spawn", "spawnSync"] as const) {
  const original = Bun[name] as (options: object) => unknown;
  const spawn = (first: string[] | object, second?: object): unknown => {
    const options: { env?: object; [key: string]: unknown } = Array.isArray(first)
      ? { ...second, cmd: first }
      : { ...first };
    return original({ ...options, env: options.env ?? process.env });
  };
  Object.assign(Bun, { [name]: spawn });
}

// No test may see the developer's settings or API keys.
const scratch = new Scratch();
scratch.enter();
afterAll(() => scratch[Symbol.asyncDispose]());
