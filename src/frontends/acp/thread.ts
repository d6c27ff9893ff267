import type * as acp from "@agentclientprotocol/sdk";
import { methods } from "@agentclientprotocol/sdk";
import type { Client, Snapshot } from "../../protocol/client.ts";
import type { ClientCall } from "../../protocol/client-call.ts";
import { type Event, MAIN_AGENT } from "../../protocol/event.ts";
import { Failure, toProblem } from "../../protocol/problem.ts";
import type { Status } from "../../protocol/status.ts";
import type { TurnResult } from "../../protocol/turn.ts";
import { requestError } from "./errors.ts";
import { Narrator } from "./narrator.ts";
import { type Editor, Outbox } from "./outbox.ts";
import { toSubmission } from "./prompt.ts";
import { Questions } from "./questions.ts";
import { commandsFor, configOptions, modeOf, modeState, stateUpdates } from "./state.ts";

interface Owner {
  /** The thread has worked in this session, or moved to it. */
  continues(sessionId: string): void;
  closing(): void;
}

/** One session, as the editor knows it. */
export class Thread {
  status: Status;

  private readonly outbox: Outbox;
  private readonly narrator: Narrator;
  private readonly questions: Questions;
  private readonly firstQuestion = Promise.withResolvers<void>();
  /** The prompts that await their response. */
  private readonly prompts = new Set<{ cancelled: boolean }>();
  /** What the model picker offers, by spec. */
  private readonly models = new Map<string, string>();
  private started: Promise<void> = Promise.resolve();
  private conversation: string;
  /** How many commands are running for the editor's own controls, which show the outcome themselves. */
  private unspoken = 0;
  private closedByEditor = false;

  constructor(
    readonly id: string,
    private readonly client: Client,
    { status, seq }: Snapshot,
    private readonly editor: Editor,
    private readonly owner: Owner,
  ) {
    this.status = status;
    this.conversation = status.sessionId;
    this.outbox = new Outbox(editor, id);
    this.narrator = new Narrator(this, editor.offers, (update) => this.outbox.send(update));
    this.questions = new Questions(id, editor, this.narrator, {
      answer: (id, answer) => void client.send("answer", { id, answer }),
      cancel: () => this.cancel(),
    });
    client.subscribe(seq, (event) => this.follow(event));
  }

  /** Resolves once the session has started, or has a question that must wait until the editor knows of it. */
  async start(): Promise<void> {
    this.started = this.client.send("start").finally(() => this.questions.startIsOver());
    try {
      await Promise.race([this.started, this.firstQuestion.promise]);
      await this.offerModels("knownModels");
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  async replay(): Promise<void> {
    const snapshot = await this.client.snapshot({ entries: true });
    new Narrator(this, this.editor.offers, (update) => this.outbox.sendNow(update)).replay(snapshot);
  }

  /** The response to the request that opened it. The updates so far follow that. */
  reveal(): acp.LoadSessionResponse {
    setImmediate(() => this.outbox.release());
    this.showState();
    this.started
      .then(() => Promise.all([this.showCommands(), this.offerModels("servedModels")]))
      .catch((error: unknown) => this.narrator.notice("error", toProblem(error)));
    return { modes: modeState(this.status), configOptions: configOptions(this.status, this.models) };
  }

  async prompt(blocks: acp.ContentBlock[], signal: AbortSignal): Promise<acp.PromptResponse> {
    const prompt = { cancelled: false };
    const cancel = (): void => this.cancel();
    this.prompts.add(prompt);
    signal.addEventListener("abort", cancel);
    try {
      const submission = await toSubmission(blocks, this.status.cwd);
      if (prompt.cancelled) return { stopReason: "cancelled" };
      this.narrator.prompted();
      this.questions.resume();
      const result = await this.client.send("submit", submission);
      return { stopReason: prompt.cancelled ? "cancelled" : this.stopReason(result) };
    } finally {
      signal.removeEventListener("abort", cancel);
      this.prompts.delete(prompt);
    }
  }

  cancel(): void {
    for (const prompt of this.prompts) prompt.cancelled = true;
    void this.client.send("interrupt");
  }

  async configure(option: string, value: string): Promise<acp.SessionConfigOption[]> {
    this.questions.resume();
    await this.started;
    if (option === "mode") await this.client.send("setMode", { mode: modeOf(value) });
    else for (const command of commandsFor(option, value)) await this.runUnspoken(command);
    // The editor may already show a choice that the user then backed out of.
    if (option === "mode" && this.status.mode !== value)
      this.outbox.send({ sessionUpdate: "current_mode_update", currentModeId: this.status.mode });
    return configOptions(this.status, this.models);
  }

  async rename(title: string): Promise<string> {
    await this.runUnspoken({ name: "rename", words: [title] });
    return this.status.title ?? title;
  }

  close(): Promise<void> {
    this.closedByEditor = true;
    return this.client.send("close");
  }

  private follow(event: Event): void {
    if (event.type === "view" && this.unspoken > 0) return;
    this.narrator.follow(event);
    if (event.type === "interaction") {
      this.firstQuestion.resolve();
      this.questions.add(event.interaction);
    } else if (event.type === "interaction-end") this.questions.remove(event.id);
    else if (event.type === "client-call") void this.readBuffer(event.call);
    else if (event.type === "closing") {
      this.owner.closing();
      if (!this.closedByEditor) this.narrator.show({ kind: "text", text: "The session has ended in this editor." });
    }
    if (event.agent !== MAIN_AGENT) return;

    if (event.type === "status") {
      this.status = { ...this.status, ...event.change };
      this.showState(event.change);
      if (event.change.mcpServers) void this.showCommands();
    } else if (event.type === "turn-end") {
      const { outcome, problem } = event.result;
      const isResponse = outcome === "failed" && this.prompts.size + this.unspoken > 0;
      if (problem && !isResponse) this.narrator.problem(problem);
      void this.showCommands();
      this.keepPlace();
    } else if (event.type === "reset") {
      const moved = this.conversation !== this.status.sessionId;
      this.conversation = this.status.sessionId;
      this.narrator.reset(moved);
      this.keepPlace();
    }
  }

  private keepPlace(): void {
    try {
      this.owner.continues(this.status.sessionId);
    } catch (error) {
      const message = `This thread will load its earlier session next time: ${toProblem(error).message}`;
      this.narrator.notice("warning", { message, fix: "This session is saved too, and is in the history." });
    }
  }

  /** Throws for a failure that the user has not been shown. */
  private stopReason({ outcome, problem, steps }: TurnResult): acp.StopReason {
    if (outcome === "interrupted" || outcome === "withdrawn") return "cancelled";
    if (outcome === "step-limit") return "max_turn_requests";
    if (outcome === "stopped" && steps === 0) return "refusal";
    if (outcome !== "failed" || !problem || this.narrator.hasReported(problem)) return "end_turn";
    if (problem.code !== "output-limit") throw requestError(problem);
    this.narrator.problem(problem);
    return "max_tokens";
  }

  private async runUnspoken(command: { name: string; words: string[] }): Promise<void> {
    this.unspoken++;
    const { problem } = await this.client.send("command", command).finally(() => this.unspoken--);
    if (problem) throw new Failure(problem.message, problem);
  }

  private showState(change: Partial<Status> = this.status): void {
    for (const update of stateUpdates(this.status, change, this.models)) this.outbox.sendIfChanged(update);
  }

  private async offerModels(source: "knownModels" | "servedModels"): Promise<void> {
    for (const { spec, detail } of await this.client.send(source)) this.models.set(spec, detail);
    this.showState({ model: this.status.model });
  }

  private async showCommands(): Promise<void> {
    const commands = await this.client.send("commands").catch(() => []);
    // An editor refuses a command that is not listed, so the aliases are too.
    const availableCommands = commands.flatMap(({ name, aliases = [], args, summary: description }) =>
      [name, ...aliases].map((name) => ({ name, description, input: args ? { hint: args } : undefined })),
    );
    if (commands.length > 0)
      this.outbox.sendIfChanged({ sessionUpdate: "available_commands_update", availableCommands });
  }

  private async readBuffer({ id, name, payload }: ClientCall): Promise<void> {
    if (name !== "buffer") return;
    const reply = await this.editor.peer
      .request(methods.client.fs.readTextFile, { sessionId: this.id, ...payload })
      .then(
        ({ content }) => ({ id, value: { text: content } }),
        (error: unknown) => ({ id, error: toProblem(error).message }),
      );
    await this.client.send("reply", reply);
  }
}
