import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { replaceFile, saveSetting } from "../../config/write.ts";
import { chantoHome, withTilde } from "../../platform/paths.ts";
import { WINDOWS } from "../../platform/system.ts";
import { plural } from "../../platform/text.ts";
import { textOf } from "../../protocol/content.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Command } from "../../session/command.ts";
import { quote } from "../../workspace/shell/quote.ts";
import { keybindingsFile, preferences } from "./preferences.ts";
import { terminalSetup } from "./setup.ts";
import STATUS_LINE_PROMPT from "./statusline-prompt.md" with { type: "text" };
import { loadTheme, themeNames } from "./themes.ts";

const copy: Command = {
  name: "copy",
  args: "[n]",
  summary: "Copy the last reply, or the nth from last",
  duringTurn: true,
  run({ agent, args, show }) {
    if (!/^([1-9]\d*)?$/.test(args))
      throw new Failure(`"${args}" is not a reply's number.`, { fix: "/copy 2 copies the one before last." });
    const replies = agent.log
      .all("assistant")
      .map(({ content }) => textOf(content).trim())
      .filter(Boolean);
    const text = replies.at(-Number(args || 1));
    if (!text)
      throw new Failure(
        replies.length > 0 ? `Replies go back only to /copy ${replies.length}.` : "There is no reply to copy yet.",
      );
    agent.emit({ type: "clipboard", text });
    show({ kind: "text", text: `Copied ${plural(text.split("\n").length, "line")}.`, tone: "dim" });
  },
};

const theme: Command = {
  name: "theme",
  args: "[name]",
  summary: "List the colour themes, or switch for this session",
  duringTurn: true,
  async run({ session: { runtime }, args, ask, show }) {
    const own = runtime.use(preferences);
    const options = themeNames(runtime.config).map((name) => ({
      value: name,
      label: name,
      detail: name === own.themeName ? "current" : name === "auto" ? "follows the terminal" : undefined,
    }));
    if (!args && runtime.config.launch.frontend !== "tui") {
      show({ kind: "table", rows: options.map(({ label, detail = "" }) => [label, detail]) });
      return;
    }
    const name =
      args || (await ask({ kind: "select", title: "Theme", options, initial: own.themeName, filter: "" }))?.values[0];
    if (!name) return;
    loadTheme(name, runtime.config);
    await own.choose({ theme: name });
    show(`The theme is ${name} for this session. To keep it: /config theme ${name}`);
  },
};

const vim: Command = {
  name: "vim",
  summary: "Turn modal editing in the prompt on or off",
  duringTurn: true,
  async run({ session: { runtime }, show }) {
    if (runtime.config.launch.frontend !== "tui") throw new Failure("Only the terminal UI has modal editing.");
    const own = runtime.use(preferences);
    await own.choose({ vim: !own.vim });
    show(
      own.vim
        ? "Vim keys are on: esc for normal mode, i to insert. To keep them: /config vim_mode true"
        : "Vim keys are off.",
    );
  },
};

const keybindings: Command = {
  name: "keybindings",
  summary: "Create your keybindings file, or show where it is",
  duringTurn: true,
  run({ session, show }) {
    const path = keybindingsFile();
    const exists = existsSync(path);
    if (!exists) replaceFile(path, `${JSON.stringify({ bindings: [{ context: "Chat", bindings: {} }] }, null, 2)}\n`);
    const effect = session.runtime.config.launch.safeMode
      ? "Safe mode does not read it."
      : "Changes apply as you save.";
    show(
      `${exists ? "Your keybindings are in" : "Created"} ${withTilde(path)}. ${effect}\nA binding looks like "ctrl+e": "chat:externalEditor", and null unbinds a key.`,
    );
  },
};

const statusline: Command = {
  name: "statusline",
  args: "[description]",
  summary: "Have the model write a status line script",
  async run({ session, args, prompt, show }) {
    const path = join(chantoHome(), WINDOWS ? "statusline.ps1" : "statusline.sh");
    const modified = (): number | undefined => statSync(path, { throwIfNoEntry: false })?.mtimeMs;
    const before = modified();
    const shell = process.env.SHELL ?? "the shell";
    const wish =
      args || `what my shell prompt shows (PS1, in the start-up files of ${shell}), without its final $ or >`;
    await prompt(STATUS_LINE_PROMPT.replace("{path}", () => path).replace("{wish}", () => wish));
    if (modified() === before)
      throw new Failure(`${withTilde(path)} was not written, so the status line is as it was.`);
    const file = saveSetting(
      "user",
      "status_line",
      WINDOWS ? `& '${path.replaceAll("'", "''")}'` : `bash ${quote(path)}`,
    );
    await session.reconfigure();
    show(`Set status_line in ${withTilde(file)}.`);
  },
};

export const TERMINAL_COMMANDS: Command[] = [copy, theme, vim, keybindings, statusline, terminalSetup];
