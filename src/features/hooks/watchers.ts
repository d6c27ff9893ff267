import { type Stats, unwatchFile, watchFile } from "node:fs";
import type { Runtime } from "../../agent/runtime.ts";
import { namesOf } from "../../extensions/hooks/definition.ts";
import { systemClock } from "../../platform/clock.ts";
import { resolvePath } from "../../platform/paths.ts";
import type { Event } from "../../protocol/event.ts";
import type { JsonObject } from "../../protocol/json.ts";
import type { Session } from "../../session/session.ts";
import { started } from "../../session/started.ts";
import { hooksFor } from "./fire.ts";

/** Polling sees a file come, go and be replaced, in folders that may not exist yet. */
const POLL_MS = 500;
const IDLE_MS = 60_000;

/** Announces what happens outside the loop: files that change, and a session that waits for its user. */
class Watchers {
  private readonly files = new Map<string, (now: Stats, before: Stats) => void>();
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

  private watch(paths: string[]): void {
    for (const [path, listener] of this.files) {
      if (paths.includes(path)) continue;
      unwatchFile(path, listener);
      this.files.delete(path);
    }
    for (const path of paths) {
      if (this.files.has(path)) continue;
      const listener = (now: Stats, before: Stats): void => {
        if (now.ino === before.ino && now.mtimeMs === before.mtimeMs && now.size === before.size) return;
        this.announce("FileChanged", { file_path: path, event: !now.ino ? "unlink" : before.ino ? "change" : "add" });
      };
      this.files.set(path, listener);
      watchFile(path, { interval: POLL_MS, persistent: false }, listener);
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
