import { closeSync, writeSync } from "node:fs";
import { isatty } from "node:tty";
import { isOn } from "../../config/environment.ts";
import { chantoHome } from "../../platform/paths.ts";
import { writeErr } from "../../platform/stdio.ts";
import { VERSION } from "../../platform/version.ts";
import { type Event, MAIN_AGENT } from "../../protocol/event.ts";
import type { JsonObject } from "../../protocol/json.ts";
import type { Feature } from "../../session/feature.ts";
import type { SessionRuntime } from "../../session/runtime.ts";
import type { Session } from "../../session/session.ts";
import { secrets } from "../secrets/secrets.ts";
import { Detail } from "./detail.ts";
import { openLog } from "./files.ts";
import { passes, recordOf } from "./record.ts";
import { verboseUntil } from "./verbose-switch.ts";

/** The first of each is a phase of start-up, for CHANTO_TIMING. */
const PHASES: Partial<Record<Event["type"], string>> = {
  "turn-start": "turn started",
  "step-start": "first request",
  text: "first text",
  "turn-end": "turn ended",
  closed: "closed",
};

/** Often enough to follow `/diagnostics` in any session, and not at each token. */
const LOOK_AT_SWITCH = new Set<Event["type"]>(["turn-start", "step-start", "notice", "turn-end"]);

export const logsFeature: Feature = {
  commands: async () => [
    (await import("./command.ts")).logsCommand,
    (await import("./diagnostics.ts")).diagnosticsCommand,
  ],
  start(session) {
    const { runtime } = session;
    keepLog(session);
    if (isOn("CHANTO_TIMING")) reportTiming(runtime);
  },
};

function keepLog(session: Session): void {
  const { runtime } = session;
  const { frontend, debug, debugFilter = [], ephemeral } = runtime.config.launch;
  const append = ephemeral ? undefined : appendToLog;
  // Text on stderr would tear the TUI, unless it is redirected.
  const copies = debug && (frontend !== "tui" || !isatty(2));
  const write = (record: JsonObject): void => {
    const line = `${JSON.stringify({ time: new Date(), session: runtime.status.sessionId, ...record })}\n`;
    append?.(line);
    if (copies && passes(record, debugFilter)) writeErr(line);
  };
  write({ event: "start", version: VERSION, frontend, platform: process.platform });
  const detail = new Detail((text) => runtime.use(secrets).redact(text, session.agent));
  let verbose = verboseUntil() !== undefined;
  runtime.events.subscribe(0, (event) => {
    if (LOOK_AT_SWITCH.has(event.type)) verbose = verboseUntil() !== undefined;
    const record = { ...recordOf(event), ...(verbose && detail.of(event)) };
    if (record.event) write(event.agent === MAIN_AGENT ? record : { ...record, agent: event.agent });
  });
}

/** One for the process, however many sessions it opens. */
const appendToLog = dailyFile();

function dailyFile(): (line: string) => void {
  let open: { day: number; home: string; descriptor: number } | undefined;
  return (line) => {
    const now = new Date();
    try {
      const home = chantoHome();
      if (open?.day !== now.getUTCDate() || open.home !== home) {
        if (open) closeSync(open.descriptor);
        open = undefined;
        open = { day: now.getUTCDate(), home, descriptor: openLog(now.getTime()) };
      }
      writeSync(open.descriptor, line);
    } catch {
      // A full disk or a read-only home must not end a turn for the sake of its log.
    }
  };
}

function reportTiming(runtime: SessionRuntime): void {
  const reached = new Map([["session started", performance.now()]]);
  runtime.events.subscribe(runtime.events.seq, ({ type }) => {
    const phase = PHASES[type];
    if (phase && !reached.has(phase)) reached.set(phase, performance.now());
  });
  process.on("exit", () => {
    for (const [phase, ms] of reached) writeErr(`timing: ${ms.toFixed(1).padStart(8)} ms  ${phase}\n`);
  });
}
