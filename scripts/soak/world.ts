import { Database } from "bun:sqlite";
import { deepStrictEqual, ok } from "node:assert";
import { join } from "node:path";
import {
  App,
  type ModelRequest,
  type Random,
  type Reply,
  type Running,
  type WireName,
} from "../../test/support/index.ts";
import { isWhole, LASTING, stamp, startingFiles, stepsOf, type Tree, treeOf, USER_FILE } from "./project.ts";

export const MOMENTS = ["start", "turn", "undo", "redo", "compact"] as const;
export type Moment = (typeof MOMENTS)[number];

/** How long each kind of work last took, so that kills fall all through it. */
const durations = new Map<Moment, number>();

/** One project and one conversation, killed again and again. A broken promise throws. */
export class World implements AsyncDisposable {
  readonly app: App;
  private readonly id = crypto.randomUUID();
  private readonly replies: Reply[] = [];
  private version = 0;
  private userVersion = 0;
  /** The latest that the model wrote. No two are alike, so an old one cannot pass for it. */
  private summary = "";
  /** The process that resumed after the last kill, which is the next to be killed. */
  private running!: Running;

  constructor(
    private readonly random: Random,
    wire: WireName,
    git: boolean,
  ) {
    const otherwise = (request: ModelRequest): Reply => {
      if (!asksForSummary(request)) return this.replies.shift() ?? { text: "Yes." };
      this.summary = `The summary of the work up to task ${this.version}.`;
      return { text: this.summary, chunkChars: 4, paceMs: 1 };
    };
    this.app = new App({ wire, git, files: startingFiles(), otherwise });
  }

  async open(): Promise<void> {
    this.running = this.start("--session-id");
    await this.say("Hello");
  }

  /** Resolves to whether the kill came before the work had ended. */
  kill(moment: Moment): Promise<boolean> {
    const kills = {
      start: () => this.killStart(),
      turn: () => this.killTurn(),
      undo: () => this.killRestore(false),
      redo: () => this.killRestore(true),
      compact: () => this.killCompaction(),
    };
    return kills[moment]();
  }

  /** The stores are sound, and checkpoints still work after all the kills. */
  async audit(): Promise<void> {
    const before = this.tree();
    await this.wholeTurn();
    await this.say("/undo");
    deepStrictEqual(this.tree(), before, "A last /undo did not restore the files.");
    await this.running.end();
    deepStrictEqual(this.query("PRAGMA integrity_check"), "ok");
    const heads = [...new Bun.Glob("history/**/HEAD").scanSync({ cwd: this.app.chantoHome, absolute: true })];
    ok(heads.length > 0, "There is no checkpoint store.");
    for (const head of heads) this.app.git("--git-dir", join(head, ".."), "fsck", "--no-dangling");
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.app[Symbol.asyncDispose]();
  }

  private async killStart(): Promise<boolean> {
    const tree = this.tree();
    await this.running.kill("SIGKILL");
    this.running = this.start("-r");
    const early = await this.killDuring("start", "Hello again");
    await this.resumeWhole();
    deepStrictEqual(this.tree(), tree);
    return early;
  }

  private async killTurn(): Promise<boolean> {
    const [sent, saved] = [this.app.server.requests.length, this.savedResults()];
    const steps = stepsOf(++this.version);
    this.replies.push(...steps.map(({ reply }) => reply));
    const early = await this.killDuring("turn", `Task ${this.version}.`);
    const asked = this.app.server.requests.slice(sent).filter((one) => !asksForSummary(one)).length;
    const finished = steps.slice(0, Math.max(asked - 1, 0));
    const resumed = this.app.server.requests.length;
    await this.resumeWhole();
    ok(this.savedResults() - saved >= finished.flatMap(({ reply }) => reply.calls).length, "A finished step was lost.");
    ok(early || this.sentAnswer(resumed), "A finished answer was lost.");
    for (const name of finished.flatMap(({ leaves }) => leaves))
      ok(this.app.read(name) === stamp(name, this.version), `A finished write to ${name} was lost.`);
    return early;
  }

  /** A restore happens wholly or not at all, to the files and the conversation alike. */
  private async killRestore(redo: boolean): Promise<boolean> {
    const before = this.tree();
    await this.wholeTurn();
    const after = this.tree();
    if (redo) await this.say("/undo");
    const early = await this.killDuring(redo ? "redo" : "undo", redo ? "/redo" : "/undo");
    const resumed = this.app.server.requests.length;
    await this.resume();
    const isThere = this.sentAnswer(resumed);
    ok(early || isThere === redo, "A finished restore was lost.");
    deepStrictEqual(
      versions(this.tree()),
      versions(isThere ? after : before),
      "The files and the conversation disagree.",
    );
    return early;
  }

  private async killCompaction(): Promise<boolean> {
    await this.wholeTurn();
    const tree = this.tree();
    const early = await this.killDuring("compact", "/compact");
    const next = await this.resumeWhole();
    ok(early || mentions(next, `up to task ${this.version}.`), "A finished compaction was lost.");
    deepStrictEqual(this.tree(), tree);
    return early;
  }

  private async wholeTurn(): Promise<void> {
    const steps = stepsOf(++this.version);
    this.replies.push(...steps.map(({ reply }) => reply));
    await this.say(`Task ${this.version}.`);
    const failed = this.app.server.last.results.slice(-6).find(({ isError }) => isError);
    ok(!failed, `A call failed: ${failed?.text}`);
    // The user works too, and no restore may touch that.
    this.app.write({ [USER_FILE]: stamp(USER_FILE, ++this.userVersion) });
  }

  private async killDuring(moment: Moment, text: string): Promise<boolean> {
    const [results, started] = [this.results().length, performance.now()];
    const wait = durations.has(moment) ? this.random.next() * (durations.get(moment) ?? 0) : 20_000;
    this.send(text);
    while (this.results().length === results && performance.now() - started < wait) await Bun.sleep(0.2);
    const elapsed = performance.now() - started;
    await this.running.kill("SIGKILL");
    const early = this.results().length === results;
    // It creeps up until kills begin to come too late.
    durations.set(moment, early ? (durations.get(moment) ?? elapsed) * 1.03 : elapsed);
    this.replies.length = 0;
    this.tree({ sparing: /\.tmp$/ });
    return early;
  }

  /** Resolves to the request that the resumed session sends. */
  private async resume(): Promise<ModelRequest> {
    this.running = this.start("-r");
    await this.say("Still there?");
    ok(!/warning|error/i.test(this.running.stderr), `Resuming complained: ${this.running.stderr}`);
    this.tree();
    return this.app.server.last;
  }

  /** Also checks that all which the model had seen is still there, or else a new summary of it. */
  private async resumeWhole(): Promise<ModelRequest> {
    const { requests } = this.app.server;
    const seen = requests.findLastIndex((one) => !asksForSummary(one));
    const next = await this.resume();
    const summarized = requests.slice(seen).some(asksForSummary) && mentions(next, this.summary);
    ok(summarized || begins(next, requests[seen] ?? next), "The conversation lost messages.");
    return next;
  }

  /** Whether a request from this one on held the latest answer. A resumed session may have it summarized at once. */
  private sentAnswer(first: number): boolean {
    return this.app.server.requests.slice(first).some((one) => mentions(one, `Finished ${this.version}.`));
  }

  private query(sql: string): unknown {
    using database = new Database(join(this.app.chantoHome, "sessions.db"), { readonly: true });
    return database.query(sql).values()[0]?.[0];
  }

  private savedResults(): number {
    return Number(this.query("SELECT count(*) FROM entries WHERE kind = 'result'"));
  }

  private start(flag: "-r" | "--session-id"): Running {
    const streams = ["--input-format", "stream-json", "--output-format", "stream-json"];
    return this.app.start(["-p", ...streams, "--mode", "bypass", flag, this.id]);
  }

  private send(content: string): void {
    this.running.send({ type: "user", message: { role: "user", content } });
  }

  private results(): string[] {
    return this.running.stdout.match(/^\{"type":"result".*\n/gm) ?? [];
  }

  private async say(text: string): Promise<void> {
    const { length } = this.results();
    this.send(text);
    const result = JSON.parse(await this.running.waitFor(() => this.results()[length], `the result of ${text}`));
    ok(!result.is_error, `"${text}" failed: ${JSON.stringify(result.errors ?? result.result)}`);
    ok(result.session_id === this.id, "The session was forked.");
    const refused = this.app.server.requests.find((request) => request.refused);
    ok(!refused, `A request was not valid for its wire: ${refused?.refused}`);
  }

  /** The agent's files. Throws unless each is there and whole, and the user's is as the user left it. */
  private tree({ sparing }: { sparing?: RegExp } = {}): Tree {
    const { [USER_FILE]: own, ...tree } = treeOf(this.app.project);
    ok(own === stamp(USER_FILE, this.userVersion), "The user's file was changed.");
    const missing = LASTING.find((name) => !(name in tree));
    ok(!missing, `${missing} is gone.`);
    const torn = Object.keys(tree).find((name) => !sparing?.test(name) && !isWhole(name, tree[name] ?? ""));
    ok(!torn, `${torn} is half-written or left over.`);
    return tree;
  }
}

function asksForSummary({ messages }: ModelRequest): boolean {
  return messages.at(-1)?.text.includes("State only what happened") ?? false;
}

function versions(tree: Tree): string[] {
  return Object.values(tree).map((text) => text.slice(0, text.indexOf("\n")));
}

function mentions({ messages }: ModelRequest, text: string): boolean {
  return messages.some((message) => message.text.includes(text));
}

/** Whether `next` holds every message of `earlier`, in order. A wire may join what follows to the last of them. */
function begins(next: ModelRequest, earlier: ModelRequest): boolean {
  return earlier.messages.every(({ role, text }, index) => {
    const kept = next.messages[index];
    return kept?.role === role && kept.text.startsWith(text);
  });
}
