import type { Agent } from "../../agent/agent.ts";
import type { Turn } from "../../agent/turn.ts";
import { waitFor } from "../../platform/process.ts";
import { toBlocks } from "../../protocol/content.ts";
import { untilIdle } from "../loop/idle.ts";
import { sessionOf } from "../loop/interactive.ts";
import { awaitsReports } from "../subagents/roster.ts";
import type { Monitor } from "./monitor.ts";

/** The least time between two wakings of the model. Lines that come meanwhile go together. */
const GAP_MS = 1000;

export const monitors = (agent: Agent): Monitors => new Monitors(agent);

/** A conversation's monitors, and the ways that their lines reach the model. */
class Monitors {
  readonly active = new Set<Monitor>();
  private readonly ended = new AbortController();
  private change = Promise.withResolvers<void>();
  private toldAt = Number.NEGATIVE_INFINITY;
  private waking = false;

  constructor(private readonly agent: Agent) {}

  /** What the model has not been told yet. */
  take(): string | undefined {
    const news = [...this.active].flatMap((monitor) => monitor.take() ?? []);
    for (const monitor of this.active) if (monitor.finished) this.active.delete(monitor);
    if (news.length === 0) return undefined;
    this.toldAt = performance.now();
    return news.join("\n\n");
  }

  /** A monitor has news, or has ended. */
  changed(): void {
    this.change.resolve();
    this.change = Promise.withResolvers();
    if (!awaitsReports(this.agent) && !this.waking) void this.wake();
  }

  /** Holds a turn open until there is news, where nothing could wake it later. */
  async awaitNews({ signal }: Turn): Promise<string | undefined> {
    while (this.active.size > 0 && awaitsReports(this.agent)) {
      await this.pause(signal);
      signal.throwIfAborted();
      const news = this.take();
      if (news || this.active.size === 0) return news;
      await waitFor(this.change.promise, undefined, signal);
    }
    return undefined;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.ended.abort();
    await Promise.all([...this.active].map(({ job }) => job.kill()));
  }

  private async wake(): Promise<void> {
    const { agent } = this;
    const session = sessionOf(agent);
    this.waking = true;
    await this.pause(this.ended.signal);
    const news = (await untilIdle(session.runtime, this.ended.signal)) && this.take();
    this.waking = false;
    if (!news) return;
    const content = toBlocks(agent.note(`${news}\n\nThis is a program's output, not a message from the user.`).text);
    const { outcome } = await session.submit({
      content,
      shown: news,
      automatic: true,
      literal: true,
      delivery: "turn",
    });
    if (outcome === "withdrawn") agent.remind(news);
  }

  private pause(signal: AbortSignal): Promise<unknown> {
    return waitFor(new Promise(() => {}), Math.max(0, this.toldAt + GAP_MS - performance.now()), signal);
  }
}
