import type { Options, Query, SDKMessage } from "@anthropic-ai/claude-agent-sdk";
import type { Files } from "../../test/support/scratch.ts";
import type { Step } from "../../test/support/script.ts";

export interface CommandRun {
  args: string[];
  stdin?: string;
  /** Sent once the model has been asked. */
  signal?: NodeJS.Signals;
}

export interface SdkRun {
  prompt: string;
  /** `record` keeps what a callback was given, to be compared like a hook's input. */
  options?(record: (input: object) => void): Options;
  /** Sees each message while the input is still open. */
  onMessage?(message: SDKMessage, query: Query): Promise<unknown> | undefined;
}

/** In files, arguments and the script, `PROJECT` stands for the project's folder. */
export interface Scenario {
  name: string;
  files?: Files;
  homeFiles?: Files;
  /** By default the project is one that the user has trusted in Claude Code. */
  untrusted?: boolean;
  /** Once it has run out, the model says "done". */
  script?: Step[];
  runs: (CommandRun | SdkRun)[];
  /** Texts to look for in the model's last request. One that starts with a quote is a piece of its JSON. */
  watch?: string[];
}

export const PROJECT = "%PROJECT%";
export const SESSION_ID = "5f0c1d3e-7a52-4b6c-9d18-2e4f6a8b0c1d";
/** The uuid of the prompt in an SDK run. */
export const PROMPT_ID = "0b9d7c52-63e1-4f8a-a5c4-91d2e3f4a5b6";

/** A hook command that keeps its input for comparison. */
export const RECORD = 'cat >> "$HOOK_INPUTS"; echo >> "$HOOK_INPUTS"';

export function text(...args: string[]): CommandRun {
  return { args: ["-p", ...args] };
}

export function json(...args: string[]): CommandRun {
  return text(...args, "--output-format", "json");
}

export function stream(...args: string[]): CommandRun {
  return text(...args, "--output-format", "stream-json", "--verbose");
}

export function settings(values: object, file = ".claude/settings.json"): Files {
  return { [file]: JSON.stringify(values) };
}

export function bash(command: string): Step {
  return { calls: [{ name: "Bash", input: { command } }] };
}

export function write(name: string, content = "new\n"): Step {
  return { calls: [{ name: "Write", input: { file_path: `${PROJECT}/${name}`, content } }] };
}

export function read(name: string): Step {
  return { calls: [{ name: "Read", input: { file_path: `${PROJECT}/${name}` } }] };
}
