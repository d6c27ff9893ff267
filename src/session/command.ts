import type { Agent } from "../agent/agent.ts";
import type { Turn } from "../agent/turn.ts";
import type { InputBlock } from "../protocol/content.ts";
import type { Answers, Question } from "../protocol/interaction.ts";
import type { CommandInfo } from "../protocol/requests/session.ts";
import type { Submission } from "../protocol/turn.ts";
import type { View } from "../protocol/view.ts";
import type { Session } from "./session.ts";

export interface CommandContext {
  session: Session;
  /** The conversation as it was when the command started. */
  agent: Agent;
  turn: Turn;
  /** What followed the name, as typed. */
  args: string;
  /** The same, split at spaces; quotes group. */
  words: string[];
  /** Run as `chanto <name>`, not typed in a session. */
  fromShell: boolean;
  show(view: View | string): void;
  ask<Asked extends Question>(question: Asked): Promise<Answers[Asked["kind"]]>;
  /** Has the model work on this, while the transcript shows the command as typed. */
  prompt(content: string | InputBlock[], more?: Pick<Submission, "mentions">): Promise<void>;
}

/** Written once, for every frontend. `run` throws a `Failure` to report an error. */
export interface Command extends CommandInfo {
  /** A first character that also runs it, as "!" runs a shell command. */
  sigil?: string;
  /** Runs at once, even while the model works. Otherwise it waits for the turn to end. */
  duringTurn?: boolean | ((args: string) => boolean);
  /** The user's own command of this name takes its place. Its aliases still run it. */
  replaceable?: boolean;
  /**
   * Also runs from the shell, as `chanto <name>`. `words` are offered by shell completion. One that `converses` has the
   * model work: Chanto's own flags may follow its name, and the transcript is printed. One that runs
   * `despiteSettings` gets the defaults where the settings do not load, and does not open the database.
   */
  subcommand?: { only?: boolean; converses?: boolean; despiteSettings?: boolean; words?: string[] };
  run(context: CommandContext): void | Promise<void>;
}
