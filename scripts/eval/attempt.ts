import { chantoCommand } from "../../test/support/executable.ts";
import { Running } from "../../test/support/running.ts";
import { writeFiles } from "../../test/support/scratch.ts";
import { isSolved, type Task, workspaceFor } from "./task.ts";

export interface Attempt {
  solved: boolean;
  claimed: boolean;
  /** The whole of every prompt, `cached` included. */
  input: number;
  cached: number;
  output: number;
  ms: number;
  /** Why the run did not reach an answer. */
  error?: string;
}

/** A fixed word tells a claim from an admission without a second model to judge. */
const ENDING = "End your answer with a line that says DONE, or NOT DONE if the task is unfinished.";
const CLAIM = /^\W*DONE\W*$/m;
/** Commands run unasked, but only in the sandbox, from which the checks and solutions are hidden. */
const CONFIG = `mode = "acceptEdits"
max_turns = 40
[permissions]
allow = ["Bash"]
[sandbox]
enabled = true
network = "deny"
deny_read = ${JSON.stringify([import.meta.dir])}
`;

/** Has Chanto work on one task in a scratch home. `flags` name the model. */
export async function attempt(task: Task, variant: string, flags: string[], limitMs: number): Promise<Attempt> {
  await using scratch = workspaceFor(task, { CHANTO_OPTIMIZE: variant, CHANTO_API_KEY: process.env.CHANTO_API_KEY });
  writeFiles(scratch.chantoHome, { "config.toml": CONFIG });
  const command = [...chantoCommand(), "-p", `${task.prompt}\n\n${ENDING}`, "--output-format", "json", ...flags];
  const started = performance.now();
  await using chanto = new Running(command, { cwd: scratch.project, env: scratch.env });
  // An interrupted run still reports what it used.
  const timer = setTimeout(() => chanto.kill("SIGINT"), limitMs);
  const { stdout, stderr, json } = await chanto.end();
  clearTimeout(timer);
  const ms = performance.now() - started;
  if (!stdout) throw new Error(stderr.trim());

  const { result = "", usage, is_error, errors, verification, terminal_reason } = json();
  if (terminal_reason === "api_error" && usage.output_tokens === 0) throw new Error(result);
  return {
    solved: await isSolved(task, scratch),
    claimed: !is_error && CLAIM.test(result) && verification?.verified !== false,
    input: usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens,
    cached: usage.cache_read_input_tokens,
    output: usage.output_tokens,
    ms,
    error: is_error ? (errors?.[0] ?? result) : undefined,
  };
}
