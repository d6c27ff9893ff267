import { Failure } from "../../../protocol/problem.ts";

const TOKEN_KEY = "token";

/** The server's refusal, or with status 0, no answer at all. */
export class ApiFailure extends Failure {
  constructor(
    readonly status: number,
    message: string,
    fix?: string,
  ) {
    super(message, { fix });
  }
}

/** Fires "refused" when the server turns the token down. */
export const access: EventTarget = new EventTarget();

/** The token lasts as long as the tab, and outlives a reload. */
export function keepToken(token: string): void {
  sessionStorage.setItem(TOKEN_KEY, token.trim());
}

export function token(): string {
  return sessionStorage.getItem(TOKEN_KEY) ?? "";
}

export async function call(path: string, init: RequestInit = {}): Promise<Response> {
  const headers = { authorization: `Bearer ${token().replace(/[^!-~]/g, "?")}` };
  const response = await fetch(path, { headers, cache: "no-store", ...init }).catch(() => {
    throw new ApiFailure(0, `Cannot reach Chanto at ${location.host}.`, "Check that chanto web is still running.");
  });
  if (response.ok) return response;
  if (response.status === 401) access.dispatchEvent(new Event("refused"));
  // A proxy in between may answer with a page of its own.
  const { error = `The server answered ${response.status}.`, fix } = await response.json().catch(() => ({}));
  throw new ApiFailure(response.status, error, fix);
}

export async function get<Reply>(path: string): Promise<Reply> {
  return (await call(path)).json();
}

export async function post<Reply>(path: string, body: object): Promise<Reply> {
  return (
    await call(path, { method: "POST", body: new Blob([JSON.stringify(body)], { type: "application/json" }) })
  ).json();
}

export function statusOf(error: unknown): number {
  return error instanceof ApiFailure ? error.status : 0;
}
