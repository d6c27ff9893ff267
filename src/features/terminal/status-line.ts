import { environment } from "../../config/environment.ts";
import { runProcess } from "../../platform/process.ts";
import { inShell } from "../../platform/programs.ts";
import { WINDOWS } from "../../platform/system.ts";
import { oneLine } from "../../platform/text.ts";
import { VERSION } from "../../platform/version.ts";
import type { Event } from "../../protocol/event.ts";
import type { JsonObject } from "../../protocol/json.ts";
import { toProblem } from "../../protocol/problem.ts";
import type { Status } from "../../protocol/status.ts";
import { promptTokens, totalSpend, type Usage } from "../../protocol/usage.ts";
import type { Session } from "../../session/session.ts";

interface Totals {
  startedAt: number;
  modelMs: number;
  added: number;
  removed: number;
  lastUsage?: Usage;
}

const REST_MS = 300;
/** By default, Windows runs no script files. */
const POWERSHELL = ["powershell", "-NoProfile", "-ExecutionPolicy", "RemoteSigned", "-Command"];
const TIMEOUT_MS = 5000;
const MAX_BYTES = 64 * 1024;
const LONGEST_LINE = 4000;
const INPUTS: (keyof Status)[] = ["cwd", "model", "mode", "effort", "context", "branch", "sessionId", "busy"];

/** Runs the `status_line` command when what it is told changes: one run at a time, and never on a timer. */
export function followStatusLine(session: Session): void {
  const { runtime } = session;
  const totals: Totals = { startedAt: Date.now(), modelMs: 0, added: 0, removed: 0 };
  let [running, stale, warned] = [false, false, false];

  async function refresh(): Promise<void> {
    stale = true;
    if (running) return;
    running = true;
    while (stale && !runtime.closing.signal.aborted) {
      stale = false;
      const { settings, launch } = runtime.config;
      const command = launch.safeMode ? undefined : settings.status_line;
      const statusLine = command ? await run(session, command, totals).catch(warn) : null;
      if (runtime.closing.signal.aborted) return;
      runtime.setStatus({ statusLine });
      if (stale) await Bun.sleep(REST_MS);
    }
    running = false;
  }

  function warn(error: unknown): null {
    if (!warned && !runtime.closing.signal.aborted)
      runtime.notify("warning", {
        message: `The status_line command ${toProblem(error).message}`,
        fix: "Mend it, or write a new one with /statusline.",
      });
    warned = true;
    return null;
  }

  runtime.events.subscribe(runtime.events.seq, (event) => {
    count(totals, event);
    if (event.type === "terminal-settings" || (event.type === "status" && INPUTS.some((key) => key in event.change)))
      void refresh();
  });
  void refresh();
}

function count(totals: Totals, event: Event): void {
  if (event.type === "turn-end") totals.modelMs += event.result.modelMs;
  if (event.type !== "entry") return;
  const { entry } = event;
  if (entry.kind === "assistant") totals.lastUsage = entry.usage ?? totals.lastUsage;
  const files = entry.kind === "changes" ? entry.files : entry.kind === "result" ? entry.display?.changes : undefined;
  for (const { added, removed } of files ?? []) {
    totals.added += added;
    totals.removed += removed;
  }
}

async function run(session: Session, command: string, totals: Totals): Promise<string | null> {
  const { config, closing } = session.runtime;
  const given = { ...environment(config), CLAUDE_PROJECT_DIR: config.root };
  // No POSIX command starts with PowerShell's call operator.
  const { argv, env } =
    WINDOWS && command.startsWith("&") ? { argv: [...POWERSHELL, command], env: given } : inShell(command, given);
  const { exitCode, stdout, stderr, killed } = await runProcess(argv, {
    cwd: config.cwd,
    env,
    stdin: `${JSON.stringify(commandInput(session, totals))}\n`,
    timeoutMs: TIMEOUT_MS,
    maxBytes: MAX_BYTES,
    signal: closing.signal,
  });
  const line = stdout.split("\n").find((one) => one.trim());
  if (line) return line.trimEnd().slice(0, LONGEST_LINE);
  if (killed === "timeout") throw new Error(`printed nothing in ${TIMEOUT_MS / 1000} seconds.`);
  if (exitCode !== 0) throw new Error(`ended with exit ${exitCode}. ${oneLine(stderr, 200)}`);
  return null;
}

/** Chanto's fields and Claude Code's. Only `model` is in both: it takes the shape of whoever's settings name the command. */
function commandInput({ runtime: { config, status } }: Session, totals: Totals): JsonObject {
  const { cwd, root, mode, model, context, effort } = status;
  const claude = config.layers.findLast(({ values }) => "status_line" in values)?.agent === "claude";
  const spend = totalSpend(status.spend);
  const used = context && Math.round((100 * context.used) / context.window);
  const { lastUsage: last } = totals;
  return {
    cwd,
    model: claude ? { id: model?.name ?? "", display_name: model?.name ?? "" } : (model?.name ?? ""),
    mode,
    context_used: context?.used ?? 0,
    context_max: context?.window ?? 0,
    session_id: status.sessionId,
    version: VERSION,
    workspace: { current_dir: cwd, project_dir: root },
    effort: effort ? { level: effort } : undefined,
    cost: {
      total_cost_usd: spend.costUsd,
      total_duration_ms: Date.now() - totals.startedAt,
      total_api_duration_ms: totals.modelMs,
      total_lines_added: totals.added,
      total_lines_removed: totals.removed,
    },
    context_window: {
      total_input_tokens: promptTokens(spend),
      total_output_tokens: spend.output,
      context_window_size: context?.window ?? 0,
      used_percentage: used,
      remaining_percentage: used === null ? null : 100 - used,
      current_usage: last
        ? {
            input_tokens: last.input,
            output_tokens: last.output,
            cache_creation_input_tokens: last.cacheWrite,
            cache_read_input_tokens: last.cacheRead,
          }
        : null,
    },
  };
}
