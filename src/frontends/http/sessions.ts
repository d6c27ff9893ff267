import { EVERY_QUESTION } from "../../protocol/interaction.ts";
import type { Launch } from "../../protocol/launch.ts";
import type { ServerHost } from "../../protocol/server.ts";
import { Refusal } from "./route.ts";
import { type Opening, Served } from "./served.ts";

const MAX_SESSIONS = 256;
const UNUSED_MS = 60 * 60_000;
const SWEEP_MS = 60_000;

/** The sessions that are open in this server. */
export class Sessions {
  private readonly open = new Set<Served>();
  private opening = 0;
  /** One at a time, or the second of two clients that resume a session would get a fork. */
  private resuming: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly host: ServerHost,
    private readonly launch: Launch,
  ) {
    setInterval(() => this.closeUnused(Date.now()), SWEEP_MS).unref();
  }

  get all(): Served[] {
    return [...this.open];
  }

  /** By the id of the conversation that it holds now. */
  holding(id: string): Served | undefined {
    return this.open.keys().find((one) => one.id === id);
  }

  find(id: string): Served | undefined {
    return this.holding(id) ?? this.open.keys().find((one) => one.handle === id || one.formerIds.has(id));
  }

  get(id: string): Served {
    const served = this.find(id);
    if (!served)
      throw new Refusal(404, `No open session has the id ${id}.`, {
        fix: 'Open a saved one with POST /sessions {"resume": <id>}.',
      });
    served.used = Date.now();
    return served;
  }

  /** `isNew` is false for a session that was open already. */
  resume(wanted: string, opening: Opening): Promise<{ served: Served; isNew: boolean }> {
    const resumed = this.resuming.then(async () => {
      const open = this.holding(wanted) ?? this.holding((await this.host.saved.idOf(wanted, this.launch.cwd)) ?? "");
      const served = open ?? (await this.create({ ...opening, launch: { ...opening.launch, resume: wanted } }));
      served.used = Date.now();
      return { served, isNew: !open };
    });
    this.resuming = resumed.catch(() => {});
    return resumed;
  }

  /** The copy has the same settings and tools. */
  fork(served: Served, more: Pick<Launch, "title" | "forkBefore">): Promise<Served> {
    const { opening, id, status } = served;
    const launch = { ...opening.launch, ...more, resume: id, forkSession: true };
    const settings = { ...opening.settings, mode: status.mode };
    return this.create({ ...opening, launch, settings });
  }

  async create(opening: Opening): Promise<Served> {
    if (this.isFull) await this.makeRoom();
    if (this.isFull)
      throw new Refusal(429, `The server has its limit of ${MAX_SESSIONS} sessions open.`, {
        fix: "Close one with DELETE /sessions/<id>. It stays saved.",
      });
    if (this.host.closing.aborted) throw new Refusal(503, "The server is shutting down.");
    const { interactive, settings } = opening;
    const attends: Launch["attends"] = interactive ? EVERY_QUESTION : ["select", "permission"];
    const launch = { ...this.launch, ...opening.launch, attends };
    this.opening++;
    const client = await this.host.open(launch, settings).finally(() => this.opening--);
    // A cursor from an earlier opening of the same session must not look like one of this.
    const origin = launch.resume && !launch.forkSession ? Date.now() * 1000 : 0;
    const served = new Served(client, await client.snapshot(), opening, origin);
    this.open.add(served);
    client.subscribe(0, ({ type }) => type === "closed" && this.open.delete(served));
    try {
      await served.start();
    } catch (error) {
      await client.send("close");
      throw error;
    }
    return served;
  }

  async closeAll(): Promise<void> {
    await Promise.all(this.all.map(({ client }) => client.send("close")));
  }

  /** A person closes the tab, and not the session. */
  async closeUnused(now: number): Promise<void> {
    for (const served of this.all) {
      if (await served.isNeeded()) served.used = now;
      else if (now - served.used >= UNUSED_MS) await this.close(served);
    }
  }

  private get isFull(): boolean {
    return this.open.size + this.opening >= MAX_SESSIONS;
  }

  private async makeRoom(): Promise<void> {
    for (const served of this.all.sort((a, b) => a.used - b.used))
      if (!(await served.isNeeded()) && this.open.has(served)) return this.close(served);
  }

  private close(served: Served): Promise<void> {
    // No request may find it while it closes, and one to resume it must wait for that, or it would get a fork.
    this.open.delete(served);
    const closed = served.client.send("close");
    this.resuming = Promise.allSettled([this.resuming, closed]);
    return closed;
  }
}
