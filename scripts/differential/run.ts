import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { query, type SDKUserMessage } from "@anthropic-ai/claude-agent-sdk";
import { ModelServer } from "../../test/support/model-server.ts";
import { Running } from "../../test/support/running.ts";
import { type Environment, Scratch, writeFiles } from "../../test/support/scratch.ts";
import type { Body } from "../../test/support/script.ts";
import { AGENTS, type Agent } from "../bench/agents.ts";
import { type CommandRun, PROJECT, PROMPT_ID, type Scenario, type SdkRun } from "./scenario.ts";

const MODEL = "claude-sonnet-4-5";
const RUN_TIMEOUT_MS = 90_000;
const claude = AGENTS.find(({ name }) => name === "claude") as Agent;

/** What a scenario left behind, with the project's folder written as `PROJECT`. */
export interface Trace {
  runs: { code: number; stdout: string; stderr: string }[];
  /** The body of each request to the model. */
  requests: string[];
  hookInputs: Body[];
  files: Record<string, string>;
}

interface Place {
  executable: string;
  cwd: string;
  env: Environment;
  server: ModelServer;
  record(input: object): void;
}

/** Both programs get the same home, project, environment and arguments: a set-up made for Claude Code. */
export async function runScenario(executable: string, scenario: Scenario): Promise<Trace> {
  await using scratch = new Scratch();
  const { project, home, root } = scratch;
  const placed = <Value>(value: Value): Value => JSON.parse(JSON.stringify(value).replaceAll(PROJECT, project));
  const script = placed(scenario.script ?? []).map((step, turn) =>
    typeof step === "object" && "calls" in step
      ? {
          ...step,
          calls: step.calls?.map((call, index) => ({ ...call, id: `toolu_0123456789abcdefghij${turn}${index}` })),
        }
      : step,
  );
  await using server = new ModelServer({ wire: "messages", models: [MODEL], script, otherwise: "done" });
  const { homeFiles, env } = claude.setUp(server, scenario.untrusted ? [] : [project]);
  writeFiles(home, { ...homeFiles, ...placed(scenario.homeFiles ?? {}) });
  scratch.write(placed(scenario.files ?? {}));

  const hookLog = join(root, "hook-inputs");
  const recorded: object[] = [];
  const place: Place = {
    executable,
    cwd: project,
    env: { ...scratch.env, ...env, ANTHROPIC_MODEL: MODEL, HOOK_INPUTS: hookLog },
    server,
    record: (input) => recorded.push(input),
  };
  const runs = [];
  for (const run of scenario.runs)
    runs.push(await ("args" in run ? runCommand(placed(run), place) : runSdk(run, place)));

  const names = [...new Bun.Glob("**").scanSync({ cwd: project, dot: true })].sort();
  const trace: Trace = {
    runs,
    requests: server.requests.map(({ raw }) => raw),
    hookInputs: [...(existsSync(hookLog) ? Bun.JSONL.parse(readFileSync(hookLog, "utf8")) : []), ...recorded],
    files: Object.fromEntries(names.map((name) => [name, scratch.read(name)])),
  };
  return JSON.parse(JSON.stringify(trace).replaceAll(project, PROJECT));
}

async function runCommand({ args, stdin, signal }: CommandRun, place: Place): Promise<Trace["runs"][0]> {
  await using running = new Running([place.executable, ...args], place);
  const timer = setTimeout(() => running.kill("SIGKILL"), RUN_TIMEOUT_MS);
  if (stdin) running.write(stdin);
  const finished = running.end();
  if (signal) await place.server.request(0).then(() => running.kill(signal));
  const { code, stdout, stderr } = await finished;
  clearTimeout(timer);
  return { code, stdout, stderr };
}

/** The SDK hides the exit code, and throws for any but 0. */
async function runSdk({ prompt, options, onMessage }: SdkRun, place: Place): Promise<Trace["runs"][0]> {
  const { executable, cwd, env, record } = place;
  const answered = Promise.withResolvers<void>();
  async function* input(): AsyncGenerator<SDKUserMessage> {
    yield { type: "user", parent_tool_use_id: null, uuid: PROMPT_ID, message: { role: "user", content: prompt } };
    await answered.promise;
  }
  const abortController = new AbortController();
  const timer = setTimeout(() => abortController.abort(), RUN_TIMEOUT_MS);
  const session = query({
    prompt: input(),
    options: { pathToClaudeCodeExecutable: executable, cwd, env, abortController, ...options?.(record) },
  });
  let stdout = "";
  try {
    for await (const message of session) {
      stdout += `${JSON.stringify(message)}\n`;
      const reply = await onMessage?.(message, session)?.catch(() => "refused");
      if (reply !== undefined) record({ reply });
      if (message.type === "result") answered.resolve();
    }
    return { code: 0, stdout, stderr: "" };
  } catch (error) {
    return { code: 1, stdout, stderr: String(error) };
  } finally {
    clearTimeout(timer);
  }
}
