import { readFileSync } from "node:fs";
import type { Agent } from "../../src/agent/agent.ts";
import { runCalls } from "../../src/agent/calls.ts";
import { Turn } from "../../src/agent/turn.ts";
import { chooseTools } from "../../src/app/tools.ts";
import { loadConfig } from "../../src/config/load.ts";
import { textOf } from "../../src/protocol/content.ts";
import type { ResultMessage } from "../../src/protocol/entry.ts";
import type { JsonObject } from "../../src/protocol/json.ts";
import type { Launch } from "../../src/protocol/launch.ts";
import type { Model } from "../../src/protocol/model.ts";
import type { Feature } from "../../src/session/feature.ts";
import { Session } from "../../src/session/session.ts";
import { Store } from "../../src/store/store.ts";
import { Scratch, type ScratchOptions } from "../support/scratch.ts";

export interface WorkbenchOptions extends ScratchOptions {
  settings?: JsonObject;
  launch?: Partial<Launch>;
  features?: Feature[];
  /** The model's context window, which bounds the size of a result. */
  window?: number;
}

export type Result = ResultMessage & { text: string };

/** A real session in a scratch project, whose tools the test calls through the pipeline in a model's place. */
export class Workbench extends Scratch {
  session!: Session;
  private window = 200_000;
  private readonly environment = this.enter();

  static async open(options: WorkbenchOptions = {}): Promise<Workbench> {
    const bench = new Workbench(options);
    const { settings: overrides = {}, features = [] } = options;
    const launch: Launch = { cwd: bench.project, frontend: "print", attends: [], overrides, ...options.launch };
    const config = await loadConfig(launch);
    const store = new Store(true);
    const log = store.create({ root: config.root, cwd: config.cwd });
    bench.window = options.window ?? bench.window;
    bench.session = new Session({ config, store, log, arrival: "startup", tools: chooseTools(launch), features });
    await bench.session.start();
    return bench;
  }

  get agent(): Agent {
    return this.session.agent;
  }

  async call(name: string, input: JsonObject = {}): Promise<Result> {
    const turn = new Turn(this.agent);
    turn.model = { window: async () => this.window } as Model;
    const call = { type: "call", id: crypto.randomUUID(), name, input } as const;
    this.agent.record({ kind: "assistant", content: [call], model: "test", stop: "end" });
    await runCalls(turn, [call]);
    const result = this.agent.context.messages.findLast((message) => message.kind === "result") as ResultMessage;
    return { ...result, text: textOf(result.content) };
  }

  async text(name: string, input: JsonObject = {}): Promise<string> {
    return (await this.call(name, input)).text;
  }

  /** Reads the file, then edits it. */
  async edit(file_path: string, old_string: string, new_string: string, more: JsonObject = {}): Promise<Result> {
    await this.call("Read", { file_path });
    return this.call("Edit", { file_path, old_string, new_string, ...more });
  }

  bytes(name: string): Buffer {
    return readFileSync(this.path(name));
  }

  override async [Symbol.asyncDispose](): Promise<void> {
    await this.session.close();
    this.environment[Symbol.dispose]();
    await super[Symbol.asyncDispose]();
  }
}
