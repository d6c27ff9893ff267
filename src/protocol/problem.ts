/** What went wrong, in the form that every frontend shows. */
export interface Problem {
  /** What failed and where. */
  message: string;
  /** The way out. */
  fix?: string;
  /** Codes and response bodies, shown on request. */
  detail?: string;
  /** Marks the failures that a script is told apart from the rest. */
  code?: "usage" | "budget" | "no-model" | "output-limit" | "invalid-structured-output" | "no-structured-output";
}

/** An expected failure. Its text is written for whoever caused it: the user, or the model in a tool call. */
export class Failure extends Error {
  readonly problem: Problem;

  constructor(message: string, more: Omit<Problem, "message"> = {}) {
    super(message);
    this.problem = { message, ...more };
  }
}

/** A command line that cannot be understood. */
export class UsageFailure extends Failure {
  constructor(message: string, more: Omit<Problem, "message"> = {}) {
    super(message, { ...more, code: "usage" });
  }
}

export function toProblem(error: unknown): Problem {
  if (error instanceof Failure) return error.problem;
  if (error instanceof Error) return { message: error.message, detail: error.stack };
  return { message: String(error) };
}

export function problemText({ message, fix }: Problem): string {
  return fix ? `${message}\n${fix}` : message;
}
