import type { TerminalSettings } from "../../protocol/requests/terminal.ts";
import type { AgentView } from "./agent-view.ts";
import type { Connection } from "./connection.ts";
import type { Keymap } from "./keys/keymap.ts";
import type { Clipboard } from "./terminal/clipboard.ts";
import type { Screen } from "./terminal/screen.ts";

export const FLASH_MS = 2000;

/** What the parts of the screen share. */
export interface Ui {
  readonly session: Connection;
  readonly screen: Screen;
  readonly clipboard: Clipboard;
  readonly settings: TerminalSettings;
  readonly keymap: Keymap;
  /** Asks for a frame. Keys, clicks and the session's events get one without asking. */
  redraw(): void;
  /** Resolves once the latest key is on the screen. Work that the key sets off waits for this. */
  shown(): Promise<void>;
  /** Draws every cell again, after something else has written to the terminal. */
  repaint(): void;
  quit(): void;
  /** Shows a subagent's transcript, or without one the main conversation's. */
  view(agent?: AgentView): void;
  /** Shows a few words above the prompt for a moment. */
  flash(text: string): void;
  /** The user has sent something, and wants to see what comes of it. */
  sent(): void;
  /** Lets work finish in the background: a failure becomes a notice, and the screen is drawn again. */
  attempt(work: Promise<unknown>): void;
}
