import { RequestError } from "@agentclientprotocol/sdk";
import { type Problem, problemText, toProblem } from "../../protocol/problem.ts";

const AUTH_REQUIRED = -32000;
const NOT_FOUND = -32002;
const INVALID_PARAMS = -32602;
const INTERNAL_ERROR = -32603;

/** The cause and the way out both go in the message, which is the part that editors show. */
export function requestError(problem: Problem): RequestError {
  const lacksLogin = problem.code === "no-model" || ("status" in problem && problem.status === 401);
  const code = lacksLogin ? AUTH_REQUIRED : problem.code === "usage" ? INVALID_PARAMS : INTERNAL_ERROR;
  return new RequestError(code, problemText(problem));
}

export function noSession(sessionId: string, state: "open" | "saved"): RequestError {
  const message = `The session ${sessionId} is not ${state}. Open one from the history, or start a new one.`;
  return new RequestError(NOT_FOUND, message, { sessionId });
}

export async function explained<Value>(work: () => Value | Promise<Value>): Promise<Value> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof RequestError ? error : requestError(toProblem(error));
  }
}
