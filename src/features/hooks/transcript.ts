import { appendFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import { DAY_MS } from "../../platform/clock.ts";
import { namesIn, statOf } from "../../platform/disk.ts";
import { VERSION } from "../../platform/version.ts";
import { workingFolder } from "../../platform/working-folder.ts";
import { apiBlock, apiContent, apiResult, apiUsage } from "../../protocol/api-blocks.ts";
import { callsOf, textOf } from "../../protocol/content.ts";
import type { Entry } from "../../protocol/entry.ts";
import { MAIN_AGENT } from "../../protocol/event.ts";
import type { JsonObject } from "../../protocol/json.ts";

/** Long enough for whatever a SessionEnd hook has left running. The session itself is in the database. */
const KEEP_MS = DAY_MS;

/** A copy of the conversation in Claude Code's rows, for hooks to read. Each update adds only what is new. */
class Transcript {
  readonly path: string;
  private readonly folder = workingFolder("transcripts");
  /** The last entry written; nothing until the file has been begun. */
  private head?: string | null;
  private lastRow: unknown = null;

  constructor(private readonly agent: Agent) {
    const { id, runtime } = agent;
    const suffix = id === MAIN_AGENT ? "" : `.agent-${id.replace(/[^\w-]/g, "_")}`;
    this.path = join(this.folder, `${runtime.status.sessionId}${suffix}.jsonl`);
  }

  update(): void {
    const { id, log, runtime } = this.agent;
    if (this.head === undefined || !existsSync(this.path)) this.begin();
    if (this.head === log.head) return;
    const { sessionId, cwd, branch } = runtime.status;
    const common = { sessionId, cwd, gitBranch: branch ?? "", version: VERSION, isSidechain: id !== MAIN_AGENT };
    const lines = log.after(this.head ?? null).flatMap((entry) =>
      rowsOf(entry).map((row, index, { length }) => {
        const uuid = index === length - 1 ? entry.id : crypto.randomUUID();
        const line = JSON.stringify({
          parentUuid: this.lastRow,
          ...common,
          ...row,
          uuid,
          timestamp: new Date(entry.time),
        });
        this.lastRow = uuid;
        return `${line}\n`;
      }),
    );
    appendFileSync(this.path, lines.join(""));
    this.head = log.head;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.agent.runtime.config.launch.ephemeral) rmSync(this.path, { force: true });
  }

  private begin(): void {
    for (const path of namesIn(this.folder).map((name) => join(this.folder, name)))
      if (Date.now() - (statOf(path)?.mtimeMs ?? Infinity) > KEEP_MS) rmSync(path, { force: true });
    mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    writeFileSync(this.path, "", { mode: 0o600 });
    this.head = null;
    this.lastRow = null;
  }
}

export const transcript = (agent: Agent): Transcript => new Transcript(agent);

function rowsOf(entry: Entry): JsonObject[] {
  const user = (content: unknown, more?: JsonObject): JsonObject => ({
    type: "user",
    message: { role: "user", content },
    ...more,
  });
  switch (entry.kind) {
    case "user":
      return [user(apiContent(entry.content))];
    case "reminder":
      return [user(entry.text, { isMeta: true })];
    case "result":
      return [user([apiResult(entry)], { toolUseResult: entry.display?.data ?? textOf(entry.content) })];
    case "assistant": {
      const { id, model, content, usage } = entry;
      const message = {
        id,
        type: "message",
        role: "assistant",
        model: model.slice(model.indexOf("/") + 1),
        stop_reason: callsOf(content).length > 0 ? "tool_use" : "end_turn",
        usage: usage && apiUsage(usage),
      };
      return content.map((block) => ({ type: "assistant", message: { ...message, content: [apiBlock(block)] } }));
    }
    case "compaction": {
      const compactMetadata = { trigger: entry.trigger, preTokens: entry.tokensBefore };
      return [
        { type: "system", subtype: "compact_boundary", compactMetadata },
        user(entry.summary, { isCompactSummary: true }),
      ];
    }
    default:
      return [];
  }
}
