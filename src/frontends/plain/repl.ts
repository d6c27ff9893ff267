import { writeOut } from "../../platform/stdio.ts";
import { printable } from "../../platform/text.ts";
import { VERSION } from "../../platform/version.ts";
import type { Client, Snapshot } from "../../protocol/client.ts";
import { textOf, toBlocks } from "../../protocol/content.ts";
import type { Event } from "../../protocol/event.ts";
import { toProblem } from "../../protocol/problem.ts";
import { shortId } from "../../protocol/status.ts";
import type { Submission } from "../../protocol/turn.ts";
import { headerLines, queueLines } from "../../view/chrome.ts";
import { withEmoji } from "../../view/emoji.ts";
import { SPINNER_MS, timeOfDay } from "../../view/format.ts";
import { BLANK, type Line } from "../../view/line.ts";
import { workingLine } from "../../view/working.ts";
import { paragraphs } from "../../view/wrap.ts";
import { Asker } from "./asker.ts";
import { Dictating } from "./dictating.ts";
import { type Follower, follow } from "./follow.ts";
import { Keyboard } from "./keyboard.ts";
import { Printer } from "./printer.ts";
import { Style } from "./style.ts";

const FRAME_MS = 30;
/** Readline can redraw only what is still on the screen. */
const MOST_CHANGING_ROWS = 8;

/** The conversation at a terminal. */
export async function repl(client: Client, firstPrompt?: string): Promise<number> {
  const [settings, history, commands, snapshot] = await Promise.all([
    client.send("terminalSettings"),
    client.send("promptHistory"),
    client.send("commands"),
    client.snapshot(),
  ]);
  const screen = new Repl(
    client,
    new Style(settings),
    snapshot,
    history,
    commands.map(({ name }) => `/${name}`),
  );
  try {
    const { closed } = await follow(client, true, screen);
    await screen.start(firstPrompt);
    await closed;
    return 0;
  } finally {
    screen.close();
  }
}

class Repl implements Follower {
  private readonly keyboard: Keyboard;
  private readonly asker: Asker;
  private readonly dictating: Dictating;
  private printer: Printer;
  private queued: Submission[] = [];
  /** Finished text that waits for the next frame. */
  private finished = "";
  private frame?: { timer: Timer; ms: number };
  private started = false;
  /** Keeps messages in order while the emoji table loads. */
  private sending = Promise.resolve();
  /** The last key was a ctrl+c with nothing to stop. */
  private quitting = false;

  constructor(
    private readonly client: Client,
    private readonly style: Style,
    snapshot: Snapshot,
    history: string[],
    words: string[],
  ) {
    this.keyboard = new Keyboard({
      editing: style.editing,
      history,
      words,
      onText: (text, typed) => this.receive(text, typed),
      onKey: (key) => {
        if (key === "ctrl+o") this.printer.expandLatest();
        else if (key === "ctrl+space") this.dictating.toggle();
        else this.stop(key);
      },
      onEnd: () => void client.send("close"),
    });
    this.asker = new Asker(client, style, this.keyboard, (text) => this.draw(text));
    this.dictating = new Dictating({
      keyboard: this.keyboard,
      cancelKey: style.editing ? "esc" : "ctrl+c",
      send: (action) => this.dictate(action),
      hint: (text) => this.hint(text),
    });
    this.printer = this.printerFor(snapshot);
    this.draw(style.text(headerLines(snapshot.status, VERSION, style.canvas().width)));
  }

  async start(firstPrompt?: string): Promise<void> {
    await this.client
      .send("start")
      .catch((error: unknown) => this.printer.transcript.notice("error", toProblem(error)));
    this.started = true;
    this.hint(
      `${this.printer.transcript.status.model?.name ?? "No model yet"} · /help lists the commands · ctrl+d exits`,
    );
    if (!firstPrompt) return;
    this.submit(firstPrompt);
    this.draw(this.style.text(paragraphs(`> ${firstPrompt}`, this.style.canvas().width)));
  }

  load(snapshot: Snapshot): void {
    this.printer.flush();
    this.printer = this.printerFor(snapshot);
    this.queued = snapshot.queued;
  }

  apply(event: Event): void {
    const { style } = this;
    this.printer.apply(event);
    this.asker.apply(event);
    if (event.type === "queue") this.queued = event.queued;
    if (event.type === "terminal-settings") style.update(event.settings);
    if (event.type === "draft") this.restore(event.text, event.inserted);
    if (event.type === "dictation") this.dictating.apply(event.dictation);
    if (event.type === "clipboard") writeOut(`\x1b]52;c;${Buffer.from(event.text).toString("base64")}\x07`);
    if (event.type === "status" && event.change.busy === false) this.announceLoop();
    if (!this.animated) this.announce(event);
    this.drawSoon(FRAME_MS);
  }

  close(): void {
    this.started = false;
    const { saved, sessionId } = this.printer.transcript.status;
    if (saved && !this.client.remote) this.hint(`Continue with chanto -r ${shortId(sessionId)}`);
    this.draw();
    clearTimeout(this.frame?.timer);
    this.keyboard.close();
  }

  private get animated(): boolean {
    return this.style.editing && this.style.settings.animations;
  }

  private printerFor(snapshot: Snapshot): Printer {
    return new Printer(snapshot, this.style, (text) => {
      this.finished += text;
      this.drawSoon(FRAME_MS);
    });
  }

  /** Says once what a spinner would keep saying. */
  private announce(event: Event): void {
    const { transcript } = this.printer;
    if (event.type === "entry" && event.entry.kind === "user" && !event.entry.midTurn)
      this.hint(`Working… ctrl+c ${this.client.remote ? "leaves" : "stops"}`);
    if (event.type === "call-start" && event.category === "shell" && !this.style.editing)
      this.hint(`Running ${event.label}`);
    if (event.type === "activity" && event.text && !event.fraction && transcript.status.busy) this.hint(event.text);
  }

  /** There is no footer to show it. */
  private announceLoop(): void {
    // A loop picks its next time just after its turn has ended.
    setTimeout(() => {
      const { busy, loop } = this.printer.transcript.status;
      if (loop?.nextAt && !busy && loop.nextAt > Date.now())
        this.hint(`The loop runs next at ${timeOfDay(loop.nextAt, Date.now())} · ctrl+c ends it`);
    });
  }

  private receive(text: string, typed: boolean): void {
    this.quitting = false;
    if (this.asker.take(text)) return;
    if (this.dictating.take(text)) return void this.drawSoon(0);
    if (text.trim()) this.submit(text, typed);
    else void this.client.send("retryNow");
    void this.asker.next();
    this.drawSoon(0);
  }

  private submit(text: string, typed = false): void {
    void this.client.send("rememberPrompt", { text });
    this.sending = this.sending.then(async () => {
      void this.client.send("submit", { content: toBlocks(typed ? await withEmoji(text, []) : text) });
    });
  }

  private stop(key: "ctrl+c" | "escape"): void {
    const { draft } = this.keyboard;
    if (this.dictating.take(null)) return;
    if (this.client.remote && key === "ctrl+c" && !draft) return void this.client.send("close");
    if (this.asker.take(null)) return;
    const { busy, loop } = this.printer.transcript.status;
    if (busy || (loop && !draft)) {
      void this.client
        .send("interrupt")
        .then((queued) => this.restore(queued.map(({ content }) => textOf(content)).join("\n")));
    } else if (key === "escape") {
      return;
    } else if (draft) {
      void this.client.send("rememberPrompt", { text: draft });
      this.keyboard.discardDraft();
      void this.asker.next();
    } else if (this.quitting) {
      void this.client.send("close");
    } else {
      this.quitting = true;
      this.hint("Press ctrl+c again to exit");
    }
  }

  private dictate(action: "toggle" | "discard"): void {
    this.client.send("dictate", { action }).catch((error: unknown) => {
      this.printer.transcript.notice("error", toProblem(error));
      this.drawSoon(0);
    });
  }

  /** Gives text back to the user, ahead of what they are typing. */
  private restore(text: string, inserted = false): void {
    if (!text) return;
    const { draft } = this.keyboard;
    const parts = (inserted ? [draft.trimEnd(), text] : [text, draft]).filter(Boolean);
    if (!this.keyboard.setDraft(parts.join(inserted ? " " : "\n"))) this.hint(`Not sent: ${text}`);
  }

  private hint(text: string): void {
    this.printer.endLine();
    this.draw(this.style.text(paragraphs(printable(text), this.style.canvas().width, { fg: "dim" })));
  }

  private drawSoon(ms: number): void {
    if (this.frame && this.frame.ms <= ms) return;
    clearTimeout(this.frame?.timer);
    this.frame = { ms, timer: setTimeout(() => this.draw(), ms) };
  }

  private draw(text = ""): void {
    const { style, asker } = this;
    const { status, progress } = this.printer.transcript;
    const changing = this.printer.flush().slice(-MOST_CHANGING_ROWS);
    clearTimeout(this.frame?.timer);
    this.frame = undefined;

    const canvas = style.canvas();
    const working = this.animated ? workingLine(progress, canvas) : undefined;
    const rows: Line[] =
      asker.asking || !this.started
        ? []
        : [...changing, BLANK, ...(working ? [working] : []), ...queueLines(this.queued, canvas.width)];
    // Where nothing can be erased, a prompt during a turn would stand in the middle of the reply.
    const ready = this.started && !asker.asking && (style.editing || !status.busy);
    const label = asker.label ?? (ready ? `${status.mode === "default" ? "" : status.mode}> ` : "");
    this.keyboard.draw(this.finished + text, style.rows(rows), label);
    this.finished = "";
    if (working && !asker.asking) this.drawSoon(SPINNER_MS);
  }
}
