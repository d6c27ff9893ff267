import { readBody } from "../../platform/input.ts";
import { type Environment, runProcess } from "../../platform/process.ts";
import { inShell } from "../../platform/programs.ts";
import type { JsonObject } from "../../protocol/json.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Output } from "./answer.ts";
import type { HandlerOf } from "./definition.ts";

const MAX_OUTPUT_BYTES = 4 * 1024 * 1024;
const TOO_MUCH = "its output is over 4 MB";
const KILL_GRACE_MS = 200;

export interface Setting {
  cwd: string;
  env: Environment;
  signal: AbortSignal;
}

/** The event reaches a command on its standard input only, so nothing in it is ever read as shell syntax. */
export async function runCommand(
  { command, args }: HandlerOf<"command">,
  input: JsonObject,
  { cwd, env, signal }: Setting,
): Promise<Output> {
  const placed = (word: string): string =>
    word.replace(/\$\{((?:CLAUDE|CHANTO)_(?:PROJECT|PLUGIN)_\w+)\}/g, (whole, name: string) => env[name] ?? whole);
  // bash reads .bashrc when its input is a socket, unless it is told not to.
  const shell = Bun.which("bash", { PATH: env.PATH }) ? ["bash", "--norc"] : ["/bin/sh"];
  const program = args ? { argv: [command, ...args].map(placed), env } : inShell(command, env, shell);
  const { stdout, stderr, exitCode, killed } = await runProcess(program.argv, {
    cwd,
    env: program.env,
    signal,
    stdin: `${JSON.stringify(input)}\n`,
    maxBytes: MAX_OUTPUT_BYTES,
    graceMs: KILL_GRACE_MS,
  });
  if (killed === "abort") signal.throwIfAborted();
  if (killed) throw new Failure(TOO_MUCH);
  return { stdout, stderr, exitCode };
}

export async function runHttp(
  { url, headers = {}, allowedEnvVars = [] }: HandlerOf<"http">,
  input: JsonObject,
  { env, signal }: Setting,
): Promise<Output> {
  const sent = new Headers({ "content-type": "application/json" });
  for (const [name, value] of Object.entries(headers))
    sent.set(
      name,
      value.replace(/\$(?:\{(\w+)\}|(\w+))/g, (_, braced?: string, bare?: string) => {
        const variable = braced ?? bare ?? "";
        return allowedEnvVars.includes(variable) ? (env[variable] ?? "").replace(/[\r\n\0]/g, "") : "";
      }),
    );
  // A redirect would take the event and the headers to a host that nobody named.
  const request = { method: "POST", headers: sent, body: JSON.stringify(input), redirect: "manual", signal } as const;
  const response = await fetch(url, { ...request, timeout: false } as RequestInit);
  if (!response.ok) {
    await response.body?.cancel();
    throw new Failure(`HTTP status ${response.status}`);
  }
  const { bytes, truncated } = await readBody(response, MAX_OUTPUT_BYTES);
  if (truncated) throw new Failure(TOO_MUCH);
  return { stdout: bytes.toString(), stderr: "" };
}
