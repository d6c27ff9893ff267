import { existsSync } from "node:fs";
import type * as acp from "@agentclientprotocol/sdk";
import { PROTOCOL_VERSION, RequestError } from "@agentclientprotocol/sdk";
import { realPathOf } from "../../platform/disk.ts";
import { isInside } from "../../platform/paths.ts";
import { oneLine } from "../../platform/text.ts";
import { VERSION } from "../../platform/version.ts";
import type { SavedInfo } from "../../protocol/client.ts";
import type { Launch } from "../../protocol/launch.ts";
import { UsageFailure } from "../../protocol/problem.ts";
import type { ServerHost } from "../../protocol/server.ts";
import { noSession } from "./errors.ts";
import { absolute, launchFor, type Opening, settingsFor } from "./launch.ts";
import { ThreadNames } from "./names.ts";
import type { Editor } from "./outbox.ts";
import { Thread } from "./thread.ts";

const PAGE_SIZE = 100;
const TITLE_COLUMNS = 80;

/** The editor runs the agent's command again, with these arguments added. */
const SETUP: acp.AuthMethod = {
  type: "terminal",
  id: "setup",
  name: "Set up a model",
  description: "Choose a local or hosted model, and log in if it needs a key",
  args: ["setup"],
};

/** The sessions of one editor: those that are open, and those that are saved. */
export class Threads {
  private readonly open = new Set<Thread>();
  /** Sessions open one at a time, so that two requests for one cannot fork it. */
  private opening: Promise<unknown> = Promise.resolve();
  private readonly names: ThreadNames;
  private editor?: Editor;

  constructor(
    private readonly host: ServerHost,
    private readonly launch: Launch,
  ) {
    this.names = new ThreadNames(host.threadLinks, !launch.ephemeral);
  }

  initialize(
    peer: acp.AgentContext,
    { clientCapabilities: offers = {} }: acp.InitializeRequest,
  ): acp.InitializeResponse {
    this.editor = { peer, offers };
    return {
      protocolVersion: PROTOCOL_VERSION,
      agentInfo: { name: "chanto", title: "Chanto", version: VERSION },
      authMethods: offers.auth?.terminal ? [SETUP] : [],
      agentCapabilities: {
        loadSession: true,
        promptCapabilities: { image: true, embeddedContext: true },
        mcpCapabilities: { http: true, sse: true },
        sessionCapabilities: {
          list: {},
          resume: {},
          close: {},
          delete: {},
          title: {},
          additionalDirectories: {},
          systemPrompt: { mode: { override: {} } },
        },
      },
    };
  }

  find(id: string): Thread | undefined {
    return this.open.values().find((thread) => thread.id === id);
  }

  get(id: string): Thread {
    const thread = this.find(id);
    if (!thread) throw noSession(id, "open");
    return thread;
  }

  create(opening: Opening): Promise<acp.NewSessionResponse> {
    return this.inTurn(async (editor) => {
      const thread = await this.start(editor, opening);
      return { sessionId: thread.id, ...thread.reveal() };
    });
  }

  reopen(opening: Opening & { sessionId: string }, { replay }: { replay: boolean }): Promise<acp.LoadSessionResponse> {
    return this.inTurn(async (editor) => {
      const { sessionId: id } = opening;
      const saved = await this.host.saved.get(this.names.sessionOf(id));
      // One that was cleared and then left has no saved session, and starts afresh.
      if (!saved && !this.names.hasMoved(id)) throw noSession(id, "saved");
      // It would go on working in its own project, which is not the one on the editor's screen.
      if (saved && existsSync(saved.cwd) && !isInside(saved.root, resolved(opening.cwd)))
        throw new UsageFailure(`That session belongs to ${saved.root}.`, { fix: "Open that folder to continue it." });
      await this.release(id);
      const thread = await this.start(editor, opening, { id, resume: saved?.id });
      if (replay) await thread.replay();
      return thread.reveal();
    });
  }

  async list({ cwd, cursor }: acp.ListSessionsRequest): Promise<acp.ListSessionsResponse> {
    if (cursor && !/^\d{1,9}$/.test(cursor)) throw new UsageFailure("That cursor is not one that Chanto gave.");
    const from = Number(cursor ?? 0);
    const to = from + PAGE_SIZE;
    const found = await this.host.saved.list({ cwd: cwd ? resolved(cwd) : undefined, limit: to + 1 });
    const threadOf = this.names.namer();
    const sessions = found.slice(from, to).map((saved) => ({
      sessionId: threadOf(saved.id),
      // The editor knows the folder by its own name for it, which may go through a link.
      cwd: cwd ?? saved.cwd,
      title: oneLine(saved.title, TITLE_COLUMNS),
      updatedAt: new Date(saved.updated).toISOString(),
    }));
    return { sessions, nextCursor: found.length > to ? String(to) : undefined };
  }

  async rename({ sessionId, title: given }: acp.SetSessionTitleRequest): Promise<acp.SetSessionTitleResponse> {
    const title = oneLine(given, TITLE_COLUMNS);
    if (!title) throw new UsageFailure("The title is empty.");
    const thread = this.holding(sessionId) ?? this.find(sessionId);
    if (thread) return { title: await thread.rename(title) };
    await this.host.saved.rename((await this.saved(sessionId)).id, title);
    return { title };
  }

  async delete(id: string): Promise<void> {
    await this.release(id);
    await this.host.saved.delete(this.names.sessionOf(id));
    this.names.forget(id);
  }

  async closeAll(): Promise<void> {
    await this.opening;
    await Promise.all([...this.open].map((thread) => thread.close()));
  }

  /** After `/resume`, two threads may lead to one session. */
  private holding(id: string): Thread | undefined {
    const session = this.names.sessionOf(id);
    return this.open.values().find(({ status }) => status.sessionId === session);
  }

  private async release(id: string): Promise<void> {
    await this.holding(id)?.close();
    await this.find(id)?.close();
  }

  private async saved(id: string): Promise<SavedInfo> {
    const saved = await this.host.saved.get(this.names.sessionOf(id));
    if (!saved) throw noSession(id, "saved");
    return saved;
  }

  private inTurn<Value>(work: (editor: Editor) => Promise<Value>): Promise<Value> {
    const { editor } = this;
    if (!editor) throw RequestError.invalidRequest(undefined, "send initialize first");
    const done = this.opening.then(() => work(editor));
    this.opening = done.catch(() => {});
    return done;
  }

  private async start(editor: Editor, opening: Opening, known?: { id: string; resume?: string }): Promise<Thread> {
    const launch = { ...launchFor(this.launch, opening, editor.offers), resume: known?.resume };
    const client = await this.host.open(launch, settingsFor(opening));
    const snapshot = await client.snapshot();
    const id = known?.id ?? snapshot.status.sessionId;
    const thread: Thread = new Thread(id, client, snapshot, editor, {
      continues: (sessionId) => this.names.link(id, sessionId),
      closing: () => this.open.delete(thread),
    });
    this.open.add(thread);
    await thread.start();
    return thread;
  }
}

function resolved(folder: string): string {
  return realPathOf(absolute(folder)) ?? folder;
}
