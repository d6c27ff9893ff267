/** What a terminal frontend needs from a session, apart from the prompt box. */
export interface TerminalRequests {
  /** Moves the running foreground commands to the background. */
  backgroundCommands(): void;
  stopJob(job: { id: string }): void;
  /** The terminal gained or lost focus. */
  focus(state: { focused: boolean }): void;
}
