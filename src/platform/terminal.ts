import type { Environment } from "./process.ts";

/** What each terminal calls itself in TERM_PROGRAM or TERM, and a variable of its own that survives inside tmux. */
const TERMINALS = {
  vscode: [/vscode/],
  "apple-terminal": [/apple_terminal/],
  iterm: [/iterm/, "ITERM_SESSION_ID"],
  wezterm: [/wezterm/, "WEZTERM_PANE"],
  ghostty: [/ghostty/, "GHOSTTY_RESOURCES_DIR"],
  kitty: [/kitty/, "KITTY_WINDOW_ID"],
  alacritty: [/alacritty/, "ALACRITTY_WINDOW_ID"],
  foot: [/\bfoot/],
  urxvt: [/rxvt/],
  "windows-terminal": [/windows.terminal/, "WT_SESSION"],
  vte: [/\b(vte|gnome)/, "VTE_VERSION"],
} satisfies Record<string, [RegExp, string?]>;

export type TerminalName = keyof typeof TERMINALS | "other";

export function terminalName(env: Environment): TerminalName {
  const called = `${env.TERM_PROGRAM} ${env.TERM} ${env.LC_TERMINAL}`.toLowerCase();
  const all = Object.entries(TERMINALS) as [TerminalName, [RegExp, string?]][];
  const found =
    all.find(([, [name]]) => name.test(called)) ?? all.find(([, [, variable]]) => variable && env[variable]);
  return found?.[0] ?? "other";
}
