/** What the prompt box needs from a session. */
export interface ComposerRequests {
  /** This project's earlier prompts, newest first. */
  promptHistory(): string[];
  rememberPrompt(prompt: { text: string }): void;
  /** Project paths that match what follows an `@`, best first. */
  completePath(typed: { query: string }): string[];
}
