import { type AgentContext, type ClientCapabilities, methods, type SessionUpdate } from "@agentclientprotocol/sdk";

export interface Editor {
  peer: AgentContext;
  offers: ClientCapabilities;
}

/** One session's updates. An editor drops those of a session that it has yet to be told of, so they wait. */
export class Outbox {
  private held?: SessionUpdate[] = [];
  private readonly latest = new Map<string, SessionUpdate>();

  constructor(
    private readonly editor: Editor,
    private readonly sessionId: string,
  ) {}

  send(update: SessionUpdate): void {
    if (this.held) this.held.push(update);
    else this.sendNow(update);
  }

  /** For the kinds of update that replace the one before. */
  sendIfChanged(update: SessionUpdate): void {
    if (Bun.deepEquals(this.latest.get(update.sessionUpdate), update)) return;
    this.latest.set(update.sessionUpdate, update);
    this.send(update);
  }

  sendNow(update: SessionUpdate): void {
    // It fails only once the editor has gone, which closes the session.
    this.editor.peer.notify(methods.client.session.update, { sessionId: this.sessionId, update }).catch(() => {});
  }

  release(): void {
    for (const update of this.held ?? []) this.sendNow(update);
    this.held = undefined;
  }
}
