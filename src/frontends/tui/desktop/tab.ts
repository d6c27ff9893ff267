import { basename } from "node:path";
import { oneLine } from "../../../platform/text.ts";
import type { DesktopSettings } from "../../../protocol/requests/terminal.ts";
import type { Status } from "../../../protocol/status.ts";
import { SPINNER_MS, spinner } from "../../../view/format.ts";
import type { Terminal } from "./notify.ts";

export type TabState =
  | { state: "idle" | "working" | "done" | "error" }
  | { state: "blocked"; kind: "permission" | "question"; message: string };

const SAVE_TITLE = "\x1b[22;0t";
const RESTORE_TITLE = "\x1b[23;0t";
const FRAME_MS = 500;
const TITLE_COLUMNS = 48;
const MESSAGE_COLUMNS = 160;
const MARKS = { idle: "", done: "✓ ", error: "✗ ", blocked: "? " };

/** The tab's title (OSC 0) and program status (OSC 7501). Each is written only when it changes. */
export class Tab {
  private title?: string;
  private report?: string;
  private timer?: Timer;
  private frame = 0;
  private off: boolean;

  constructor(private readonly terminal: Terminal) {
    this.off = /^(1|true)$/i.test(terminal.env.CLAUDE_CODE_DISABLE_TERMINAL_TITLE ?? "");
  }

  show(now: TabState, status: Status, options: { mode: DesktopSettings["tabStatus"]; animations: boolean }): void {
    if (this.off) return;
    const name = oneLine(status.title ?? `chanto · ${basename(status.cwd)}`, TITLE_COLUMNS);
    const mark =
      now.state === "working" ? `${spinner(this.frame * SPINNER_MS, options.animations)} ` : MARKS[now.state];
    this.setTitle(mark + name);
    if (now.state !== "idle" && this.reports(options.mode)) this.setReport(now);

    clearTimeout(this.timer);
    if (now.state !== "working" || !options.animations) return;
    this.timer = setTimeout(() => {
      this.frame++;
      this.show(now, status, options);
    }, FRAME_MS).unref();
  }

  close(): void {
    clearTimeout(this.timer);
    // The empty title is for terminals that keep no stack of them.
    if (!this.off && this.title !== undefined) this.terminal.write(`\x1b]0;\x07${RESTORE_TITLE}`);
    this.off = true;
  }

  private setTitle(title: string): void {
    if (title !== this.title) this.terminal.write(`${this.title === undefined ? SAVE_TITLE : ""}\x1b]0;${title}\x07`);
    this.title = title;
  }

  private setReport(now: TabState): void {
    const more =
      now.state === "blocked"
        ? `:kind=${now.kind}:msg=${Buffer.from(oneLine(now.message, MESSAGE_COLUMNS)).toString("base64")}`
        : "";
    const report = `\x1b]7501;state=${now.state}:app=chanto${more}\x1b\\`;
    if (report !== this.report) this.terminal.write(report);
    this.report = report;
  }

  private reports(mode: DesktopSettings["tabStatus"]): boolean {
    const { TERM, TERM_PROGRAM, TMUX, STY } = this.terminal.env;
    if (mode !== "auto") return mode === "on";
    return (TERM_PROGRAM === "ghostty" || TERM === "xterm-ghostty") && !TMUX && !STY;
  }
}
