import { isObject } from "../../src/protocol/json.ts";
import type { Body } from "../../test/support/script.ts";
import type { Trace } from "./run.ts";
import type { Scenario } from "./scenario.ts";

/** Facts that should be the same for both programs, by name: "exit", "result/success.num_turns", "file a.txt". */
export type Observation = Map<string, unknown[]>;

/** Fields whose value is compared. Of any other, only the type is: it holds an id, a time or a program's own words. */
const BY_VALUE = new Set([
  ...["type", "subtype", "is_error", "num_turns", "terminal_reason", "stop_reason", "api_error_status", "role"],
  ...["permissionMode", "cwd", "model", "output_style", "parent_tool_use_id", "isReplay", "structured_output"],
  ...[
    "name",
    "input",
    "text",
    "tool_use_id",
    "tool_name",
    "tool_input",
    "status",
    "hook_name",
    "hook_event",
    "outcome",
    "exit_code",
  ],
  ...["hook_event_name", "permission_mode", "prompt", "source", "reason", "stop_hook_active", "last_assistant_message"],
  ...["trigger", "index", "canRewind", "filesChanged", "insertions", "deletions", "reply", "behavior", "toolName"],
]);

/** Fields whose own fields are compared too. */
const NESTED = new Set([
  "message",
  "content",
  "event",
  "delta",
  "permission_denials",
  "mcp_servers",
  "tool_response",
  "tool_use_result",
  "compact_metadata",
  "permission_suggestions",
]);

export function observe({ runs, requests, hookInputs, files }: Trace, { watch = [] }: Scenario): Observation {
  const facts: Observation = new Map();
  const add = (name: string, value: unknown): number => facts.getOrInsert(name, []).push(value);

  function addFields(path: string, fields: Body): void {
    for (const [key, value] of Object.entries(fields)) {
      const inner = [value].flat();
      if (NESTED.has(key) && inner.every(isObject)) for (const one of inner) addFields(`${path}.${key}`, one);
      else if (BY_VALUE.has(key) || (key === "result" && fields.stop_reason && !fields.is_error))
        add(`${path}.${key}`, value);
      else
        facts.set(`${path}.${key}`, [`<${Array.isArray(value) ? "array" : value === null ? "null" : typeof value}>`]);
    }
  }

  for (const { code, stdout } of runs) {
    add("exit", code);
    const events = eventsIn(stdout);
    // An error's words are each program's own.
    if (!events) add("stdout", code === 0 ? stdout : stdout && "<text>");
    for (const event of events ?? []) {
      const kind = [event.type ?? "json", event.subtype ?? event.event?.type].filter(Boolean).join("/");
      add("events", kind);
      addFields(kind, event);
    }
  }
  for (const input of hookInputs) {
    const kind = input.hook_event_name ?? "callback";
    add("hooks", kind);
    addFields(`hook/${kind}`, input);
  }
  add("requests", requests.length);
  for (const wanted of watch)
    add(
      `model sees ${JSON.stringify(wanted)}`,
      requests.at(-1)?.includes(wanted.startsWith('"') ? wanted : JSON.stringify(wanted).slice(1, -1)),
    );
  for (const [name, content] of Object.entries(files)) add(`file ${name}`, content);
  return facts;
}

function eventsIn(stdout: string): Body[] | undefined {
  return /^\[?\{/.test(stdout) ? Bun.JSONL.parse(stdout).flat() : undefined;
}
