import { toProblem } from "../../protocol/problem.ts";
import type { Submission } from "../../protocol/turn.ts";
import { Follower } from "../../view/follower.ts";
import type { Transcript } from "../../view/transcript/transcript.ts";
import type { AgentView } from "./agent-view.ts";

/** The session that the terminal shows and sends to. */
export class Connection extends Follower {
  /** The subagent whose transcript is shown in place of the main one. */
  viewed?: AgentView;
  /** What was sent while `start` was still running; the session does not list it yet. */
  private early?: Submission[] = [];

  get shown(): Transcript {
    return this.viewed?.transcript ?? this.transcript;
  }

  override get queued(): Submission[] {
    return [...(this.early ?? []), ...super.queued];
  }

  async start(): Promise<void> {
    try {
      await this.client.send("start");
    } finally {
      this.early = undefined;
    }
  }

  async submit(submission: Submission): Promise<void> {
    this.early?.push(submission);
    this.expect(submission);
    const { outcome } = await this.client.send("submit", submission);
    this.early &&= this.early.filter((one) => one !== submission);
    if (outcome === "withdrawn") this.forget(submission);
    else this.echo((one) => one === submission);
  }

  report(error: unknown): void {
    this.shown.notice("error", toProblem(error));
  }
}
