import * as acp from "@agentclientprotocol/sdk";
import schema from "@agentclientprotocol/sdk/schema/v1/schema.json";
import { Ajv2020 } from "ajv/dist/2020.js";
import { type App, type Body, chantoCommand, eventually } from "../support/index.ts";

const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema({ $defs: schema.$defs }, "acp");
const SHAPES: Record<string, string> = {
  "session/update": "SessionNotification",
  "session/request_permission": "RequestPermissionRequest",
  "elicitation/create": "CreateElicitationRequest",
  "fs/read_text_file": "ReadTextFileRequest",
  "$/cancel_request": "CancelRequestNotification",
};

/** A button's name or kind, or a function for an answer that takes its time. */
type Choice = string | ((signal: AbortSignal) => Promise<acp.RequestPermissionResponse>);

/** The official SDK's client, on the pipes of `chanto acp`. */
export class Editor {
  /** Every line of standard output. */
  readonly lines: Body[] = [];
  readonly asked: Body[] = [];
  /** For the next approvals, and for the next forms. */
  readonly choices: Choice[] = [];
  readonly forms: acp.CreateElicitationResponse[] = [];
  /** By absolute path; any other file is as on disk. */
  readonly buffers = new Map<string, string>();
  readonly child: Bun.Subprocess<"pipe", "pipe", "pipe">;
  readonly agent: acp.ClientContext;
  initialized: Body;
  /** The session that the short methods are about. */
  sessionId = "";
  private readonly faults: string[] = [];

  constructor(
    private readonly app: App,
    flags: string[],
  ) {
    // Editors start an agent outside the project.
    const options = { cwd: app.home, env: app.env, detached: true };
    this.child = Bun.spawn([...chantoCommand(), "acp", ...flags], { ...options, stdio: ["pipe", "pipe", "pipe"] });
    const { session, elicitation, fs } = acp.methods.client;
    const output = new WritableStream<Uint8Array>({ write: (bytes) => this.write(bytes) });
    this.agent = acp
      .client({ name: "test" })
      .onNotification(session.update, () => {})
      .onRequest(session.requestPermission, ({ params, signal }) => this.choose(params, signal))
      .onRequest(elicitation.create, ({ params }) => {
        this.asked.push(params);
        return this.forms.shift() ?? { action: "cancel" };
      })
      .onRequest(fs.readTextFile, ({ params: { path } }) => ({ content: this.buffers.get(path) ?? app.read(path) }))
      .connect(acp.ndJsonStream(output, this.child.stdout.pipeThrough(this.recorder()))).agent;
  }

  write(bytes: Uint8Array | string): void {
    this.child.stdin.write(bytes);
    this.child.stdin.flush();
  }

  /** With this session's id, unless `params` has another. */
  request(method: string, params: object = {}): Promise<Body> {
    return this.agent.request(method, { sessionId: this.sessionId, ...params });
  }

  async newSession(params: object = {}): Promise<Body> {
    const response = await this.request("session/new", { cwd: this.app.project, mcpServers: [], ...params });
    this.sessionId = response.sessionId;
    return response;
  }

  load(sessionId: string, method = "session/load"): Promise<Body> {
    this.sessionId = sessionId;
    return this.request(method, { cwd: this.app.project, mcpServers: [] });
  }

  /** Resolves to the stop reason. */
  async prompt(...blocks: (string | acp.ContentBlock)[]): Promise<string> {
    const prompt = blocks.map((block) => (typeof block === "string" ? { type: "text", text: block } : block));
    return (await this.request("session/prompt", { prompt })).stopReason;
  }

  cancel(): Promise<void> {
    return this.agent.notify("session/cancel", { sessionId: this.sessionId });
  }

  updates(kind?: string): Body[] {
    return this.lines
      .filter(({ method, params }) => method === "session/update" && params.sessionId === this.sessionId)
      .map(({ params }) => params.update)
      .filter(({ sessionUpdate }) => !kind || sessionUpdate === kind);
  }

  said(kind = "agent_message_chunk"): string {
    return this.updates(kind)
      .map(({ content }) => content.text ?? "")
      .join("");
  }

  /** The tool calls as they now stand. Throws for one that is announced twice, or updated before that. */
  calls(): Body[] {
    const calls = new Map<string, Body>();
    for (const { sessionUpdate, ...call } of this.updates().filter(({ toolCallId }) => toolCallId)) {
      if (calls.has(call.toolCallId) === (sessionUpdate === "tool_call")) throw new Error(`A stray ${sessionUpdate}`);
      calls.set(call.toolCallId, { ...calls.get(call.toolCallId), ...call });
    }
    return [...calls.values()];
  }

  sees(text: string): Promise<boolean> {
    return eventually(
      () => JSON.stringify(this.updates()).includes(text),
      () => `${text} in ${JSON.stringify(this.updates())}`,
    );
  }

  /** Closes standard input, and resolves to the exit code. */
  end(): Promise<number> {
    this.child.stdin.end();
    return this.child.exited;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.end();
    if (this.faults.length > 0) throw new Error(this.faults.join("\n"));
  }

  private choose(params: acp.RequestPermissionRequest, signal: AbortSignal): Body {
    this.asked.push(params);
    const choice = this.choices.shift();
    if (typeof choice === "function") return choice(signal);
    const option = params.options.find(({ name, kind }) => name === choice || kind === choice);
    if (!option) this.faults.push(`No answer (${choice}) for ${JSON.stringify(params)}`);
    return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
  }

  /** The SDK's client forgives what does not fit the protocol's schema, so each line is held against it here. */
  private recorder(): TransformStream<Uint8Array, Uint8Array> {
    const decoder = new TextDecoder();
    let rest = "";
    return new TransformStream({
      transform: (chunk, controller) => {
        const lines = (rest + decoder.decode(chunk, { stream: true })).split("\n");
        rest = lines.pop() ?? "";
        for (const line of lines) {
          const message = JSON.parse(line);
          this.lines.push(message);
          if (message.method && !ajv.validate(`acp#/$defs/${SHAPES[message.method]}`, message.params))
            this.faults.push(`${line}: ${ajv.errorsText()}`);
        }
        controller.enqueue(chunk);
      },
    });
  }
}

export async function connect(
  app: App,
  { flags = [], offers = {} }: { flags?: string[]; offers?: acp.ClientCapabilities } = {},
): Promise<Editor> {
  const editor = app.owned.use(new Editor(app, flags));
  const params = { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities: offers };
  editor.initialized = await editor.agent.request("initialize", params);
  return editor;
}

/** Connected, with a new session in the project. */
export async function openEditor(app: App, options?: Parameters<typeof connect>[1]): Promise<Editor> {
  const editor = await connect(app, options);
  await editor.newSession();
  return editor;
}

/** For `expect(...).toMatchObject`. Resolves to nothing if the request succeeds. */
export function refusal(request: Promise<unknown>): Promise<{ code: number; message: string } | undefined> {
  return request.then(
    () => undefined,
    ({ code, message }) => ({ code, message }),
  );
}
