import { oneLine } from "../platform/text.ts";
import { isObject } from "../protocol/json.ts";
import type { ModelFailure, ModelFailureKind } from "../protocol/model.ts";
import { Failure } from "../protocol/problem.ts";
import type { Server } from "./server.ts";
import { vendorOf } from "./vendors.ts";

const MAX_BODY_CHARS = 8000;
const MESSAGE_COLUMNS = 400;

/** A server's error: an HTTP status with its body, or an error inside a stream. */
export class Refusal extends Error {
  readonly body: string;
  readonly status?: number;

  constructor(
    body: string,
    status?: number,
    readonly headers?: Headers,
  ) {
    super(messageIn(body));
    this.body = body.slice(0, MAX_BODY_CHARS);
    this.status =
      status ?? (Number(/"(?:code|status|status_code)": ?"?([45]\d\d)\b/.exec(this.body)?.[1]) || undefined);
  }

  static async of(response: Response): Promise<Refusal> {
    return new Refusal(await response.text().catch(() => ""), response.status, response.headers);
  }

  /** Everything that was said, for patterns to match. */
  get text(): string {
    return `${this.message}\n${this.body}`;
  }
}

/** The stream stopped without saying why. */
export class Broken extends Error {
  constructor(
    readonly kind: "timeout" | "cut",
    readonly seconds?: number,
  ) {
    super(kind);
  }
}

/** Finds the sentence in an error, however it is wrapped: Gemini's array, or JSON inside Ollama's string. */
function messageIn(value: unknown): string {
  if (Array.isArray(value)) return value.map(messageIn).join("; ");
  if (isObject(value)) {
    const inner = value.error ?? value.message ?? value.detail ?? value.msg;
    return inner ? messageIn(inner) : JSON.stringify(value);
  }
  const text = String(value).trim();
  try {
    return /^[[{]/.test(text)
      ? messageIn(JSON.parse(text))
      : text.replace(/^<.*?<title>(.*?)<\/title>.*/is, "$1").slice(0, MAX_BODY_CHARS);
  } catch {
    return text.slice(0, MAX_BODY_CHARS);
  }
}

const OVERFLOW =
  /exceed_context_size_error|exceeds the available context size|context size has been exceeded|maximum (context|prompt) length is|(greater|longer) than the (context|maximum model) length|loaded with context length of only|exceeds? the context (length|window)|prompt is too long|context_length_exceeded|exceeds the maximum number of tokens allowed|reduce the length of the messages|exceed context limit|exceeded model token limit|too large for model with \d+ maximum context|request_too_large/i;
const WINDOW_SIZES = [
  /\bn_ctx\\*"?: ?(\d+)/,
  /available context size \((\d+)/,
  /maximum (?:context|prompt|model) length (?:is|of) (\d+)/,
  /context length of only (\d+)/,
  /tokens > (\d+) maximum/,
  /exceed context limit: \d+ \+ \d+ > (\d+)/,
  /number of tokens allowed \((\d+)/,
  /model token limit: (\d+)/,
  /with (\d+) maximum context/,
];
const PROMPT_SIZES = [
  /\((\d+) in the messages/,
  /request has (\d+) input tokens/,
  /exceed context limit: (\d+)/,
  /(\d+) of text input/,
];
const SLIP =
  /tool_use_failed|error parsing tool call|failed to parse (tool call|input at pos)|output_parse_failed|does not match the expected .* format/i;
const QUOTA =
  /insufficient_quota|exceeded_current_quota|credit balance is too low|insufficient (balance|credits)|billing_(error|hard_limit|not_active)|reached your specified .*usage limits/i;
const NOT_FOUND = /model_not_found|not_found_error|not a valid model|model not exist|invalid model/i;

function numberIn(text: string, patterns: RegExp[]): number | undefined {
  return Number(patterns.map((pattern) => pattern.exec(text)?.[1]).find(Boolean)) || undefined;
}

/** The sizes, in tokens, that an overflow error names. */
export function overflowSizes({ text }: Refusal): { window?: number; prompt?: number } {
  const prompt = numberIn(text, PROMPT_SIZES);
  const tools = numberIn(text, [/(\d+) of tool input/]) ?? 0;
  return { window: numberIn(text, WINDOW_SIZES), prompt: prompt && prompt + tools };
}

export function kindOf({ text, status }: Refusal): ModelFailureKind {
  if (OVERFLOW.test(text)) return "overflow";
  if (SLIP.test(text)) return "slip";
  if (status === 402 || QUOTA.test(text)) return "quota";
  if (status === 429 || (!status && /rate.limit/i.test(text))) return "rate-limit";
  if (status === 404 || NOT_FOUND.test(text)) return "not-found";
  if (status === 408 || /overloaded/i.test(text)) return "server";
  if (status) return status >= 500 && status !== 501 ? "server" : "rejected";
  return /invalid_request|invalid_prompt|authentication_error|permission_error/.test(text) ? "rejected" : "server";
}

function retryAfterMs({ headers, text }: Refusal): number | undefined {
  const millis = Number.parseFloat(headers?.get("retry-after-ms") ?? "");
  const after = headers?.get("retry-after") ?? /(?:"retryDelay": ?"|try again in )([\d.]+)s/.exec(text)?.[1] ?? "";
  const seconds = /^[\d.]+$/.test(after) ? Number(after) : (Date.parse(after) - Date.now()) / 1000;
  const wait = Number.isNaN(millis) ? seconds * 1000 : millis;
  return Number.isNaN(wait) ? undefined : Math.max(0, Math.ceil(wait));
}

function fixFor(
  kind: ModelFailureKind,
  { status, headers }: Refusal,
  server: Server,
  model?: string,
): string | undefined {
  const { provider, kind: wire, baseUrl } = server.endpoint;
  if (status === 401 || status === 403) {
    return server.credential
      ? `The key came from ${server.credential.source}. Check it, or run \`chanto login ${provider}\`.`
      : server.loginHint;
  }
  const moved = headers?.get("location");
  if (moved) return `Chanto follows no redirect. If you trust ${oneLine(moved, 200)}, use it as the base URL.`;
  if (kind === "quota") return "Check the account's billing, or pick another /model.";
  if (kind === "rate-limit") return "Try again later, or set a fallback_model.";
  if (kind !== "not-found") return undefined;
  if (!model) return `Check the base URL, ${baseUrl}.`;
  if (wire === "ollama") return `Get it with \`ollama pull ${model}\`, or pick another /model.`;
  return `\`chanto models ${provider}\` lists the models. If the name is right, check the base URL, ${baseUrl}.`;
}

function refused(refusal: Refusal, server: Server, model?: string): ModelFailure {
  const kind = kindOf(refusal);
  const { status } = refusal;
  const key = server.credential?.key;
  const hide = (text: string): string => (key && key.length >= 8 ? text.replaceAll(key, "[key]") : text);
  const said = oneLine(hide(refusal.message), MESSAGE_COLUMNS).replace(/([^.!?…])$/, "$1.");
  return {
    kind,
    status,
    message: `${capitalized(server.label)} answered ${status ?? "with an error"}${said ? `: ${said}` : "."}`,
    fix: fixFor(kind, refusal, server, model),
    detail: hide(refusal.body),
    retryAfterMs: retryAfterMs(refusal),
  };
}

function unreachable(error: Error & { code?: unknown }, server: Server): ModelFailure {
  const { provider, kind, local, baseUrl } = server.endpoint;
  const code = String(error.code);
  const detail = `${baseUrl}: ${error.message} (${code})`;
  const message = (cause: string): string => `Cannot reach ${server.label}: ${cause}.`;
  if (/CERT|TLS|SSL|SIGNATURE/i.test(code)) {
    const fix = "Check that the server speaks https. For a private authority, set NODE_EXTRA_CA_CERTS.";
    return { kind: "rejected", message: message("the secure connection failed"), fix, detail };
  }
  const start = vendorOf(kind === "ollama" ? kind : provider)?.start;
  const fix = local
    ? `${start ? `Start it with \`${start}\`` : "Start it or check the base URL"}, or pick another /model.`
    : "Check the network and the base URL, or pick another /model.";
  const cause = /refused/i.test(code)
    ? "the connection was refused"
    : /NOTFOUND|EAI_|DNS/i.test(code)
      ? "its name does not resolve"
      : oneLine(error.message, 120).replace(/\.$/, "");
  return { kind: "unreachable", message: message(cause), fix, detail };
}

function capitalized(text: string): string {
  return text.replace(/^the /, "The ");
}

/** Says what went wrong with a request, and how the caller may recover. */
export function describeFailure(error: unknown, server: Server, model?: string): ModelFailure {
  if (error instanceof Refusal) return refused(error, server, model);
  if (error instanceof Failure) return { kind: "rejected", ...error.problem };
  const name = capitalized(server.label);
  if (error instanceof Broken && error.kind === "timeout") {
    return {
      kind: "timeout",
      message: `${name} sent nothing for ${error.seconds} s.`,
      fix: "If it is only slow, raise stream_idle_timeout.",
    };
  }
  if (error instanceof Broken || (error as { code?: unknown }).code === "ECONNRESET") {
    return { kind: "cut", message: `${name} closed the connection before the reply was complete.` };
  }
  if (error instanceof Error && "code" in error) return unreachable(error, server);
  if (error instanceof DOMException && error.name === "TimeoutError")
    return { kind: "timeout", message: `${name} did not answer in time.` };
  const fix = "Check that the provider's kind and base URL suit the server.";
  return { kind: "rejected", message: `${name} sent a reply that Chanto cannot read.`, fix, detail: String(error) };
}
