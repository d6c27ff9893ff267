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

/** Fields that only one of the two writes. */
function onlyIn(side: "claude" | "chanto", fields: string): Explains {
  const other = side === "claude" ? "chanto" : "claude";
  return (mismatch) => mismatch[other] === undefined && words(fields).includes(fieldOf(mismatch.fact));
}

/** Each fact with Chanto's own value. */
function chantoHas(values: Record<string, unknown[] | undefined>): Explains {
  return ({ fact, chanto }) => Object.hasOwn(values, fact) && Bun.deepEquals(values[fact], chanto);
}

const BOOKKEEPING_EVENTS = words("command_lifecycle system/status system/permission_denied");

export const DIFFERENCES: Difference[] = [
  {
    name: "Claude Code's own fields",
    explains: onlyIn(
      "claude",
      `fast_mode_state fast_mode_disabled_reason subagent_stats safety_stops queued_turn_count result_index
      ttft_ms ttft_stream_ms time_to_request_ms first_content_frame_ms timestamp written_at api_error_type
      model_usage_since_last_result begun_message_ids api_message_id thinking_display context_management
      terminal_slash_commands capabilities analytics_disabled product_feedback_disabled served_by_anthropic
      sandbox_enabled memory_paths original_cwd additional_directories messaging_socket_path view_mode
      per_turn_effort_active ultrathink_available ultrathink_typed_raises tool_result_meta noOutputExpected`,
    ),
  },
  {
    name: "Chanto's own fields",
    explains: (mismatch) =>
      onlyIn("chanto", "price_unknown seen")(mismatch) ||
      (fieldOf(mismatch.fact) === "tool_calls" && mismatch.chanto?.[0] === "<number>"),
  },
  {
    name: "Bookkeeping events",
    explains: ({ fact, claude, chanto }) =>
      fact === "events" &&
      Bun.deepEquals(
        claude?.filter((kind) => !BOOKKEEPING_EVENTS.includes(String(kind))),
        chanto,
      ),
  },
  { name: "Usage errors", scenarios: ["flags: an unknown flag"], explains: chantoHas({ exit: [2] }) },
];
