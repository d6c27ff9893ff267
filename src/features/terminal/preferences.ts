import { join } from "node:path";
import type { Runtime } from "../../agent/runtime.ts";
import { claudeHome } from "../../platform/homes.ts";
import { chantoHome, resolvePath } from "../../platform/paths.ts";
import { runProcess } from "../../platform/process.ts";
import { MACOS } from "../../platform/system.ts";
import { type Problem, toProblem } from "../../protocol/problem.ts";
import type { TerminalSettings, ThemeChoice } from "../../protocol/requests/terminal.ts";
import { loadTheme } from "./themes.ts";

export function preferences(runtime: Runtime): Preferences {
  return new Preferences(runtime);
}

export function keybindingsFile(): string {
  return join(chantoHome(), "keybindings.json");
}

/** The terminal's settings, and what this session has changed in them. */
class Preferences {
  private readonly chosen: { theme?: string; vim?: boolean } = {};
  private reduceMotion?: Promise<boolean>;
  private warned?: string;

  constructor(private readonly runtime: Runtime) {}

  get themeName(): string {
    return this.chosen.theme ?? this.runtime.config.settings.theme;
  }

  get vim(): boolean {
    return this.chosen.vim ?? this.runtime.config.settings.vim_mode;
  }

  async settings(): Promise<TerminalSettings> {
    const { settings, launch } = this.runtime.config;
    const sound = settings.notify_sound;
    const claude = settings.compat.claude ? [join(claudeHome(), "keybindings.json")] : [];
    return {
      inline: settings.tui === "inline",
      theme: this.theme().choice,
      animations: !settings.screen_reader && (settings.animations ?? !(await this.reducesMotion())),
      screenReader: settings.screen_reader,
      showThinking: settings.show_thinking,
      vim: this.vim,
      collapsePastes: settings.collapse_pastes,
      copyOnSelect: settings.copy_on_select,
      keybindingFiles: launch.safeMode ? [] : [...claude, keybindingsFile()],
      desktop: {
        notifications: settings.notifications,
        notifyAfterSecs: settings.notify_after_secs,
        sound: /[/\\]/.test(sound) ? resolvePath(chantoHome(), sound) : sound,
        tabStatus: settings.terminal_status,
      },
    };
  }

  async choose(change: Preferences["chosen"]): Promise<void> {
    Object.assign(this.chosen, change);
    await this.announce();
  }

  async announce(): Promise<void> {
    this.warn();
    this.runtime.emit({ type: "terminal-settings", settings: await this.settings() });
  }

  /** Says, once, why the theme could not be used. */
  warn(): void {
    const { problem } = this.theme();
    if (problem && problem.message !== this.warned)
      this.runtime.notify("warning", {
        ...problem,
        message: `${problem.message.replace(/\.$/, "")}. Using the default theme.`,
      });
    this.warned = problem?.message;
  }

  private theme(): { choice: ThemeChoice; problem?: Problem } {
    try {
      return { choice: loadTheme(this.themeName, this.runtime.config) };
    } catch (error) {
      return { choice: { base: "auto" }, problem: toProblem(error) };
    }
  }

  private async reducesMotion(): Promise<boolean> {
    if (!MACOS) return false;
    const argv = ["/usr/bin/defaults", "read", "com.apple.universalaccess", "reduceMotion"];
    this.reduceMotion ??= runProcess(argv, { timeoutMs: 1000 }).then(({ stdout }) => stdout.trim() === "1");
    return this.reduceMotion;
  }
}
