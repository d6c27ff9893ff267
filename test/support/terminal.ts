import { Unicode11Addon } from "@xterm/addon-unicode11";
import { Terminal as Emulator } from "@xterm/headless";
import type { App, RunOptions } from "./app.ts";
import { chantoCommand } from "./executable.ts";
import type { Environment } from "./scratch.ts";
import { eventually } from "./waiting.ts";

export interface TerminalOptions {
  columns?: number;
  rows?: number;
  /** What the terminal answers when asked for its background colour. Without it, it does not answer. */
  background?: "dark" | "light";
}

const KEYS: Record<string, string> = {
  enter: "\r",
  tab: "\t",
  space: " ",
  backspace: "\x7f",
  // As the kitty keyboard protocol sends it: a lone ESC would join the next key to make alt+key.
  esc: "\x1b[27u",
  up: "\x1b[A",
  down: "\x1b[B",
  right: "\x1b[C",
  left: "\x1b[D",
  home: "\x1b[H",
  end: "\x1b[F",
  delete: "\x1b[3~",
  pgup: "\x1b[5~",
  pgdn: "\x1b[6~",
  f2: "\x1bOQ",
  "shift+tab": "\x1b[Z",
  "shift+enter": "\x1b[13;2u",
  "ctrl+enter": "\x1b[13;5u",
  "ctrl+home": "\x1b[1;5H",
  "ctrl+end": "\x1b[1;5F",
  "ctrl+shift+c": "\x1b[99;6u",
};

/** Read from a terminal that nothing runs in: a program may have changed its own before it can be looked at. */
const COOKED_FLAGS = ((unused: Bun.Terminal): number => {
  const { localFlags } = unused;
  unused.close();
  return localFlags;
})(new Bun.Terminal({}));

function sequenceOf(key: string): string {
  if (KEYS[key]) return KEYS[key];
  if (key.startsWith("alt+")) return `\x1b${sequenceOf(key.slice(4))}`;
  if (/^ctrl\+.$/.test(key)) return String.fromCharCode(key.charCodeAt(5) & 0x1f);
  if (key.length === 1) return key;
  throw new Error(`Unknown key: ${key}`);
}

/** A program in a real pseudo-terminal, with an emulator to read its screen. */
export class Terminal {
  readonly emulator: Emulator;
  readonly process: Bun.Subprocess;
  /** Everything that the program has written. */
  output = "";
  /** What it has put on the clipboard, through OSC 52. */
  clipboard = "";
  private readonly pty: Bun.Terminal;
  private cursorHidden = false;
  private keyboardFlags = 0;

  constructor(command: string[], options: TerminalOptions & { cwd: string; env: Environment }) {
    const { columns: cols = 80, rows = 24, background, cwd, env } = options;
    this.emulator = new Emulator({ cols, rows, scrollback: 10_000, allowProposedApi: true });
    this.emulator.loadAddon(new Unicode11Addon());
    this.emulator.unicode.activeVersion = "11";
    const decoder = new TextDecoder();
    const data = (_: Bun.Terminal, bytes: Uint8Array): void => {
      const text = decoder.decode(bytes, { stream: true });
      this.output += text;
      this.emulator.write(text);
    };
    this.process = Bun.spawn(command, { cwd, env, terminal: { cols, rows, data } });
    this.pty = this.process.terminal as Bun.Terminal;
    this.emulator.onData((reply) => this.type(reply));

    const { parser } = this.emulator;
    const watch = (prefix: string, final: string, seen: (params: unknown[]) => void): void => {
      parser.registerCsiHandler({ prefix, final }, (params) => {
        seen(params);
        return false;
      });
    };
    watch("?", "l", (modes) => (this.cursorHidden ||= modes.includes(25)));
    watch("?", "h", (modes) => (this.cursorHidden &&= !modes.includes(25)));
    watch("?", "u", () => this.type("\x1b[?0u"));
    watch(">", "u", () => this.keyboardFlags++);
    watch("<", "u", () => (this.keyboardFlags = Math.max(0, this.keyboardFlags - 1)));
    parser.registerOscHandler(11, (query) => {
      const level = background === "light" ? "ffff" : "1111";
      if (query === "?" && background) this.type(`\x1b]11;rgb:${level}/${level}/${level}\x07`);
      return true;
    });
    parser.registerOscHandler(52, (payload) => {
      this.clipboard = Buffer.from(payload.split(";")[1] ?? "", "base64").toString();
      return true;
    });
  }

  /** The visible rows, without trailing spaces. */
  get lines(): string[] {
    return this.allLines.slice(this.emulator.buffer.active.baseY);
  }

  /** The scrollback, then the visible rows. */
  get allLines(): string[] {
    const buffer = this.emulator.buffer.active;
    return Array.from(
      { length: buffer.length },
      (_, row) => buffer.getLine(row)?.translateToString(false, 0, this.emulator.cols).trimEnd() ?? "",
    );
  }

  get screen(): string {
    return this.lines.join("\n").trimEnd();
  }

  /** Nothing while the cursor is hidden. */
  get cursor(): { column: number; row: number } | undefined {
    const { cursorX: column, cursorY: row } = this.emulator.buffer.active;
    return this.cursorHidden ? undefined : { column, row };
  }

  /** What the program has switched on and not off again. Empty in a terminal that is as a shell left it. */
  get modes(): string[] {
    const { modes, buffer } = this.emulator;
    return Object.entries({
      "alternate screen": buffer.active.type === "alternate",
      "bracketed paste": modes.bracketedPasteMode,
      "focus reports": modes.sendFocusMode,
      "hidden cursor": this.cursorHidden,
      "keyboard flags": this.keyboardFlags > 0,
      mouse: modes.mouseTrackingMode !== "none",
      raw: !this.pty.closed && this.pty.localFlags !== COOKED_FLAGS,
    }).flatMap(([name, on]) => (on ? [name] : []));
  }

  type(text: string): void {
    if (!this.pty.closed) this.pty.write(text);
  }

  /** Keys by name, such as "ctrl+c", "esc" or "up". */
  press(...keys: string[]): void {
    this.type(keys.map(sequenceOf).join(""));
  }

  /** Types a line and presses enter. */
  send(text: string): void {
    this.type(`${text}\r`);
  }

  paste(text: string): void {
    this.type(`\x1b[200~${text}\x1b[201~`);
  }

  /** Presses at the first cell, moves through the others, and lets go. One cell is a click. */
  drag(...cells: { column: number; row: number }[]): void {
    const at = cells.map(({ column, row }) => `${column + 1};${row + 1}`);
    this.type(`${at.map((cell, index) => `\x1b[<${index ? 32 : 0};${cell}M`).join("")}\x1b[<0;${at.at(-1)}m`);
  }

  wheel(direction: "up" | "down", row = 0): void {
    this.type(`\x1b[<${direction === "up" ? 64 : 65};1;${row + 1}M`);
  }

  resize(columns: number, rows: number): void {
    this.emulator.resize(columns, rows);
    this.pty.resize(columns, rows);
  }

  /** Closes the window. */
  hangUp(): void {
    this.pty.close();
  }

  /** The cell where a text starts on the screen. */
  find(text: string): { column: number; row: number } {
    const { lines } = this;
    const row = lines.findIndex((line) => line.includes(text));
    const line = lines[row];
    if (line === undefined) throw new Error(`"${text}" is not on the screen:\n${this.screen}`);
    return { column: Bun.stringWidth(line.slice(0, line.indexOf(text))), row };
  }

  /** Waits for something to hold of a whole frame. A failure shows the screen. */
  async until(test: () => unknown, what: string = `${test}`): Promise<void> {
    await eventually(
      () => !this.emulator.modes.synchronizedOutputMode && test(),
      () => `${what}. The screen:\n${this.screen}`,
    );
  }

  sees(text: string | RegExp): Promise<void> {
    return this.until(() => this.shows(text), `${text}`);
  }

  loses(text: string | RegExp): Promise<void> {
    return this.until(() => !this.shows(text), `${text} to go`);
  }

  /** Waits for a dialog, and for the moment in which it does not yet take keys to pass. */
  async asked(text: string | RegExp): Promise<void> {
    await this.sees(text);
    await Bun.sleep(300);
  }

  /** Resolves to the exit code, once all output has been read. */
  async exited(): Promise<number> {
    await this.until(() => this.process.exitCode !== null || this.process.signalCode !== null, "the program to exit");
    await Bun.sleep(20);
    await new Promise<void>((resolve) => this.emulator.write("", resolve));
    return this.process.exited;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    // Asked nicely first, so that it takes its children with it.
    this.process.kill("SIGHUP");
    const impatience = setTimeout(() => this.process.kill("SIGKILL"), 3000);
    await this.process.exited;
    clearTimeout(impatience);
    this.pty.close();
  }

  private shows(text: string | RegExp): boolean {
    return typeof text === "string" ? this.screen.includes(text) : text.test(this.screen);
  }
}

/** Starts a command in a terminal that the app owns. */
export function terminalWith(app: App, command: string[], options: TerminalOptions & RunOptions = {}): Terminal {
  const env = { ...app.env, COLORTERM: "truecolor", ...options.env };
  return app.owned.use(new Terminal(command, { ...options, cwd: app.path(options.cwd ?? "."), env }));
}

/** Starts Chanto in a terminal, and waits for its first frame. */
export async function openTerminal(
  app: App,
  args: string[] = [],
  options: TerminalOptions & RunOptions = {},
): Promise<Terminal> {
  const terminal = terminalWith(app, [...chantoCommand(), ...args], options);
  await terminal.sees("────");
  return terminal;
}
