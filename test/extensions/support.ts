import { bareText } from "../../src/view/bare.ts";
import type { LocalSession } from "../support/index.ts";

export function document(frontmatter: string, body: string): string {
  return `---\n${frontmatter}\n---\n${body}\n`;
}

/** What a command shows, followed by its error if it has one. */
export async function shown(session: LocalSession, typed: string): Promise<string> {
  const before = session.views.length;
  const { problem } = await session.submit(typed);
  return [...session.views.slice(before).map(bareText), problem?.message, problem?.fix].filter(Boolean).join("\n");
}
