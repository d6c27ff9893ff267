import { chantoCommand } from "../../test/support/executable.ts";
import { Running } from "../../test/support/running.ts";
import { Scratch } from "../../test/support/scratch.ts";
import type { Body } from "../../test/support/script.ts";
import { type Exchange, Relay } from "./relay.ts";

export interface Target {
  provider: string;
  baseUrl: URL;
  model: string;
  numCtx?: string;
}

export interface Turn {
  /** Chanto's stream-json lines, and the last of them. */
  events: Body[];
  result: Body;
  exchanges: Exchange[];
}

/** The executable in a scratch home, talking to the server through a relay. Each check gets a new one. */
export class Subject extends Scratch {
  readonly relay: Relay;

  constructor(readonly target: Target) {
    super({ env: { CHANTO_API_KEY: process.env.CHANTO_API_KEY } });
    this.relay = new Relay(target.baseUrl);
  }

  /** Runs one turn, however it ends. */
  async attempt(prompt: string, ...flags: string[]): Promise<Turn> {
    const { provider, model, numCtx } = this.target;
    const command = [
      ...chantoCommand(),
      ...["--provider", provider, "--base-url", this.relay.baseUrl, "--model", model],
      ...(numCtx ? ["--num-ctx", numCtx] : []),
      ...["-p", "--output-format", "stream-json", "--include-partial-messages", ...flags],
    ];
    await using chanto = new Running(command, { cwd: this.project, env: this.env });
    chanto.write(prompt);
    const { stderr, events } = await chanto.end();
    const result = events().at(-1);
    if (result?.type !== "result") throw new Error(stderr.trim());
    return { events: events(), result, exchanges: this.relay.exchanges.splice(0) };
  }

  /** Runs one turn, and throws unless it succeeds. */
  async ask(prompt: string, ...flags: string[]): Promise<Turn> {
    const turn = await this.attempt(prompt, ...flags);
    if (turn.result.is_error) throw new Error(turn.result.errors.join(" "));
    return turn;
  }

  /** Asks the server directly. Resolves to nothing if it has no such path. */
  async lookUp(path: string): Promise<Body> {
    const response = await fetch(new URL(path, this.target.baseUrl));
    return response.ok ? response.json().catch(() => undefined) : undefined;
  }

  override async [Symbol.asyncDispose](): Promise<void> {
    this.relay[Symbol.dispose]();
    await super[Symbol.asyncDispose]();
  }
}
