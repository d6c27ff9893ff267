import { resolve } from "node:path";
import type * as acp from "@agentclientprotocol/sdk";
import { resolvePath } from "../../platform/paths.ts";
import { oneLine } from "../../platform/text.ts";
import type { CallHeading, ToolCategory } from "../../protocol/call.ts";
import { callsOf, textOf } from "../../protocol/content.ts";
import type { Entry, ResultMessage } from "../../protocol/entry.ts";
import type { Permission } from "../../protocol/interaction.ts";
import type { JsonObject } from "../../protocol/json.ts";
import type { Status } from "../../protocol/status.ts";
import type { FileChange, Hunk, View } from "../../protocol/view.ts";
import { viewMarkdown } from "../../view/markdown/write.ts";

const TITLE_COLUMNS = 200;
/** A command's changes to files are known a little after its result. */
const RECENT_COMMANDS = 32;

const KINDS: Record<ToolCategory, acp.ToolKind> = {
  read: "read",
  search: "search",
  edit: "edit",
  shell: "execute",
  todo: "think",
  other: "other",
};
const OTHER_KINDS = new Map<string, acp.ToolKind>([
  ["WebFetch", "fetch"],
  ["WebSearch", "fetch"],
  ["EnterPlanMode", "switch_mode"],
  ["ExitPlanMode", "switch_mode"],
]);

/** Shows each call: announced once, and then updated until it ends. */
export class ToolCalls {
  private readonly unfinished = new Map<string, { input?: JsonObject; announced?: boolean }>();
  private readonly commandOutput = new Map<string, acp.ToolCallContent[]>();

  constructor(
    private readonly session: { readonly status: Status },
    private readonly send: (update: acp.SessionUpdate) => void,
  ) {}

  /** Returns the call as an approval shows it. */
  propose(permission: Permission): acp.ToolCallUpdate {
    const { view, question, place, reason, input } = permission;
    const why = prose({
      kind: "text",
      text: [question, place && `It runs ${place}.`, reason].filter(Boolean).join(" "),
    });
    const files = view.kind === "diff" ? view.files : [];
    const content = [...(view.kind === "diff" ? this.diffs(files) : [prose(view)]), why];
    return this.show(permission, input, { status: "pending", content, ...this.located(files) });
  }

  /** A stand-in call, for a question that is about none. */
  pose(toolCallId: string, title: string, view?: View): acp.ToolCallUpdate {
    const call: acp.ToolCall = { toolCallId, title, kind: "other", status: "pending", content: view && [prose(view)] };
    this.send({ sessionUpdate: "tool_call", ...call });
    return call;
  }

  answered(toolCallId: string, agreed: boolean): void {
    this.send({ sessionUpdate: "tool_call_update", toolCallId, status: agreed ? "completed" : "failed" });
  }

  start(call: CallHeading & { input: JsonObject }): void {
    // The plan shows the list.
    if (call.category !== "todo") this.show(call, call.input, { status: "in_progress", content: [] });
  }

  progress(toolCallId: string, tail: string): void {
    if (this.unfinished.get(toolCallId)?.announced)
      this.send({ sessionUpdate: "tool_call_update", toolCallId, content: [prose({ kind: "code", text: tail })] });
  }

  take(entry: Entry): void {
    if (entry.kind === "assistant")
      for (const { id, input } of callsOf(entry.content)) this.unfinished.set(id, { input });
    else if (entry.kind === "result") this.finish(entry);
    else if (entry.kind === "changes") {
      const output = this.commandOutput.get(entry.callId);
      const more = entry.more > 0 ? [prose({ kind: "text", text: `${entry.more} more files changed.` })] : [];
      const content = output && [...output, ...this.diffs(entry.files), ...more];
      if (content) this.send({ sessionUpdate: "tool_call_update", toolCallId: entry.callId, content });
    }
  }

  private finish(result: ResultMessage): void {
    const { callId, category, status, display } = result;
    const { input, announced } = this.unfinished.get(callId) ?? {};
    const files = display?.changes ?? [];
    const content = [...(files.length > 0 && status === "ok" ? [] : outputOf(result)), ...this.diffs(files)];
    if (category !== "todo" || status !== "ok" || announced) {
      const ending = { status: status === "ok" ? "completed" : "failed", content, ...this.located(files) } as const;
      if (announced) this.send({ sessionUpdate: "tool_call_update", toolCallId: callId, ...ending });
      // The log has the input as the model wrote it, secrets and all, so only its path is used.
      else this.show(result, undefined, { locations: this.locationsIn(input), ...ending });
    }
    this.unfinished.delete(callId);
    if (category === "shell") this.commandOutput.set(callId, content);
    const [oldest = ""] = this.commandOutput.keys();
    if (this.commandOutput.size > RECENT_COMMANDS) this.commandOutput.delete(oldest);
  }

  private show(heading: CallHeading, input: JsonObject | undefined, state: Partial<acp.ToolCall>): acp.ToolCall {
    const { callId, name, label, category } = heading;
    const call: acp.ToolCall = {
      toolCallId: callId,
      name,
      title: oneLine(name === "Bash" && label ? label : `${name} ${label}`, TITLE_COLUMNS),
      kind: OTHER_KINDS.get(name) ?? KINDS[category],
      rawInput: input,
      locations: this.locationsIn(input),
      ...state,
    };
    if (this.unfinished.get(callId)?.announced) this.send({ sessionUpdate: "tool_call_update", ...call });
    else this.send({ sessionUpdate: "tool_call", ...call });
    this.unfinished.set(callId, { announced: true });
    return call;
  }

  private locationsIn({ file_path, notebook_path, offset }: JsonObject = {}): acp.ToolCallLocation[] | undefined {
    const path = file_path ?? notebook_path;
    if (typeof path !== "string") return undefined;
    const line = typeof offset === "number" && Number.isInteger(offset) && offset > 0 ? offset : undefined;
    return [{ path: resolvePath(this.session.status.cwd, path), line }];
  }

  private located(files: FileChange[]): Pick<acp.ToolCall, "locations"> {
    const locations = files.map(({ path, hunks: [first] }) => ({
      path: resolve(this.session.status.root, path),
      line: first && first.newStart + first.lines.findIndex((line) => !line.startsWith(" ")),
    }));
    return files.length > 0 ? { locations } : {};
  }

  /** One for each hunk, so that the size follows the change and not the file. */
  private diffs(files: FileChange[]): acp.ToolCallContent[] {
    return files.flatMap((file) => {
      const path = resolve(this.session.status.root, file.path);
      if (file.hunks.length === 0) return prose({ kind: "diff", files: [file] });
      return file.hunks.map((hunk): acp.ToolCallContent => {
        const oldText = file.kind === "created" ? null : side(hunk, "-");
        return { type: "diff", path, oldText, newText: side(hunk, "+") };
      });
    });
  }
}

/** A hunk's text before or after. A line that starts with a backslash says that the one above has no ending. */
function side({ lines }: Hunk, mark: "-" | "+"): string {
  return lines
    .map((line, index) =>
      line[0] === " " || line[0] === mark ? line.slice(1) + (lines[index + 1]?.[0] === "\\" ? "" : "\n") : "",
    )
    .join("");
}

function outputOf({ content, display, category, status }: ResultMessage): acp.ToolCallContent[] {
  // The editor has the file.
  if (category === "read" && status === "ok" && display?.summary)
    return [prose({ kind: "text", text: display.summary })];
  const text = textOf(content).trimEnd();
  const view = display?.view ?? (text ? ({ kind: "code", text } as const) : undefined);
  const images = content.filter((block) => block.type === "image");
  return [
    ...(view ? [prose(view)] : []),
    ...images.map(
      ({ data, mediaType }): acp.ToolCallContent => ({
        type: "content",
        content: { type: "image", data, mimeType: mediaType },
      }),
    ),
  ];
}

function prose(view: View): acp.ToolCallContent {
  return { type: "content", content: { type: "text", text: viewMarkdown(view) } };
}
