export const NOTIFICATION_METHODS = ["auto", "osc9", "osc777", "system", "bell", "off"] as const;
export const TAB_STATUS_MODES = ["auto", "on", "off"] as const;

/** A theme before the terminal's background is known. */
export interface ThemeChoice {
  /** A built-in theme, or "auto". */
  base: string;
  background?: "dark" | "light";
  /** A custom theme's own colours: `#rrggbb`, an ANSI index, or `null` for the terminal's. */
  colors?: Record<string, string | number | null>;
}

export interface DesktopSettings {
  notifications: (typeof NOTIFICATION_METHODS)[number];
  notifyAfterSecs: number;
  /** "off", "default", a system sound's name, or an absolute path. */
  sound: string;
  tabStatus: (typeof TAB_STATUS_MODES)[number];
}

/** The settings that a terminal frontend acts on, with this session's `/theme` and `/vim` applied. */
export interface TerminalSettings {
  inline: boolean;
  theme: ThemeChoice;
  animations: boolean;
  screenReader: boolean;
  showThinking: boolean;
  vim: boolean;
  collapsePastes: boolean;
  copyOnSelect: boolean;
  /** Weakest first. They need not exist. Empty in safe mode. */
  keybindingFiles: string[];
  desktop: DesktopSettings;
}

/** What a terminal frontend needs from a session, apart from the prompt box. */
export interface TerminalRequests {
  /** May be sent before `start`. A `terminal-settings` event carries each later change. */
  terminalSettings(): TerminalSettings;
  /** Moves the running foreground commands to the background. */
  backgroundCommands(): void;
  stopJob(job: { id: string }): void;
  /** The terminal gained or lost focus. */
  focus(state: { focused: boolean }): void;
}
