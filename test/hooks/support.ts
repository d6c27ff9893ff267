import { App, type AppOptions } from "../support/index.ts";

type Table = Record<string, object[]>;

/** A hook that adds its input to `seen.jsonl` in the project. */
export const RECORD = 'cat >> "$CLAUDE_PROJECT_DIR/seen.jsonl"';

export const run = (command: string, more: object = {}, matcher?: string) => ({
  matcher,
  hooks: [{ type: "command", command, ...more }],
});

export const prints = (output: object) => `echo '${JSON.stringify(output)}'`;
export const specific = (output: object) => prints({ hookSpecificOutput: output });

/** An app with these hooks in the user's Claude Code settings. */
export function withHooks(hooks: Table, options: AppOptions = {}) {
  const config = `${options.config ?? ""}\n[sandbox]\nenabled = false\n`;
  const homeFiles = { ".claude/settings.json": JSON.stringify({ hooks }), ...options.homeFiles };
  return new App({ ...options, config, homeFiles });
}

export const jsonLines = (text: string) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

export const seen = (app: App) => (app.exists("seen.jsonl") ? jsonLines(app.read("seen.jsonl")) : []);
