import { readFileSync } from "node:fs";
import type { Environment } from "./scratch.ts";
import type { Body } from "./script.ts";
import { eventually } from "./waiting.ts";

export interface Finished {
  /** 128 plus the signal's number where one killed it. */
  code: number;
  stdout: string;
  stderr: string;
  /** Standard output as one JSON value. */
  json(): Body;
  /** Standard output as lines of JSON. */
  events(): Body[];
}

/** A live process on pipes. */
export class Running {
  stdout = "";
  stderr = "";
  readonly pid: number;
  readonly finished: Promise<Finished>;
  private readonly child: Bun.Subprocess<"pipe", "pipe", "pipe">;

  constructor(command: string[], options: { cwd: string; env: Environment }) {
    // A session of its own keeps it away from the terminal that runs the tests.
    this.child = Bun.spawn(command, { ...options, detached: true, stdin: "pipe", stdout: "pipe", stderr: "pipe" });
    this.pid = this.child.pid;
    this.finished = Promise.all([this.child.exited, this.collect("stdout"), this.collect("stderr")]).then(([code]) => ({
      code,
      stdout: this.stdout,
      stderr: this.stderr,
      json: () => JSON.parse(this.stdout),
      events: () => this.events(),
    }));
  }

  /** The most memory that it has held so far, in bytes. Linux only. `maxRSS` would include its parent's. */
  peakMemory(): number {
    return 1024 * Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${this.pid}/status`, "utf8"))?.[1]);
  }

  /** Once it has ended. Includes the children that it waited for. */
  cpuMs(): number {
    return Number(this.child.resourceUsage()?.cpuTime.total) / 1000;
  }

  /** Can be awaited, to wait until the pipe has taken it all. */
  write(data: string | Uint8Array): unknown {
    this.child.stdin.write(data);
    return this.child.stdin.flush();
  }

  /** Writes one line; an object goes as JSON. */
  send(line: string | object): void {
    this.write(`${typeof line === "string" ? line : JSON.stringify(line)}\n`);
  }

  /** Closes standard input and waits for the exit. */
  end(): Promise<Finished> {
    this.child.stdin.end();
    return this.finished;
  }

  /** Sends a signal and waits for the exit. */
  kill(signal: NodeJS.Signals = "SIGTERM"): Promise<Finished> {
    this.child.kill(signal);
    return this.finished;
  }

  /** Waits for a text on standard output or standard error. */
  async sees(wanted: string | RegExp): Promise<void> {
    const shows = (text: string): boolean =>
      typeof wanted === "string" ? text.includes(wanted) : text.search(wanted) >= 0;
    await this.waitFor(() => shows(this.stdout) || shows(this.stderr), `${wanted}`);
  }

  /** The complete lines of standard output so far, as JSON. */
  events(): Body[] {
    const lines = this.stdout.split("\n").slice(0, -1);
    return lines.map((line) => JSON.parse(line));
  }

  /** Waits for the first line of JSON that matches, or that has this `type`. */
  event(wanted: string | ((event: Body) => boolean)): Promise<Body> {
    const matches = typeof wanted === "string" ? (event: Body) => event.type === wanted : wanted;
    return this.waitFor(() => this.events().find(matches), `the event ${wanted}`);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    // A polite signal first, so that it ends its own children.
    this.child.kill("SIGTERM");
    const timer = setTimeout(() => this.child.kill("SIGKILL"), 3000);
    await this.child.exited;
    clearTimeout(timer);
  }

  waitFor<Value>(probe: () => Value, what: string): Promise<NonNullable<Value>> {
    const describe = (): string => `${what}\n--- stdout\n${this.stdout}\n--- stderr\n${this.stderr}`;
    return eventually(() => {
      const ended = Bun.peek.status(this.finished) !== "pending";
      const value = probe();
      if (!value && ended) throw new Error(`The process ended without ${describe()}`);
      return value;
    }, describe);
  }

  private async collect(name: "stdout" | "stderr"): Promise<void> {
    const decoder = new TextDecoder();
    for await (const chunk of this.child[name]) this[name] += decoder.decode(chunk, { stream: true });
  }
}
