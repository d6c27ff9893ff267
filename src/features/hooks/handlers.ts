import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import { findTool } from "../../agent/call.ts";
import { Turn } from "../../agent/turn.ts";
import { environment } from "../../config/environment.ts";
import { mapValues, valueAt } from "../../config/merge.ts";
import type { Output } from "../../extensions/hooks/answer.ts";
import type { HandlerOf, Hook } from "../../extensions/hooks/definition.ts";
import { HOOK_EVENTS } from "../../extensions/hooks/events.ts";
import { runCommand, runHttp, type Setting } from "../../extensions/hooks/programs.ts";
import { pluginVariables } from "../../extensions/plugins/plugin.ts";
import { chantoHome } from "../../platform/paths.ts";
import { textOf, toBlocks } from "../../protocol/content.ts";
import { isObject, type JsonObject } from "../../protocol/json.ts";
import { Failure } from "../../protocol/problem.ts";
import { surroundings } from "../../tools/shell/surroundings.ts";

const MAX_TOOL_BYTES = 60_000;

export interface Caller {
  agent: Agent;
  signal: AbortSignal;
  turn?: Turn;
}

/** Rejects if the hook cannot run, or when `signal` aborts. */
export async function runHandler(hook: Hook, input: JsonObject, caller: Caller): Promise<Output> {
  const { handler } = hook;
  switch (handler.type) {
    case "command":
      return runCommand(handler, input, settingFor(hook, caller));
    case "http":
      return runHttp(handler, input, settingFor(hook, caller));
    case "mcp_tool":
      return runMcpTool(handler, input, caller);
    case "callback": {
      const callId = typeof input.tool_use_id === "string" ? input.tool_use_id : undefined;
      const reply = await caller.agent.runtime.callClient("hook", { id: handler.id, input, callId }, caller.signal);
      return { stdout: JSON.stringify(reply), stderr: "" };
    }
    default:
      return (await import("./model-hook.ts")).askModel(handler, input, caller);
  }
}

/** Hooks start in the session's folder wherever the model has gone, so that a relative script is always the same one. */
function settingFor({ event, key, source: { plugin } }: Hook, { agent, signal }: Caller): Setting {
  const { config } = agent.runtime;
  if (plugin) mkdirSync(plugin.data, { recursive: true, mode: 0o700 });
  const env = {
    ...environment(config),
    ...(plugin && pluginVariables(plugin)),
    CLAUDECODE: "1",
    CLAUDE_PROJECT_DIR: config.root,
    CHANTO_PROJECT_DIR: config.root,
    CLAUDE_ENV_FILE: HOOK_EVENTS[event]?.setsEnvironment ? agent.use(environmentFiles).of(key) : undefined,
  };
  return { cwd: config.cwd, env, signal };
}

/** A file for each hook, as they run side by side and may overwrite. They end with the conversation. */
function environmentFiles({ runtime }: Agent): AsyncDisposable & { of(key: string): string } {
  const sourced = runtime.use(surroundings).environmentFiles;
  const files = new Map<string, string>();
  return {
    of: (key) =>
      files.getOrInsertComputed(key, () => {
        const path = join(chantoHome(), "shell", `hook-${crypto.randomUUID()}.sh`);
        mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
        writeFileSync(path, "", { mode: 0o600 });
        sourced.add(path);
        return path;
      }),
    async [Symbol.asyncDispose]() {
      for (const path of files.values()) {
        sourced.delete(path);
        rmSync(path, { force: true });
      }
    },
  };
}

/** The user wrote this call, so it needs no approval and fires no hooks of its own. */
async function runMcpTool(handler: HandlerOf<"mcp_tool">, input: JsonObject, caller: Caller): Promise<Output> {
  const { agent, signal, turn = new Turn(agent) } = caller;
  const tool = findTool(agent, `mcp__${handler.server}__${handler.tool}`.replace(/[^\w-]/g, "_"));
  if (!tool) throw new Failure(`the MCP server ${handler.server} is not connected, or has no tool ${handler.tool}`);
  const { content, isError } = await tool.run(filled(handler.input ?? {}, input) as JsonObject, {
    agent,
    turn,
    signal,
    callId: crypto.randomUUID(),
    maxBytes: MAX_TOOL_BYTES,
    progress() {},
    async authorize() {},
  });
  const text = textOf(toBlocks(content));
  if (isError) throw new Failure(text);
  return { stdout: text, stderr: "" };
}

/** Replaces each `${tool_input.file_path}` and the like with that part of the event. */
function filled(value: unknown, input: JsonObject): unknown {
  if (Array.isArray(value)) return value.map((item) => filled(item, input));
  if (isObject(value)) return mapValues(value, (item) => filled(item, input));
  if (typeof value !== "string") return value;
  return value.replace(/\$\{([\w.]+)\}/g, (_, path: string) => {
    const found = valueAt(input, path.split(".")) ?? "";
    return typeof found === "string" ? found : JSON.stringify(found);
  });
}
