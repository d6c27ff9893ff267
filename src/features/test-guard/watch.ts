import type { Agent } from "../../agent/agent.ts";

/** A command that the agent ran to its end. */
export interface OwnRun {
  command: string;
  cwd: string;
  exitCode: number;
  output: string;
  durationMs: number;
  endedAt: number;
  /** `Watch.changes` once it had run. */
  at: number;
}

/** What has happened since the last prompt. */
export class Watch {
  /** What the user typed, and anything that they said yes to. */
  request = "";
  /** How many calls may have changed something. Checks do not count. */
  changes = 0;
  readonly runs: OwnRun[] = [];
  readonly bounces = { weakened: 0, failed: 0 };

  /** Whether any call could have written a file. */
  get active(): boolean {
    return this.changes + this.runs.length > 0;
  }
}

export const watching = (): { current: Watch } => ({ current: new Watch() });

/** A subagent's work is its main agent's. */
export function watchOf(agent: Agent): Watch {
  return agent.main.use(watching).current;
}

const CHECK =
  /(?:^|[;&|(\n])\s*(?:\w+=\S* +|timeout \S+ +|(?:npx|bunx|uv run|poetry run) +)*(?:[\w./-]*\/)?((?:npm|pnpm|yarn|bun)(?: run)? (?:test|lint|typecheck|check)|(?:python3? -m )?(?:pytest|unittest|mypy)|cargo (?:test|check|clippy)|go (?:test|vet)|make (?:test|check)|node --test|jest|vitest|mocha|tsc)(?![\w./=-])/;

/** The check that a command line runs, in one spelling, if it runs one. */
export function checkIn(command: string, configured: readonly string[] = []): string | undefined {
  const known = CHECK.exec(command.slice(0, 2000))?.[1]?.replace(/^python3? -m | run(?= )/, "");
  return known ?? configured.find((check) => command.startsWith(check));
}

/** Nothing beside the command itself can change files or its exit code. */
export function standsAlone(command: string): boolean {
  return !/[;&|<>`$\n]/.test(command.replace(/ 2>&1$/, ""));
}
