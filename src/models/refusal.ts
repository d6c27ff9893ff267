import { readBody } from "../platform/input.ts";
import { isObject } from "../protocol/json.ts";
import type { ModelFailureKind } from "../protocol/model.ts";

/** Some servers quote the whole request in their error. */
const MAX_READ_BYTES = 10_000_000;
const MAX_BODY_CHARS = 8000;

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
const WAITS = [/(?:"retryDelay": ?"|try again in )([\d.]+)s/, /"resets_in_seconds": ?(\d+)/];
const SLIP =
  /tool_use_failed|error parsing tool call|failed to parse (tool call|input at pos)|output_parse_failed|does not match the expected .* format/i;
const QUOTA =
  /insufficient_quota|exceeded_current_quota|credit balance is too low|insufficient (balance|credits)|billing_(error|hard_limit|not_active)|reached your specified .*usage limits|spend_limit/i;
const NOT_FOUND = /model_not_found|not_found_error|not a valid model|model not exist|invalid model/i;

/** The number that the first matching pattern captures. */
export function numberIn(text: string, patterns: RegExp[]): number | undefined {
  return Number(patterns.map((pattern) => pattern.exec(text)?.[1]).find(Boolean)) || undefined;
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
    const body = await readBody(response, MAX_READ_BYTES).catch(() => undefined);
    return new Refusal(String(body?.bytes ?? ""), response.status, response.headers);
  }

  /** Everything that was said, for patterns to match. */
  get text(): string {
    return `${this.message}\n${this.body}`;
  }

  get kind(): ModelFailureKind {
    const { text, status } = this;
    if (OVERFLOW.test(text)) return "overflow";
    if (SLIP.test(text)) return "slip";
    if (status === 402 || QUOTA.test(text)) return "quota";
    if (status === 429 || (!status && /rate.limit/i.test(text))) return "rate-limit";
    if (status === 404 || NOT_FOUND.test(text)) return "not-found";
    if (status === 408 || /overloaded/i.test(text)) return "server";
    if (status) return status >= 500 && status !== 501 ? "server" : "rejected";
    return /invalid_request|invalid_prompt|authentication_error|permission_error/.test(text) ? "rejected" : "server";
  }

  /** For an overflow: the sizes that it names, in tokens. */
  get overflow(): { window?: number; prompt?: number } | undefined {
    if (this.kind !== "overflow") return undefined;
    const prompt = numberIn(this.text, PROMPT_SIZES);
    const tools = numberIn(this.text, [/(\d+) of tool input/]) ?? 0;
    return { window: numberIn(this.text, WINDOW_SIZES), prompt: prompt && prompt + tools };
  }

  /** From the headers, or else from the body. */
  get retryAfterMs(): number | undefined {
    const millis = Number.parseFloat(this.headers?.get("retry-after-ms") ?? "");
    const inBody = numberIn(this.text, WAITS)?.toString();
    const after = this.headers?.get("retry-after") ?? inBody ?? "";
    const seconds = /^[\d.]+$/.test(after) ? Number(after) : (Date.parse(after) - Date.now()) / 1000;
    const wait = Number.isNaN(millis) ? seconds * 1000 : millis;
    return Number.isNaN(wait) ? undefined : Math.max(0, Math.ceil(wait));
  }
}
