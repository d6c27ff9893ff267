import type { Editor } from "./editor.ts";

export interface IdeState extends AsyncDisposable {
  editor?: Editor;
  /** Makes the connection of start-up, or waits for it. Gone once that is over. */
  waking?: () => Promise<void>;
  /** An editor has been connected. Its tool stays on offer after that, so that the prompt cache holds. */
  used: boolean;
}

/** For `runtime.use`. */
export function ideState(): IdeState {
  return {
    used: false,
    async [Symbol.asyncDispose](): Promise<void> {
      await this.editor?.close();
    },
  };
}
