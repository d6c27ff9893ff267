import { describe } from "bun:test";
import { type AppOptions, App as BaseApp, type RunOptions } from "../support/index.ts";
import { openTerminal, type Terminal, type TerminalOptions } from "../support/terminal.ts";

export const IDLE = "> Ask, or / commands";

/** Typing sends no request to warm the cache, so the server sees only the turns. */
export class App extends BaseApp {
  constructor({ config = "", ...options }: AppOptions & { config?: string } = {}) {
    super({ ...options, config: `warm_cache = false\n${config}` });
  }
}

export type Open = (app: App, args?: string[], options?: TerminalOptions & RunOptions) => Promise<Terminal>;

/** Declares the same tests for full screen and for inline mode. */
export function inBothModes(declare: (open: Open, flags: string[]) => void): void {
  for (const [name, flags] of Object.entries({ "full screen": [], inline: ["--inline"] })) {
    describe(name, () => declare((app, args = [], options) => openTerminal(app, [...flags, ...args], options), flags));
  }
}

/** The rows between the prompt's two rules. */
export function draftOf({ lines }: Terminal): string {
  const [top, bottom] = lines.flatMap((line, row) => (line.startsWith("─") ? [row] : [])).slice(-2);
  return lines.slice((top ?? 0) + 1, bottom).join("\n");
}

export function drafts(terminal: Terminal, text: string): Promise<void> {
  return terminal.until(() => draftOf(terminal) === text, `the draft ${JSON.stringify(text)}`);
}

/** What the user said last, as the model got it. */
export async function said(app: App, request: number): Promise<string | undefined> {
  const { messages } = await app.server.request(request);
  return messages.findLast(({ role }) => role === "user")?.text;
}

/** A reply that the test lets go of when it is ready. */
export function gate<Step>(step: Step): { step: () => Promise<Step>; release: () => void } {
  const { promise, resolve } = Promise.withResolvers<void>();
  return { step: () => promise.then(() => step), release: resolve };
}

export function numbered(count: number, word = "row"): string {
  return Array.from({ length: count }, (_, index) => `- ${word} ${index + 1}.`).join("\n");
}
