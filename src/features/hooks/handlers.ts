import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import type { Turn } from "../../agent/turn.ts";
import { environment } from "../../config/environment.ts";
import { mapValues, valueAt } from "../../config/merge.ts";
import type { Output } from "../../extensions/hooks/answer.ts";
import type { Hook } from "../../extensions/hooks/definition.ts";
import { HOOK_EVENTS } from "../../extensions/hooks/events.ts";
import { runCommand, runHttp, type Setting } from "../../extensions/hooks/programs.ts";
import { pluginVariables } from "../../extensions/plugins/plugin.ts";
import { workingFolder } from "../../platform/working-folder.ts";
import { isObject, type JsonObject } from "../../protocol/json.ts";
import { surroundings } from "../../tools/shell/surroundings.ts";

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
    case "mcp_tool": {
      const { callForHook } = await import("../mcp/hook-tool.ts");
      const call = { ...handler, input: filled(handler.input ?? {}, input) as JsonObject };
      return { stdout: await callForHook(caller.agent, call, caller.signal), stderr: "" };
    }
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
        const path = join(workingFolder("shell"), `hook-${crypto.randomUUID()}.sh`);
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
