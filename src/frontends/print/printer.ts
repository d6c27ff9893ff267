import type { Client, Snapshot } from "../../protocol/client.ts";
import { callsOf } from "../../protocol/content.ts";
import { type Event, MAIN_AGENT } from "../../protocol/event.ts";
import type { Launch } from "../../protocol/launch.ts";
import { problemText } from "../../protocol/problem.ts";
import type { Status } from "../../protocol/status.ts";
import { type Submission, succeeded, type TurnResult } from "../../protocol/turn.ts";
import { answerWithVerdict } from "../../protocol/verdict.ts";
import type { View } from "../../protocol/view.ts";
import { note, noteEvent } from "./notes.ts";
import { chooseOutput, type Output } from "./output.ts";

/** Writes a session's events to stdout and stderr, and the result of each prompt. */
export class Printer {
  status: Status;
  /** Whether ctrl+c has closed the session. */
  cancelled = false;

  private readonly output: Output;
  private readonly reported = new Set<string>();
  private views: View[] = [];
  private closing = false;
  /** How the main agent's last reply ended, until the next step starts. */
  private reply?: "calls" | "answer";
  private sentBack = 0;
  /** Who began the turn that is owed a result: the program, or the session by itself, as after /edit-prompt. */
  private owed?: "program" | "session";
  /** The events that wait for their turn's opening line. */
  private held?: Event[];
  private change = Promise.withResolvers<void>();
  private ending?: Promise<unknown>;

  constructor(
    private readonly client: Client,
    private readonly launch: Launch,
    { seq, status }: Snapshot,
  ) {
    this.status = status;
    this.output = chooseOutput(launch, () => this.status);
    client.subscribe(seq, (event) => this.follow(event));
    // The first ctrl+c ends the turn and saves it; the second exits at once.
    process.on("SIGINT", () => {
      if (this.cancelled) process.exit(1);
      this.cancelled = true;
      void client.send("close");
    });
  }

  async answer(submission: Submission): Promise<TurnResult> {
    await this.idle();
    await this.begin(submission);
    this.owed = "program";
    return this.end(await this.client.send("submit", submission));
  }

  /** Resolves once a turn that started by itself has had its result. */
  async idle(): Promise<void> {
    if (this.launch.inputFormat !== "stream-json") return;
    while (this.status.busy) await this.change.promise;
    await this.ending;
  }

  private async begin(submission?: Submission): Promise<void> {
    await this.output.begin?.(this.client, submission);
    this.views = [];
    this.reply = undefined;
    this.sentBack = 0;
  }

  private async end(result: TurnResult): Promise<TurnResult> {
    const { launch, output } = this;
    const { problem, outcome } = result;
    if (problem && !this.reported.has(problem.message))
      note(`${succeeded(result) ? "" : "Error: "}${problemText(problem)}`);
    if (problem?.detail && (launch.verbose || launch.debug)) note(problem.detail);
    this.reported.clear();
    // Stopped from outside, as by SIGTERM: there is no result.
    if (this.closing && outcome === "interrupted" && !this.cancelled) return result;
    const text = result.steps === 0 && this.views.length > 0 ? await viewsText(this.views) : result.text;
    // There stdout holds the JSON alone.
    if (result.verdict && launch.jsonSchema) note(result.verdict.line);
    const answer = launch.jsonSchema ? text : answerWithVerdict({ ...result, text });
    output.end({ ...result, text: answer, duringCalls: this.reply === "calls", sentBack: this.sentBack });
    return result;
  }

  /** Opens a turn that the program did not ask for, as it would one that it did. */
  private async beginUnprompted(): Promise<void> {
    const held: Event[] = [];
    this.held = held;
    this.owed = "session";
    // The result of the turn before it may still be on its way.
    await Bun.sleep(0);
    await this.begin().catch(() => {});
    this.held = undefined;
    for (const event of held) this.follow(event);
  }

  private followTurns(event: Event): void {
    if (event.type === "status" && event.change.busy === false) {
      this.change.resolve();
      this.change = Promise.withResolvers();
    }
    const isPrompt = event.type === "entry" && event.entry.kind === "user";
    if (isPrompt && !this.owed && this.status.busy) void this.beginUnprompted();
    if (event.type !== "turn-end") return;
    if (this.owed === "session") this.ending = this.end(event.result);
    this.owed = undefined;
  }

  private follow(event: Event): void {
    if (this.held) return void this.held.push(event);
    if (event.agent === MAIN_AGENT && this.launch.inputFormat === "stream-json") this.followTurns(event);
    const { verbose = false, outputFormat = "text" } = this.launch;
    this.closing ||= event.type === "closing";
    if (event.type === "status") this.status = { ...this.status, ...event.change };
    if (event.type === "view") this.views.push(event.view);
    if (event.type === "notice") this.reported.add(event.message);
    if (event.agent === MAIN_AGENT) this.followReplies(event);
    noteEvent(event, verbose && outputFormat === "text" && !this.status.quiet);
    this.output.event?.(event);
  }

  private followReplies(event: Event): void {
    if (event.type === "step-start") {
      if (this.reply === "answer") this.sentBack++;
      this.reply = undefined;
    }
    if (event.type === "entry" && event.entry.kind === "assistant" && event.entry.stop === "end")
      this.reply = callsOf(event.entry.content).length > 0 ? "calls" : "answer";
  }
}

async function viewsText(views: View[]): Promise<string> {
  const { bareText } = await import("../../view/bare.ts");
  return bareText({ kind: "group", views });
}
