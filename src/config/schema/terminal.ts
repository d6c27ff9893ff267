import * as z from "zod";
import { NOTIFICATION_METHODS, TAB_STATUS_MODES } from "../../protocol/requests/terminal.ts";

export const terminalSettings = {
  tui: z.enum(["fullscreen", "inline"]).default("fullscreen").describe("Take the whole screen, or use the scrollback"),
  theme: z.string().min(1).default("auto").describe("auto, a built-in theme, or the name of a file in themes/"),
  animations: z.boolean().optional().describe("Turn the spinner; unset follows Reduce motion on macOS"),
  screen_reader: z.boolean().default(false).describe("Use the line-based interface, with no redraws"),
  show_thinking: z.boolean().default(true).describe("Show the model's reasoning in the transcript"),
  vim_mode: z.boolean().default(false).describe("Start with modal editing in the prompt"),
  collapse_pastes: z.boolean().default(true).describe("Show a large paste as a tag in the prompt"),
  copy_on_select: z.boolean().default(true).describe("Copy text as soon as it is selected with the mouse"),
  prompt_suggestions: z.boolean().default(false).describe("Offer a next prompt after each turn; one more model call"),
  warm_cache: z.boolean().default(true).describe("Have a local model read its instructions while you type"),
  status_line: z.string().optional().describe("Command that gets JSON on stdin and prints a line for the footer"),
  pr_status: z.boolean().default(true).describe("Ask GitHub, through gh, about the branch's pull request each minute"),
  notifications: z.enum(NOTIFICATION_METHODS).default("auto").describe("How to send desktop notifications"),
  notify_after_secs: z.number().min(0).default(30).describe("Notify when a turn this long ends; 0 never does"),
  notify_sound: z.string().min(1).default("off").describe("off, default, a system sound's name, or a sound file"),
  terminal_status: z.enum(TAB_STATUS_MODES).default("auto").describe("Report the state to the terminal by OSC 7501"),
  keep_awake: z.enum(["working", "always", "never"]).default("working").describe("When to prevent idle sleep"),
};
