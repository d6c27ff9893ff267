import type { Mode } from "../../../protocol/call.ts";
import type { Status } from "../../../protocol/status.ts";
import { post, statusOf } from "./api.ts";
import { Chat } from "./chat.ts";
import { Composer } from "./composer.ts";
import { Conversation } from "./conversation.ts";
import { attempt, byId, complain, onClick } from "./dom.ts";
import { Images } from "./images.ts";
import { Remote } from "./remote.ts";
import { SessionList } from "./session-list.ts";

/** Holds the id of this tab's session that has no prompt yet, so that asking for a new one twice opens only one. */
const BLANK_KEY = "blank";

interface Opened {
  handle: string;
  warnings: string[];
}

function openSession(resume?: string): Promise<Opened> {
  return post("/sessions", { resume, interactive: true });
}

/** The page: a list of sessions, and one of them on show. */
export class App {
  readonly composer = new Composer((text) => this.submit(text));
  private readonly images = new Images(this.composer);
  private readonly conversation = new Conversation();
  private readonly list = new SessionList((id) => this.open(id, "pushState"));
  private chat?: Chat;
  private opening: Promise<unknown> = Promise.resolve();

  constructor() {
    const main = byId("main");
    const tell = (act: (chat: Chat) => Promise<void>): void => {
      complain();
      if (this.chat) attempt(act(this.chat));
    };
    const stop = (): void => tell((chat) => chat.takeBack("interrupt"));
    onClick(main, "command", (command) => attempt(this.submit(command)));
    onClick(main, "request", (name, { dataset }) => tell((chat) => chat.request(name, dataset.id)));
    byId("stop").addEventListener("click", stop);
    main.addEventListener("keydown", ({ key, isComposing }) => {
      if (key === "Escape" && !isComposing && this.chat?.status.busy) stop();
    });
    const mode = byId<HTMLSelectElement>("mode");
    mode.addEventListener("change", () => tell((chat) => chat.setMode(mode.value as Mode)));
  }

  /** Shows a session, or with no id a new one. One opens at a time, so the last that was asked for stays. */
  open(id?: string, address: "pushState" | "replaceState" = "replaceState"): Promise<void> {
    const opened = this.opening.then(() => this.switchTo(id, address));
    this.opening = opened.catch(() => {});
    return opened;
  }

  private async switchTo(id: string | undefined, address: "pushState" | "replaceState"): Promise<void> {
    const blank = sessionStorage.getItem(BLANK_KEY) ?? undefined;
    const wanted = id ?? blank;
    let fresh = wanted === undefined;
    const { handle, warnings } = await openSession(wanted).catch((error: unknown) => {
      // A session with no prompt was never saved, and went with the server that held it.
      fresh = wanted !== undefined && wanted === blank && [400, 404].includes(statusOf(error));
      return fresh ? openSession() : Promise.reject(error);
    });
    complain();
    const { conversation, composer } = this;
    if (handle === this.chat?.client.handle) return composer.focus();
    const client = new Remote(handle);
    const snapshot = await client.snapshotNow(true);
    this.chat?.leave();
    history[address](null, "", `#session=${snapshot.status.sessionId}`);
    this.changed(snapshot.status, false);
    composer.suggestions.client = client;
    composer.focus();
    this.chat = new Chat(
      client,
      snapshot,
      { conversation, composer, changed: (now) => this.changed(now, true) },
      fresh,
    );
    if (!fresh) for (const warning of warnings) this.chat.warn(warning);
  }

  /** `sameChat` keeps the draft in the box, under the session's new name. */
  private changed({ sessionId, saved, title, busy }: Status, sameChat: boolean): void {
    const blank = !saved && title === null;
    if (blank && !busy) sessionStorage.setItem(BLANK_KEY, sessionId);
    else if (sessionStorage.getItem(BLANK_KEY) === sessionId) sessionStorage.removeItem(BLANK_KEY);
    history.replaceState(null, "", `#session=${sessionId}`);
    this.composer.use(blank ? "new" : sessionId, sameChat);
    this.list.mark(sessionId);
  }

  private async submit(text: string): Promise<void> {
    const images = await this.images.in(text);
    await this.opening;
    if (!this.chat || this.chat.link === "ended") await this.open(this.chat?.status.sessionId);
    await this.chat?.submit(text, images);
  }
}
