import { isAbsolute } from "node:path";
import { type Environment, runProcess } from "../../../platform/process.ts";
import { type TerminalName, terminalName } from "../../../platform/terminal.ts";
import { oneLine } from "../../../platform/text.ts";
import type { DesktopSettings } from "../../../protocol/requests/terminal.ts";

export interface Terminal {
  write(text: string): void;
  env: Environment;
}

const TITLE = "Chanto";
const BELL = "\x07";
const MESSAGE_COLUMNS = 160;
const HELPER_TIMEOUT_MS = 15_000;

const AUTOMATIC: Partial<Record<TerminalName, DesktopSettings["notifications"]>> = {
  iterm: "osc9",
  wezterm: "osc9",
  ghostty: "osc9",
  kitty: "osc9",
  "windows-terminal": "osc9",
  foot: "osc777",
  urxvt: "osc777",
  vte: "osc777",
  "apple-terminal": "system",
};

/** `text` starts with Chanto's own words, so nothing in it can be read as an option or a numbered OSC 9 command. */
export function notify(text: string, { notifications }: DesktopSettings, { write, env }: Terminal): void {
  const message = oneLine(text, MESSAGE_COLUMNS);
  const method = notifications === "auto" ? (AUTOMATIC[terminalName(env)] ?? "bell") : notifications;
  const send = (osc: string): void => write(env.TMUX ? `\x1bPtmux;\x1b${osc}\x1b\\` : osc);
  if (method === "osc9") send(`\x1b]9;${message}${BELL}`);
  if (method === "osc777") send(`\x1b]777;notify;${TITLE};${message.replaceAll(";", ",")}${BELL}`);
  if (method === "bell" || method === "system") write(BELL);
  if (method !== "system") return;
  const mac = ["terminal-notifier", "-title", TITLE, "-message", message];
  // The body of a freedesktop notification is markup.
  runFirst([mac, ["notify-send", TITLE, Bun.escapeHTML(message)]], env);
}

export function playSound(sound: string, env: Environment): void {
  if (sound !== "off") runFirst(players(sound), env);
}

function players(sound: string): string[][] {
  const file = (folder: string, usual: string, extension: string): string =>
    isAbsolute(sound) ? sound : `${folder}${sound === "default" ? usual : sound.replace(/\.\w+$/, "")}${extension}`;
  if (process.platform === "darwin") return [["afplay", file("/System/Library/Sounds/", "Glass", ".aiff")]];
  if (process.platform === "win32") {
    const path = file("C:\\Windows\\Media\\", "notify", ".wav").replace(/['‘’‚‛]/g, "$&$&");
    return [["powershell", "-NoProfile", "-Command", `(New-Object Media.SoundPlayer '${path}').PlaySync()`]];
  }
  const path = file("/usr/share/sounds/freedesktop/stereo/", "complete", ".oga");
  // aplay plays any other format as noise.
  return [["paplay", path], ...(/\.wav$/i.test(path) ? [["aplay", "-q", path]] : [])];
}

/** Runs the first of these programs that is installed. A notification is never worth an error. */
function runFirst(choices: string[][], env: Environment): void {
  const argv = choices.find(([name = ""]) => Bun.which(name, { PATH: env.PATH ?? "" }));
  if (argv) runProcess(argv, { env, timeoutMs: HELPER_TIMEOUT_MS }).catch(() => {});
}
