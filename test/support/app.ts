import type { Launch } from "../../src/protocol/launch.ts";
import { chantoCommand } from "./executable.ts";
import { LocalSession } from "./local-session.ts";
import { ModelServer, type ServerOptions } from "./model-server.ts";
import { type Finished, Running } from "./running.ts";
import { type Environment, Scratch, type ScratchOptions, writeFiles } from "./scratch.ts";

export interface AppOptions extends ScratchOptions, ServerOptions {
  /** The user's `config.toml`. `provider`, `base_url` and `model` name the scripted server unless it sets them. */
  config?: string | ((server: ModelServer) => string);
  /** `false` adds nothing to `config`. */
  connect?: boolean;
}

export interface RunOptions {
  /** Relative to the project. */
  cwd?: string;
  env?: Environment;
}

/** Chanto in a scratch home and project, set up to use a scripted model. Declare it with `await using`. */
export class App extends Scratch {
  readonly server: ModelServer;
  /** Whatever is added here ends before the server stops and the folders go. */
  readonly owned: AsyncDisposableStack = new AsyncDisposableStack();

  constructor(options: AppOptions = {}) {
    super(options);
    this.server = this.owned.use(new ModelServer(options));
    // A bare model name means Ollama, and that must never be the developer's own.
    this.env.OLLAMA_HOST ??= this.server.origin;
    const { config = "", connect = true } = options;
    const own = typeof config === "string" ? config : config(this.server);
    const text = (connect ? connection(this.server, own) : "") + own;
    if (text) writeFiles(this.chantoHome, { "config.toml": text });
  }

  /** Starts Chanto with standard input open. */
  start(args: string[], { cwd = ".", env }: RunOptions = {}): Running {
    const options = { cwd: this.path(cwd), env: { ...this.env, ...env } };
    return this.owned.use(new Running([...chantoCommand(), ...args], options));
  }

  /** Runs Chanto to its end. */
  run(args: string[], options: RunOptions & { stdin?: string | Uint8Array } = {}): Promise<Finished> {
    const running = this.start(args, options);
    if (options.stdin) running.write(options.stdin);
    return running.end();
  }

  /** Runs `chanto -p PROMPT FLAGS…` to its end. */
  print(prompt: string, ...flags: string[]): Promise<Finished> {
    return this.run(["-p", prompt, ...flags]);
  }

  /**
   * Opens and starts a session in this process, which takes on the scratch environment until the app is disposed.
   * `answers` go to the first questions, those of start-up included.
   */
  async open(launch: Partial<Launch> = {}, answers: LocalSession["answers"] = []): Promise<LocalSession> {
    this.owned.use(this.enter());
    const { LocalHost } = await import("../../src/app/host.ts");
    const host = new LocalHost();
    this.owned.defer(() => host.close());
    const attends: Launch["attends"] = ["confirm", "select", "input", "permission"];
    const session = new LocalSession(
      await host.open({ cwd: this.project, frontend: "tui", attends, overrides: {}, ...launch }),
    );
    session.answers.push(...answers);
    await session.client.send("start");
    return session;
  }

  override async [Symbol.asyncDispose](): Promise<void> {
    await this.owned.disposeAsync();
    await super[Symbol.asyncDispose]();
  }
}

/** The lines that point Chanto at the server, less those that `config` has at its top level. */
function connection({ provider, baseUrl, model }: ModelServer, config: string): string {
  const [topLevel = ""] = config.split(/^\s*\[/m);
  return Object.entries({ provider, base_url: baseUrl, model })
    .filter(([key]) => !new RegExp(`^\\s*${key}\\s*=`, "m").test(topLevel))
    .map(([key, value]) => `${key} = "${value}"\n`)
    .join("");
}
