import type { Actions, Context } from "./keys/defaults.ts";
import type { Focus } from "./keys/focus.ts";
import type { Prompt } from "./prompt/prompt.ts";
import type { Ui } from "./ui.ts";

/** The keyboard in the list of background jobs under the prompt. */
export class JobList implements Focus {
  private id?: string;

  readonly actions: Actions = {
    "select:previous": () => this.select(this.index - 1),
    "select:next": () => this.select(Math.min(this.index + 1, this.ui.session.status.jobs.length - 1)),
    "select:cancel": () => this.select(-1),
    "select:accept": () => {
      this.select(-1);
      this.prompt.command("/bashes");
    },
    "footer:stop": () => this.id && this.stop(this.id),
  };

  constructor(
    private readonly ui: Ui,
    private readonly prompt: Prompt,
  ) {}

  /** -1 while the prompt has the keyboard, as it does again once the selected job has ended. */
  get index(): number {
    return this.ui.session.status.jobs.findIndex(({ id }) => id === this.id);
  }

  select(index: number): void {
    this.id = this.ui.session.status.jobs[index]?.id;
  }

  stopAll(): void {
    for (const { id } of this.ui.session.status.jobs) this.stop(id);
  }

  contexts(): Context[] {
    return ["Footer", "Select"];
  }

  /** Typing goes back to the prompt. */
  press(): boolean {
    this.select(-1);
    return false;
  }

  paste(): boolean {
    return this.press();
  }

  private stop(id: string): void {
    this.ui.attempt(this.ui.session.client.send("stopJob", { id }));
  }
}
