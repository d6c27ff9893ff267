import { type Options, type Query, query, type SDKUserMessage } from "@anthropic-ai/claude-agent-sdk";
import { type App, type Body, chantoCommand } from "../support/index.ts";

function pointedAt(app: App, options: Options): Options {
  const [executable = "", ...executableArgs] = chantoCommand();
  return { pathToClaudeCodeExecutable: executable, executableArgs, cwd: app.project, env: app.env, ...options };
}

/** Every message of one prompt, up to the program's exit. */
export function ask(app: App, prompt: string, options: Options = {}): Promise<Body[]> {
  return Array.fromAsync(query({ prompt, options: pointedAt(app, options) }));
}

/** A session of the official SDK whose input stays open. */
export class Chat {
  readonly query: Query;
  private next = Promise.withResolvers<SDKUserMessage | undefined>();

  constructor(app: App, options: Options = {}) {
    this.query = query({ prompt: this.input(this.next.promise), options: pointedAt(app, options) });
    app.owned.defer(() => this.query.close());
  }

  /** Returns the message's uuid. */
  send(content: string): string {
    const uuid = crypto.randomUUID();
    this.next.resolve({ type: "user", parent_tool_use_id: null, uuid, message: { role: "user", content } });
    return uuid;
  }

  async until(type: string): Promise<Body> {
    for (;;) {
      const { value } = await this.query.next();
      if (!value) throw new Error(`The session ended without a message of the type ${type}.`);
      if (value.type === type) return value;
    }
  }

  say(content: string): Promise<Body> {
    this.send(content);
    return this.until("result");
  }

  private async *input(first: Promise<SDKUserMessage | undefined>): AsyncGenerator<SDKUserMessage> {
    for (let message = await first; message; message = await this.next.promise) {
      this.next = Promise.withResolvers();
      yield message;
    }
  }
}
