import type { ThreadLinks } from "../../protocol/server.ts";

/**
 * An editor keeps the id that a thread began with, which is that of its first session. After `/clear`, `/fork` or
 * `/resume` that id leads to the later session, and the first gets the same id with a `~` added.
 */
export class ThreadNames {
  /** Without `lasting`, sessions are not saved, so no link to one is kept. */
  constructor(
    private readonly links: ThreadLinks,
    private readonly lasting: boolean,
  ) {}

  sessionOf(thread: string): string {
    return this.links.read().get(thread) ?? firstOf(thread);
  }

  hasMoved(thread: string): boolean {
    return this.links.read().has(thread);
  }

  /** Gives each session's thread, as they stand now. */
  namer(): (session: string) => string {
    const links = this.links.read();
    const threads = new Map(links.entries().map(([thread, session]) => [session, thread]));
    return (session) => {
      let own = session;
      while (links.has(own)) own += "~";
      return threads.get(session) ?? own;
    };
  }

  link(thread: string, session: string): void {
    if (!this.lasting || this.sessionOf(thread) === session) return;
    const links = this.links.read();
    if (session === firstOf(thread)) links.delete(thread);
    else links.set(thread, session);
    this.links.write(links);
  }

  forget(thread: string): void {
    this.link(thread, firstOf(thread));
  }
}

function firstOf(thread: string): string {
  return thread.replace(/(?<!~)~+$/, "");
}
