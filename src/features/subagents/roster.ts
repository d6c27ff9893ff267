import type { Agent } from "../../agent/agent.ts";
import type { Runtime } from "../../agent/runtime.ts";
import type { Turn } from "../../agent/turn.ts";
import { waitFor } from "../../platform/process.ts";
import { Slots } from "../../platform/slots.ts";
import { plural } from "../../platform/text.ts";
import { toBlocks } from "../../protocol/content.ts";
import { Failure } from "../../protocol/problem.ts";
import { started } from "../../session/started.ts";
import type { Subagent } from "./subagent.ts";

/** How many finished subagents stay resumable. */
const KEPT_FINISHED = 40;

export const roster = (runtime: Runtime): Roster => new Roster(runtime);

/** A conversation's subagents, and the reports of background ones on their way to whoever started them. */
export class Roster {
  readonly members: Subagent[] = [];
  /** What the user chose for this session, to spend less. */
  readonly thrift: { model?: string; limit?: number } = {};
  private named = 0;
  private readonly pools = new Map<string, Slots>();
  private readonly reports = new WeakMap<Agent, string[]>();

  constructor(private readonly runtime: Runtime) {}

  nextName(): string {
    return `agent_${++this.named}`;
  }

  add(member: Subagent): void {
    this.members.push(member);
    for (const old of this.members.filter((one) => !one.running).slice(0, -KEPT_FINISHED)) this.remove(old);
  }

  get(id: string): Subagent {
    const member = this.members.find(({ name, runId }) => id === name || id === runId);
    if (member) return member;
    const names = this.members.map(({ name }) => name).join(", ");
    throw new Failure(`There is no agent ${id}.`, {
      fix: names ? `The agents are: ${names}.` : "Agents last only while their session is open.",
    });
  }

  /** Each depth has its own slots, or parents could fill them all while waiting for their children. */
  slots(background: boolean, depth: number): Slots {
    const key = background ? "max_background_agents" : "max_parallel_agents";
    return this.pools.getOrInsertComputed(
      `${key} ${depth}`,
      () => new Slots(() => Math.min(this.runtime.config.settings.resources[key], this.thrift.limit ?? Infinity)),
    );
  }

  show(): void {
    this.runtime.setStatus({ agents: this.members.flatMap(({ row }) => (row ? [{ ...row }] : [])) });
  }

  async stop(id?: string): Promise<void> {
    const chosen = id === undefined ? this.members.filter(({ row }) => row?.background) : [this.get(id)];
    await Promise.all(chosen.map((member) => member.stop()));
  }

  /** Stops one of `parent`'s own subagents, and says so. Resolves to nothing if it has none by that name. */
  async stopFor(parent: Agent, name: string): Promise<string | undefined> {
    const member = this.members.find((one) => one.name === name && one.parent === parent);
    if (!member?.running) return member && `${name} has ended already.`;
    await member.stop();
    return `Stopped ${name}.`;
  }

  /** Stops every subagent, since the conversation that they work for is ending. */
  async clear(tell: boolean): Promise<void> {
    const running = this.members.filter((member) => member.running);
    await Promise.all(running.map((member) => member.stop()));
    for (const member of [...this.members]) this.remove(member);
    this.show();
    if (tell && running.length > 0)
      this.runtime.notify("warning", `Stopped ${plural(running.length, "background agent")}.`);
  }

  /** Wakes an idle session with a report. A print run, or a subagent, takes it within its turn. */
  report(parent: Agent, heading: string, text: string): void {
    const keep = (): void => void this.reports.getOrInsert(parent, []).push(text);
    if (awaitsReports(parent)) keep();
    else {
      const submission = { content: toBlocks(parent.note(text).text), shown: heading, automatic: true, literal: true };
      void this.runtime
        .use(started)
        .session?.submit(submission)
        .then(({ outcome }) => outcome === "withdrawn" && keep());
    }
  }

  passReports(agent: Agent): void {
    for (const report of this.reports.get(agent)?.splice(0) ?? []) agent.remind(report);
  }

  /** Holds a turn open until its background agents have reported, where nothing could wake it later. */
  async awaitReports({ agent, signal }: Turn): Promise<string | undefined> {
    if (!awaitsReports(agent)) return undefined;
    const waiting = this.reports.getOrInsert(agent, []);
    for (;;) {
      const running = this.members.flatMap((member) => (member.parent === agent ? (member.running ?? []) : []));
      if (waiting.length > 0 || running.length === 0) return waiting.splice(0).join("\n\n") || undefined;
      await waitFor(Promise.race(running), undefined, signal);
      signal.throwIfAborted();
    }
  }

  private remove(member: Subagent): void {
    this.members.splice(this.members.indexOf(member), 1);
    member.forget();
  }
}

/** Whether nothing could wake this agent once its turn has ended. */
export function awaitsReports({ parent, runtime }: Agent): boolean {
  return parent !== undefined || runtime.config.launch.frontend === "print";
}
