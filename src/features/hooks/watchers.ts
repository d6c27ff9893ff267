import type { Runtime } from "../../agent/runtime.ts";
import { namesOf } from "../../extensions/hooks/definition.ts";
import { systemClock } from "../../platform/clock.ts";
import { targetStatOf } from "../../platform/disk.ts";
import { resolvePath } from "../../platform/paths.ts";
import type { Event } from "../../protocol/event.ts";
import type { JsonObject } from "../../protocol/json.ts";
import type { Session } from "../../session/session.ts";
import { started } from "../../session/started.ts";
import { hooksFor } from "./fire.ts";

/** Polling sees a file come, go and be replaced, in folders that may not exist yet. */
const POLL_MS = 500;
const IDLE_MS = 60_000;

/** Empty for a missing file. */
function stampOf(path: string): string {
  const stat = targetStatOf(path);
  return stat ? `${stat.ino} ${stat.mtimeMs} ${stat.size}` : "";
}

/** Announces what happens outside the loop: files that change, and a session that waits for its user. */
class Watchers {
  private files = new Map<string, string>();
  private polling?: Timer;
  private asked: string[] = [];
  private unsubscribe?: () => void;
  private cancelIdle?: () => void;

  constructor(private readonly session: Session | undefined) {}

  /** `asked` replaces the paths that hooks have asked for with `watchPaths`. */
  refresh(asked = this.asked): void {
    if (!this.session) return;
    const { agent, runtime } = this.session;
    this.asked = asked;
    const hooks = hooksFor(agent, "FileChanged");
    const names = hooks.length > 0 ? [...hooks.flatMap(({ matcher }) => namesOf(matcher)), ...asked] : [];
    this.watch(names.map((name) => resolvePath(runtime.config.cwd, name)));
    if (hooksFor(agent, "Notification").length > 0)
      this.unsubscribe ??= runtime.events.subscribe(runtime.events.seq, (event) => this.notice(event));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.watch([]);
    this.unsubscribe?.();
    this.cancelIdle?.();
  }

  /** Not `watchFile`, whose first look comes later and so misses a change that follows at once. */
  private watch(paths: string[]): void {
    const known = this.files;
    this.files = new Map(paths.map((path) => [path, known.get(path) ?? stampOf(path)]));
    clearInterval(this.polling);
    if (paths.length > 0) this.polling = setInterval(() => this.poll(), POLL_MS).unref();
  }

  private poll(): void {
    for (const [path, before] of this.files) {
      const now = stampOf(path);
      if (now === before) continue;
      this.files.set(path, now);
      this.announce("FileChanged", { file_path: path, event: !now ? "unlink" : before ? "change" : "add" });
    }
  }

  private notice(event: Event): void {
    const notify = (notification_type: string, message: string): void =>
      this.announce("Notification", { notification_type, message });
    if (event.type === "interaction") {
      const question = event.interaction;
      if (question.kind === "permission")
        notify("permission_prompt", `Chanto needs your permission to use ${question.name}`);
      else if (question.kind === "select" && question.callId) notify("elicitation_dialog", question.title);
    }
    if (event.type !== "status" || event.change.busy === undefined) return;
    this.cancelIdle?.();
    if (!event.change.busy)
      this.cancelIdle = systemClock.after(IDLE_MS, () => notify("idle_prompt", "Chanto is waiting for your input"));
  }

  private announce(name: string, data: JsonObject): void {
    const signal = this.session?.runtime.closing.signal;
    if (!signal?.aborted) void this.session?.agent.announce(name, data, { signal });
  }
}

export const watchers = (runtime: Runtime): Watchers => new Watchers(runtime.use(started).session);
