import type { Mismatch } from "./compare.ts";

export interface Difference {
  /** As in the table in docs/claude-code.md, which gives the reason. */
  name: string;
  /** Where it shows; anywhere if absent. */
  scenarios?: string[];
  explains(mismatch: Mismatch): boolean;
}

type Explains = Difference["explains"];

const words = (text: string): string[] => text.trim().split(/\s+/);
const fieldOf = (fact: string): string => fact.slice(fact.lastIndexOf(".") + 1);

function onlyInClaude(fields: string): Explains {
  return ({ fact, chanto }) => chanto === undefined && words(fields).some((field) => fact.endsWith(`.${field}`));
}

/** Each fact with Chanto's own value. */
function chantoHas(values: Record<string, unknown[] | undefined>): Explains {
  return ({ fact, chanto }) => Object.hasOwn(values, fact) && Bun.deepEquals(values[fact], chanto);
}

const EXTRA_FIELDS = new RegExp(
  `^(${[
    "result/\\w+.price_unknown",
    "result/success.(api_error_status|terminal_reason)",
    "user.message.content.is_error",
    "user.tool_use_result.seen",
    "hook/Session(Start|End).(permission_mode|model)",
    "hook/PermissionRequest.tool_use_id",
  ].join("|")})$`,
);

/** Whether the lists of events agree, once Claude Code's is without its bookkeeping and what `drop` takes out. */
function sameEvents({ fact, claude = [], chanto }: Mismatch, drop = (kinds: unknown[]): unknown[] => kinds): boolean {
  return (
    fact === "events" &&
    Bun.deepEquals(drop(claude.filter((kind) => !BOOKKEEPING_EVENTS.includes(String(kind)))), chanto)
  );
}

const ANSWER = ["system/init", "assistant", "result/success"];
const BOOKKEEPING_EVENTS = words(`command_lifecycle system/status system/permission_denied
  system/task_started system/task_progress system/task_updated system/task_notification`);

export const DIFFERENCES: Difference[] = [
  {
    name: "Claude Code's own fields",
    explains: onlyInClaude(
      `fast_mode_state fast_mode_disabled_reason subagent_stats safety_stops queued_turn_count result_index
      ttft_ms ttft_stream_ms time_to_request_ms first_content_frame_ms timestamp written_at api_error_type
      model_usage_since_last_result begun_message_ids api_message_id thinking_display context_management
      terminal_slash_commands capabilities analytics_disabled product_feedback_disabled served_by_anthropic
      sandbox_enabled memory_paths original_cwd additional_directories messaging_socket_path view_mode
      per_turn_effort_active ultrathink_available ultrathink_typed_raises tool_result_meta noOutputExpected
      user_message_uuid user_message_uuids request_sent_wall_ms first_request_input_tokens prompt_ending
      first_request_cache_read_input_tokens owed_rows aborted container stop_details abandoned_blocks
      post_tokens cumulative_dropped_tokens logical_parent_uuid local_command agent_id subagent_type task_description
      tool_use_meta mcp_servers.source mcp_server prompt_id context_window background_tasks session_crons`,
    ),
  },
  {
    name: "Chanto's own fields",
    explains: (mismatch) =>
      (mismatch.claude === undefined && EXTRA_FIELDS.test(mismatch.fact)) ||
      (fieldOf(mismatch.fact) === "tool_calls" && mismatch.chanto?.[0] === "<number>"),
  },
  { name: "Bookkeeping events", explains: (mismatch) => sameEvents(mismatch) },
  {
    name: "No message for an interrupt",
    scenarios: ["flags: SIGINT", "sdk: interrupt", "sdk: canUseTool interrupts"],
    explains: (mismatch) =>
      sameEvents(mismatch, (kinds) => kinds.toSpliced(-2, 1)) ||
      (mismatch.fact.startsWith("user.") && Bun.deepEquals(mismatch.claude?.slice(0, -1), mismatch.chanto ?? [])) ||
      (fieldOf(mismatch.fact) === "num_turns" && Number(mismatch.claude) === Number(mismatch.chanto) + 1),
  },
  {
    name: "Tool input as written",
    scenarios: ["permissions: acceptEdits"],
    explains: ({ fact, claude, chanto }) =>
      fieldOf(fact) === "input" &&
      JSON.stringify(claude).replace('"replace_all":false,', "") === JSON.stringify(chanto),
  },
  {
    name: "Totals of json output",
    scenarios: ["sessions: json totals after --continue"],
    explains: chantoHas({ "result/success.num_turns": [2] }),
  },
  {
    name: "Compaction",
    scenarios: ["sessions: /compact"],
    explains: (mismatch) =>
      sameEvents(mismatch, (kinds) => kinds.filter((kind) => kind !== "user")) || onlyInClaude("duration_ms")(mismatch),
  },
  {
    name: "A subagent's result",
    scenarios: ["sdk: a subagent"],
    explains: ({ fact }) => /^user\.(tool_use_result\.|message\.content\.(content|is_error))/.test(fact),
  },
  {
    name: "An unknown command",
    scenarios: ["extensions: an unknown command"],
    explains: chantoHas({ exit: [1], events: ["result/error_during_execution"], requests: [0] }),
  },
  {
    name: "A spent budget",
    scenarios: ["flags: --max-budget-usd"],
    explains: chantoHas({ "result/error_max_budget_usd.num_turns": [2] }),
  },
  {
    name: "A turn that a hook ends",
    scenarios: ["hooks: continue false ends the turn"],
    explains: ({ fact, chanto }) => fact === "result/success.result" && String(chanto).endsWith("enough"),
  },
  { name: "Usage errors", scenarios: ["flags: an unknown flag"], explains: chantoHas({ exit: [2] }) },
  { name: "SIGINT", scenarios: ["flags: SIGINT"], explains: chantoHas({ exit: [1] }) },
  {
    name: "No structured answer",
    scenarios: ["flags: --json-schema never answered"],
    explains: chantoHas({ exit: [1] }),
  },
  {
    name: "A refused request",
    scenarios: ["flags: an API error"],
    explains: chantoHas({ requests: [1], "result/success.stop_reason": [null] }),
  },
  {
    name: "stream-json without --verbose",
    scenarios: ["flags: stream-json without --verbose"],
    explains: chantoHas({ exit: [0], stdout: undefined, requests: [1], events: ANSWER }),
  },
  {
    name: "A bad line of input",
    scenarios: ["flags: a line that is not JSON"],
    explains: chantoHas({ stdout: undefined, requests: [1], events: ["error", ...ANSWER] }),
  },
  {
    name: "Several arguments",
    scenarios: ["flags: a second argument"],
    explains: chantoHas({ 'model sees "second-word"': [true] }),
  },
  {
    name: "Untrusted projects",
    scenarios: ["hooks: in an untrusted project"],
    explains: chantoHas({ hooks: undefined }),
  },
];
