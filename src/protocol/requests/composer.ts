/** What the prompt box needs from a session. */
export interface ComposerRequests {
  /** This project's earlier prompts, newest first. */
  promptHistory(): string[];
  rememberPrompt(prompt: { text: string }): void;
  /** Paths that match what follows an `@`, best first, relative to the working folder. A folder ends in "/". */
  completePath(typed: { query: string }): string[];
  /** The same for MCP resources, as `server:uri`. */
  completeResource(typed: { query: string }): string[];
  /** The user has begun to type a prompt, so a local model may start on what comes before it. */
  typing(): void;
}

/** Wraps what an `@path` brought in. A transcript shows the path in its place. */
export function attachmentText(path: string, content: string): string {
  return `<attachment path=${JSON.stringify(path)}>\n${content}\n</attachment>`;
}

export function attachedPath(text: string): string | undefined {
  return /^<attachment path="(.+)">\n/.exec(text)?.[1];
}
