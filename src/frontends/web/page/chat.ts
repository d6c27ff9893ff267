import { oneLine } from "../../../platform/text.ts";
import type { Mode } from "../../../protocol/call.ts";
import type { Snapshot } from "../../../protocol/client.ts";
import { type ImageBlock, toBlocks } from "../../../protocol/content.ts";
import { shownText } from "../../../protocol/entry.ts";
import { type Event, MAIN_AGENT } from "../../../protocol/event.ts";
import type { Answer } from "../../../protocol/interaction.ts";
import type { Status } from "../../../protocol/status.ts";
import { Follower } from "../../../view/follower.ts";
import type { Block } from "../../../view/transcript/block.ts";
import { get } from "./api.ts";
import type { Composer } from "./composer.ts";
import type { Conversation } from "./conversation.ts";
import { announce, byId } from "./dom.ts";
import { QuestionPanel } from "./questions.ts";
import type { Link, Remote } from "./remote.ts";
import { showActivity, showStatus } from "./status.ts";

const TITLE_COLUMNS = 80;
const TICK_MS = 1000;
/** Drawing rests this many times as long as it took, so that a long reply leaves the page responsive. */
const REST_RATIO = 4;
const SHORTEST_REST_MS = 30;

const LINK_NOTES: Record<Link, string> = {
  live: "",
  lost: "The connection to Chanto is lost. Trying again…",
  ended: "This session is closed. Sending a message opens it again.",
};

function firstPrompt(blocks: readonly Block[]): string | null {
  const prompt = blocks.find((block) => block.kind === "user" && !block.text.startsWith("/"));
  return prompt?.kind === "user" ? oneLine(prompt.text, TITLE_COLUMNS) : null;
}

/** What lasts from one session to the next. */
export interface Screen {
  conversation: Conversation;
  composer: Composer;
  /** The session's id, title or state has changed. */
  changed(status: Status): void;
}

/** The session on show: it draws what the session does, and sends it what the user does. */
export class Chat {
  link: Link = "live";
  private readonly session: Follower;
  private question?: QuestionPanel;
  private rewound = false;
  /** A message has gone out, and nothing has been heard of it yet. */
  private sent = false;
  private due?: ReturnType<typeof setTimeout>;
  private restUntil = 0;
  private readonly ticker = setInterval(() => this.status.busy && this.schedule(), TICK_MS);
  private readonly unsubscribe: () => void;

  /** With `fromStart`, what the session said before the snapshot is shown too. */
  constructor(
    readonly client: Remote,
    snapshot: Snapshot,
    private readonly screen: Screen,
    fromStart: boolean,
  ) {
    this.session = new Follower(client, snapshot, { redraws: true });
    client.onLink = (link) => {
      this.link = link;
      this.schedule();
    };
    client.watchesUnseen = () => this.status.busy || this.sent;
    this.unsubscribe = this.session.follow((event) => this.receive(event), fromStart ? 0 : snapshot.seq);
    this.draw();
    if (this.status.saved) void this.checkRewound();
  }

  get status(): Status {
    return this.session.status;
  }

  leave(): void {
    this.unsubscribe();
    clearInterval(this.ticker);
    clearTimeout(this.due);
    this.restUntil = Infinity;
    this.question?.close();
  }

  warn(message: string): void {
    this.session.transcript.notice("warning", { message });
    this.schedule();
  }

  async submit(text: string, images: ImageBlock[]): Promise<void> {
    const submission = { content: [...toBlocks(text), ...images] };
    this.session.expect(submission);
    this.sent = true;
    this.screen.conversation.toEnd();
    try {
      await this.client.send("submit", submission);
    } catch (error) {
      this.session.forget(submission);
      throw error;
    }
  }

  /** Returns what was queued to the prompt. */
  async takeBack(request: "interrupt" | "withdraw"): Promise<void> {
    const taken = await this.client.send(request);
    for (const submission of taken) this.session.forget(submission);
    this.screen.composer.restore(taken.map(shownText));
  }

  async setMode(mode: Mode): Promise<void> {
    // A mode that is refused must not stay on show.
    await this.client.send("setMode", { mode }).finally(() => this.schedule());
  }

  /** Carries out a button's `data-request`. */
  request(name: string, id = ""): Promise<void> {
    if (name === "withdraw") return this.takeBack(name);
    return name === "stopAgent" || name === "stopJob" ? this.client.send(name, { id }) : this.client.send("retryNow");
  }

  private receive(event: Event): void {
    const { composer, changed } = this.screen;
    if (this.status.busy) this.sent = false;
    this.schedule();
    if (event.type === "reset") changed(this.status);
    else if (event.type === "draft") composer.restore([event.text]);
    else if (event.type === "clipboard") void this.copy(event.text);
    else if (event.type === "status") {
      if (["sessionId", "title", "saved", "busy"].some((key) => key in event.change)) changed(this.status);
    } else if (event.type === "turn-end" && event.agent === MAIN_AGENT) {
      const { steps, text, problem } = event.result;
      announce(problem?.message ?? text);
      if (steps > 0) this.rewound = false;
      else void this.checkRewound();
    }
  }

  private async copy(text: string): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      this.warn("The browser did not let the page copy it. Select the text and copy it yourself.");
    }
  }

  private async checkRewound(): Promise<void> {
    // It is refused during a turn, at whose end it is asked again.
    const reply = await get<{ undo: unknown }>(`${this.client.path}/checkpoints`).catch(() => undefined);
    this.rewound = !!reply?.undo;
    this.schedule();
  }

  private async answer(id: string, answer: Answer): Promise<void> {
    // What was queued would start a new turn the moment that this one ends.
    if (answer && typeof answer === "object" && "interrupt" in answer) await this.takeBack("withdraw");
    await this.client.send("answer", { id, answer });
  }

  /** Shows the first event at once, and gathers a burst into one frame. */
  private schedule(): void {
    if (this.restUntil < Infinity) this.due ??= setTimeout(() => this.draw(), this.restUntil - performance.now());
  }

  private draw(): void {
    const began = performance.now();
    const { screen, link } = this;
    const { transcript, interactions, queued, status } = this.session;
    const asked = link === "ended" ? undefined : interactions[0];
    this.due = undefined;
    if (this.question?.question.id !== asked?.id) {
      this.question?.close();
      this.question = asked && new QuestionPanel(asked, screen.composer, (answer) => this.answer(asked.id, answer));
    }
    Object.assign(byId("offline"), { hidden: link === "live", textContent: LINK_NOTES[link] });
    // A session gets its title when its first turn ends.
    const title = status.title ?? (status.busy ? firstPrompt(transcript.blocks) : null);
    showStatus({ ...status, title, busy: status.busy && link !== "ended" }, asked !== undefined);
    const progress = link === "live" ? transcript.progress : undefined;
    showActivity({ status, progress, queued, rewound: this.rewound });
    screen.conversation.show(transcript.blocks);
    const ended = performance.now();
    this.restUntil = ended + Math.max(SHORTEST_REST_MS, (ended - began) * REST_RATIO);
  }
}
