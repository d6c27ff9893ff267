import { isatty } from "node:tty";
import type { TerminalSettings } from "../../protocol/requests/terminal.ts";
import { toAnsi } from "../../view/ansi.ts";
import { type Line, toText } from "../../view/line.ts";
import type { Theme } from "../../view/theme/keys.ts";
import { resolveTheme } from "../../view/theme/resolve.ts";
import type { BlockCanvas } from "../../view/transcript/render.ts";

const PIPE_COLUMNS = 100;
const EXPAND_HINT = /, ctrl\+o$/;

/** What this terminal, or pipe, can show. */
export class Style {
  /** Rows may be redrawn and the line edited in place. */
  readonly editing: boolean;
  private readonly terminal = isatty(1);
  private theme?: Theme;

  constructor(public settings: TerminalSettings) {
    this.editing = this.terminal && isatty(0) && !settings.screenReader && process.env.TERM !== "dumb";
    this.update(settings);
  }

  update(settings: TerminalSettings): void {
    this.settings = settings;
    this.theme = this.editing ? resolveTheme(settings.theme) : undefined;
  }

  canvas(): BlockCanvas & { now: number } {
    // A row that fills the last column would throw out readline's count of rows.
    const width = ((this.terminal && process.stdout.columns) || PIPE_COLUMNS) - 1;
    return { width, color: this.theme?.color ?? false, now: Date.now(), animations: this.settings.animations };
  }

  rows(lines: readonly Line[]): string[] {
    const { theme } = this;
    return lines.map((line) => (theme ? toAnsi([line], theme) : toText([line]).replace(EXPAND_HINT, "")));
  }

  /** Whole lines, each with its newline. */
  text(lines: readonly Line[]): string {
    return this.rows(lines)
      .map((row) => `${row}\n`)
      .join("");
  }
}
