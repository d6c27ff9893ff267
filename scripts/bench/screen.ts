import { eventually } from "../../test/support/waiting.ts";
import type { Lane } from "./lane.ts";

const COLUMNS = 120;
const ROWS = 40;
/** The termios flag. */
const ECHO = 0o10;

const ESC = "\x1b";
/** What a plain modern terminal says to each query. A TUI that gets no answer waits for one. */
const ANSWERS: [query: string, answer: string][] = [
  ["[6n", "[1;1R"],
  ["[c", "[?62;22c"],
  ["[0c", "[?62;22c"],
  ["[>c", "[>1;10;0c"],
  ["[>0q", `P>|bench(1)${ESC}\\`],
  ["[?2026$p", "[?2026;2$y"],
  ["[14t", `[4;${ROWS * 20};${COLUMNS * 10}t`],
  ["[16t", "[6;20;10t"],
  ["]10;?", `]10;rgb:ffff/ffff/ffff${ESC}\\`],
  ["]11;?", `]11;rgb:0000/0000/0000${ESC}\\`],
];

/** An agent's TUI in a pseudo-terminal. Nothing is drawn, so the terminal takes no CPU time from the agent. */
export class Screen {
  readonly startedAt: number;
  private readonly terminal: Bun.Terminal;
  private readonly decoder = new TextDecoder();
  private recent = "";
  private watched?: { character: string; seenAt?: number };

  constructor(private readonly lane: Lane) {
    const { agent, project, env } = lane;
    this.startedAt = performance.now();
    const child = Bun.spawn([agent.executable, ...agent.interactive], {
      cwd: project,
      env: { ...env, COLORTERM: "truecolor" },
      terminal: { cols: COLUMNS, rows: ROWS, data: (_, bytes) => this.receive(bytes) },
    });
    this.terminal = child.terminal as Bun.Terminal;
    // Otherwise the kernel would show a typed key before the agent does.
    this.terminal.localFlags &= ~ECHO;
  }

  type(keys: string): void {
    this.terminal.write(keys);
  }

  /** Resolves to the time at which the agent next draws this character. */
  shows(character: string): Promise<number> {
    const watched: typeof this.watched = { character };
    this.watched = watched;
    return eventually(
      () => watched.seenAt,
      () => `"${character}" after: ${Bun.stripANSI(this.recent).replace(/\s+/g, " ").slice(-600)}`,
      60_000,
    );
  }

  [Symbol.dispose](): void {
    this.lane.stopProcesses();
    this.terminal.close();
  }

  private receive(bytes: Uint8Array): void {
    const text = this.decoder.decode(bytes, { stream: true });
    if (this.watched && text.includes(this.watched.character)) this.watched.seenAt ??= performance.now();
    this.recent = (this.recent + text).slice(-20_000);
    // In the order asked: programs take the answer to their last query to mean that no more will come.
    for (const sequence of text.split(ESC).slice(1)) {
      const known = ANSWERS.find(([query]) => sequence.startsWith(query));
      if (known) this.type(ESC + known[1]);
    }
  }
}
