import { inputLines } from "../../../platform/input-lines.ts";
import type { Client, Frontend, Snapshot } from "../../../protocol/client.ts";
import { toBlocks } from "../../../protocol/content.ts";
import { isObject, type JsonObject } from "../../../protocol/json.ts";
import type { Launch } from "../../../protocol/launch.ts";
import { Failure, problemText, toProblem } from "../../../protocol/problem.ts";
import { succeeded } from "../../../protocol/turn.ts";
import { writeJson } from "../output.ts";
import { Printer } from "../printer.ts";
import { exitCodeOf, isError, refusalMessage } from "../result.ts";
import { stamped } from "../stream-json.ts";
import { Calls } from "./calls.ts";
import { changesLaunch, initialized } from "./initialize.ts";
import { notAMessage, parseLine, toSubmission } from "./messages.ts";
import { Prompts } from "./prompts.ts";
import { type Driven, handlerFor } from "./requests.ts";

/** The Agent SDK resumes a session with an empty prompt when it only means to rewind files. */
const EMPTY_PROMPT = "(no content)";

/** Serves a program that writes user messages and control requests to stdin, until that ends. */
export const drive: Frontend = async (host, given) => {
  const lines = inputLines();
  // An `initialize` request is the rest of the command line, so the session opens after it.
  const { value } = await lines.next();
  const first = value ? parseLine(value) : undefined;
  const request = first instanceof Failure || first?.type !== "control_request" ? undefined : first.request;
  const opening = isObject(request) && request.subtype === "initialize" ? request : undefined;
  const attends: Launch["attends"] = given.permissionPromptTool === "stdio" ? ["permission"] : [];
  const launch = { ...(opening ? initialized(given, opening) : given), attends };

  const client = await host.open(launch);
  const driver = new Driver(client, launch, await client.snapshot(), opening);
  const reading = (async () => {
    if (first) await driver.take(first);
    for await (const line of lines) await driver.take(parseLine(line));
  })();
  return driver.run(reading);
};

class Driver implements Driven {
  readonly prompts: Prompts;
  firstModel?: string;

  private readonly printer: Printer;
  private readonly calls: Calls;
  private readonly started: Promise<void>;
  private readonly closing = Promise.withResolvers<void>();
  /** Settles once start-up and the control requests so far are over. Never, if start-up fails. */
  private settled: Promise<void>;
  private rejected = false;

  /** `opening` is the `initialize` request that the launch was made from. */
  constructor(
    readonly client: Client,
    launch: Launch,
    snapshot: Snapshot,
    private readonly opening?: JsonObject,
  ) {
    this.printer = new Printer(client, launch, snapshot);
    this.prompts = new Prompts(client, this.printer);
    this.calls = new Calls(client);
    client.subscribe(snapshot.seq, (event) => {
      this.calls.follow(event);
      if (event.type === "turn-start") this.prompts.onTurnStart();
      if (event.type !== "closing") return;
      this.prompts.withdraw();
      this.closing.resolve();
    });
    this.started = client.send("start").then(() => {
      this.firstModel = this.printer.status.model?.spec;
    });
    this.settled = new Promise((resolve) => this.started.then(resolve, () => {}));
  }

  /** Resolves to the exit code. */
  async run(reading: Promise<void>): Promise<number> {
    const ended = reading.then(() => this.calls.end());
    await Promise.all([this.started, Promise.race([ended, this.closing.promise])]);
    await this.settled;
    await this.prompts.idle();
    await this.printer.idle();
    await this.client.send("close");

    const { outcomes } = this.prompts;
    // The Agent SDK throws at any other code than 0, so there it follows the last result, as in Claude Code.
    if (this.opening) return outcomes.slice(-1).some(isError) ? 1 : 0;
    const failed = outcomes.some((one) => !succeeded(one) && (one.outcome !== "interrupted" || this.printer.cancelled));
    if (failed || this.rejected) return 1;
    const last = outcomes.at(-1);
    return last && succeeded(last) ? exitCodeOf(last) : 0;
  }

  async take(line: JsonObject | Failure): Promise<void> {
    try {
      if (line instanceof Failure) throw line;
      if (line.type === "user") await this.takePrompt(line);
      else if (line.type === "control_request") this.takeRequest(line);
      else if (line.type === "control_response" && isObject(line.response)) this.calls.take(line.response);
      else if (line.type !== "keep_alive" && line.type !== "control_cancel_request")
        throw notAMessage(`The line's type is ${JSON.stringify(line.type ?? null)}, not "user".`);
    } catch (error) {
      const message = problemText(toProblem(error));
      const { status } = this.printer;
      this.rejected = true;
      writeJson(stamped({ type: "error", message }, status.sessionId));
      // The Agent SDK waits for a result to each message.
      if (this.opening && !(line instanceof Failure) && line.type === "user")
        writeJson(stamped(refusalMessage(toProblem(error), status), status.sessionId));
    }
  }

  private async takePrompt(line: JsonObject): Promise<void> {
    const submission = await toSubmission(line);
    const empty = submission.content.length === 0;
    if (empty && !this.opening) throw notAMessage("The message is empty.");
    if (Bun.peek.status(this.closing.promise) !== "pending") return;
    this.prompts.add(empty ? { ...submission, content: toBlocks(EMPTY_PROMPT) } : submission, this.settled);
  }

  private takeRequest({ request_id, request: given }: JsonObject): void {
    const request = isObject(given) ? given : {};
    const respond = (body: JsonObject): void =>
      writeJson({ type: "control_response", response: { request_id, ...body } });
    const refuse = (error: unknown): void => respond({ subtype: "error", error: problemText(toProblem(error)) });
    try {
      const { urgent, run } = handlerFor(request.subtype);
      if (request.subtype === "initialize" && request !== this.opening && changesLaunch(request))
        throw new Failure("The session has started, so initialize can no longer change it.", {
          fix: "Send it as the first line.",
        });
      const answered = (urgent ? Promise.resolve() : this.settled)
        .then(() => run(this, request))
        .then((response) => respond({ subtype: "success", response }), refuse);
      if (!urgent) this.settled = answered;
    } catch (error) {
      refuse(error);
    }
  }
}
