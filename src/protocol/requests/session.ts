import type { ClientReply } from "../client-call.ts";
import type { Answer } from "../interaction.ts";
import type { Submission, TurnResult } from "../turn.ts";

export interface CommandInfo {
  name: string;
  aliases?: string[];
  /** A hint such as "[provider]". */
  args?: string;
  summary: string;
}

export interface SessionRequests {
  /** Runs what may need the user, such as the trust prompt and first-run setup. Submissions wait for it. */
  start(): void;
  /** A prompt or a command. The reply comes once it has been dealt with. */
  submit(submission: Submission): TurnResult;
  /** Runs a command with its arguments already split, as a subcommand's are. */
  command(call: { name: string; words: string[] }): TurnResult;
  /** Stops the turn and hands back what was still queued. */
  interrupt(): Submission[];
  /** Hands back what is queued, and leaves the turn running. */
  withdraw(): Submission[];
  answer(reply: { id: string; answer: Answer }): void;
  /** Answers a `client-call` event. */
  reply(reply: ClientReply): void;
  /** Cuts short the wait before a retry. */
  retryNow(): void;
  commands(): CommandInfo[];
  /** The names of the tools on offer. */
  tools(): string[];
  /** Stops the turn, saves, and ends every child process. */
  close(): void;
}
