import type { CommandInfo } from "../protocol/requests/session.ts";

/** A way to finish the `/command` or `@file` that is being typed. */
export interface Candidate {
  label: string;
  detail?: string;
  /** What takes the place of the word being typed. */
  text: string;
}

export const COMMAND_WORD = /^\/([\w:.-]*)$/;
export const MENTION_WORD = /(?<=^|\s)@(?:"([^"\n]*)|([^\s"]*))$/;
/** No path is longer, so a long draft costs no more than a short one. */
export const MENTION_CHARS = 500;

export function pathCandidate(path: string): Candidate {
  const [, folder, name = path] = /^(.*\/)?([^/]+\/?)$/s.exec(path) ?? [];
  const [open, close] = /\s/.test(path) ? ['@"', '" '] : ["@", " "];
  // A folder stays open, so that the list goes on with what is in it.
  return { label: name, detail: folder, text: open + path + (path.endsWith("/") ? "" : close) };
}

export function commandCandidate({ name, summary }: CommandInfo): Candidate {
  return { label: `/${name}`, detail: summary, text: `/${name} ` };
}
