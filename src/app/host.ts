import type { Config } from "../config/config.ts";
import { configOrDefaults, loadConfig } from "../config/load.ts";
import { withToolLimits } from "../features/permissions/tool-limits.ts";
import type { Isolation } from "../features/worktree/isolate.ts";
import type { Client, Host, SavedSessions } from "../protocol/client.ts";
import type { Launch } from "../protocol/launch.ts";
import { localClient } from "../session/client.ts";
import { Session } from "../session/session.ts";
import { Store } from "../store/store.ts";
import { openConversation } from "./conversation.ts";
import { FEATURES } from "./features.ts";
import { savedSessions } from "./saved.ts";
import { chooseTools } from "./tools.ts";

/** Opens sessions in this process. */
export class LocalHost implements Host {
  readonly saved: SavedSessions = savedSessions;
  /** Aborted by `close`. */
  readonly closing = new AbortController();
  private readonly sessions = new Set<Session>();
  /** Those of the sessions that have closed, which a server must not hold on to. */
  private readonly notes: string[] = [];
  private readonly worktrees: { owner: Session; visit: Promise<Isolation> }[] = [];
  private readonly owners = new Set<Session>();
  private readonly preloaded = new WeakMap<Launch, Config>();
  private closed: Promise<void> = Promise.resolve();

  /** What to tell the user once everything has closed. */
  get partingNotes(): string[] {
    return [...this.notes, ...[...this.sessions].flatMap(({ partingNotes }) => partingNotes)];
  }

  /** For whoever needs the settings before the session: opening this very launch next does not load them again. */
  async preload(launch: Launch): Promise<Config> {
    const config = await loadConfig(launch);
    this.preloaded.set(launch, config);
    return config;
  }

  async open(launch: Launch): Promise<Client> {
    return localClient(await this.session(launch.worktree === undefined ? launch : await this.inWorktree(launch)));
  }

  /** A signal may call this while the end of the run does. */
  async close(): Promise<void> {
    this.closing.abort();
    await Promise.all([...this.sessions].filter((one) => !this.owners.has(one)).map((session) => session.close()));
    this.closed = this.closed.then(() => this.leaveWorktrees());
    await this.closed;
  }

  /** The hooks that make and remove the worktree run in the project, in a session that is never started. */
  private async inWorktree({ worktree = "", ...launch }: Launch): Promise<Launch> {
    const fresh = { continueLatest: false, resume: undefined, fromPr: undefined, ephemeral: true };
    const owner = await this.session({ ...launch, ...fresh });
    const visit = import("../features/worktree/visit.ts").then((it) => it.visitWorktree(owner.agent, worktree));
    this.owners.add(owner);
    this.worktrees.push({ owner, visit });
    return { ...launch, worktree, cwd: (await visit).place.cwd, trust: owner.runtime.config.trusted };
  }

  private async leaveWorktrees(): Promise<void> {
    for (const { owner, visit } of this.worktrees.splice(0)) {
      const kept = await (await visit.catch(() => undefined))?.close();
      if (kept) owner.partingNotes.push(kept);
      await owner.close();
    }
  }

  private async session(launch: Launch): Promise<Session> {
    let config = this.preloaded.get(launch) ?? (await (launch.despiteSettings ? configOrDefaults : loadConfig)(launch));
    this.preloaded.delete(launch);
    const store = new Store(Boolean(launch.ephemeral || launch.despiteSettings));
    const conversation = await openConversation(store, config);
    if (launch.worktree !== undefined && conversation.log.info.root !== config.root) conversation.log.move(config);
    const limited = launch.forkSession ? withToolLimits(launch, conversation.log, (text) => store.warn(text)) : launch;
    // Another project's session resumes in that project, which --trust was not given for.
    const { root, cwd } = conversation.log.info;
    if (root !== config.root) config = await loadConfig({ ...limited, cwd, trust: false });
    else if (limited !== launch) config = await loadConfig(limited);

    const session = new Session({ config, store, ...conversation, tools: chooseTools(limited), features: FEATURES });
    this.sessions.add(session);
    session.runtime.events.subscribe(0, ({ type }) => {
      if (type === "closed" && !this.owners.has(session) && this.sessions.delete(session))
        this.notes.push(...session.partingNotes);
    });
    return session;
  }
}
