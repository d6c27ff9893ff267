import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { rewriteFile } from "../../config/write.ts";
import { configHome } from "../../platform/homes.ts";
import { readText } from "../../platform/input.ts";
import { withTilde } from "../../platform/paths.ts";
import { terminalName } from "../../platform/terminal.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Command } from "../../session/command.ts";

/** A change to a terminal's own settings that makes shift+enter differ from enter. */
interface Recipe {
  path: string;
  addition: string;
  /** The file is already set up, or binds the key its own way, if it matches this. */
  present: RegExp;
  add(text: string): string;
  afterwards: string;
}

const ALWAYS = "ctrl+j, alt+enter, and \\ before enter add a line in every terminal.";
const ADVICE: Record<string, string> = {
  "apple-terminal":
    'Terminal.app cannot tell shift+enter from enter. For option+enter, turn on "Use Option as Meta key" in Settings, Profiles, Keyboard.',
  "windows-terminal":
    'If shift+enter sends the prompt, bind it in Windows Terminal\'s settings to the action "sendInput" with the input "\\u001b\\r".',
  other: "If shift+enter sends the prompt, have your terminal send ESC and then CR for it.",
};
const NATIVE = ["iterm", "wezterm", "ghostty", "kitty", "foot", "alacritty"];

function tmuxRecipe(): Recipe {
  const modern = join(configHome(), "tmux", "tmux.conf");
  const addition = "set -s extended-keys on\nset -as terminal-features 'xterm*:extkeys'\n";
  return {
    path: existsSync(modern) ? modern : join(homedir(), ".tmux.conf"),
    addition,
    present: /^\s*set.*extended-keys\s+(on|always)/m,
    add: (text) => `${text}${text && !text.endsWith("\n") ? "\n" : ""}${addition}`,
    afterwards: "It applies once tmux has been restarted.",
  };
}

function vscodeRecipe(): Recipe {
  const folders: Partial<Record<NodeJS.Platform, string>> = {
    darwin: join(homedir(), "Library", "Application Support"),
    win32: process.env.APPDATA,
  };
  const base = folders[process.platform] ?? configHome();
  const path = join(base, "Code", "User", "keybindings.json");
  const binding = {
    key: "shift+enter",
    command: "workbench.action.terminal.sendSequence",
    args: { text: "\x1b\r" },
    when: "terminalFocus",
  };
  const addition = JSON.stringify(binding);
  return {
    path,
    addition,
    present: /"shift\+enter"[^{}]*sendSequence/,
    add(text) {
      // VS Code allows a trailing comma, so the first place in the list is right whether or not others follow.
      const changed = (text.trim() ? text : "[\n]\n").replace(/^\s*\[/m, (start) => `${start}\n  ${addition},`);
      const bindings: unknown = Bun.JSONC.parse(changed);
      if (Array.isArray(bindings) && Bun.deepEquals(bindings[0], binding)) return changed;
      throw new Failure(`${withTilde(path)} is not a list of bindings, so it was left alone.`, {
        fix: `Add ${addition} yourself.`,
      });
    },
    afterwards: "It applies at once.",
  };
}

export const terminalSetup: Command = {
  name: "terminal-setup",
  summary: "Make shift+enter add a line in this terminal",
  duringTurn: true,
  async run({ ask, show }) {
    const name = terminalName(process.env);
    const recipe = process.env.TMUX ? tmuxRecipe() : name === "vscode" ? vscodeRecipe() : undefined;
    if (!recipe) {
      show(
        `${NATIVE.includes(name) ? "shift+enter needs no setup in this terminal." : (ADVICE[name] ?? ADVICE.other)}\n${ALWAYS}`,
      );
      return;
    }
    const { path, addition, present, add, afterwards } = recipe;
    const read = (): string => (existsSync(path) ? readText(path) : "");
    const view = { kind: "code", text: addition } as const;
    if (present.test(read())) show(`${withTilde(path)} is already set up.\n${ALWAYS}`);
    else if (await ask({ kind: "confirm", title: `Add this to ${withTilde(path)}?`, view, unattended: false })) {
      rewriteFile(path, add);
      show(`Added it to ${withTilde(path)}. ${afterwards}`);
    } else
      show({
        kind: "group",
        views: [
          { kind: "text", text: `Nothing was changed. ${ALWAYS}\nFor shift+enter, add this to ${withTilde(path)}:` },
          view,
        ],
      });
  },
};
