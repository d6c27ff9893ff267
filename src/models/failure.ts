import { oneLine } from "../platform/text.ts";
import type { ModelFailure } from "../protocol/model.ts";
import { Failure } from "../protocol/problem.ts";
import { Refusal } from "./refusal.ts";
import type { Server } from "./server.ts";
import { vendorOf } from "./vendors.ts";

const MESSAGE_COLUMNS = 400;
const CAUSES: [codes: RegExp, cause: string][] = [
  [/refused/i, "the connection was refused"],
  [/NOTFOUND|EAI_|DNS/i, "its name does not resolve"],
];

/** The stream stopped without saying why. */
export class Broken extends Error {
  constructor(
    readonly kind: "timeout" | "cut",
    readonly seconds?: number,
  ) {
    super(kind);
  }
}

function whenAfter(ms = 0): string {
  const minutes = Math.ceil(ms / 60_000);
  if (minutes < 2) return "later";
  return minutes < 120 ? `in ${minutes} minutes` : `in ${Math.ceil(minutes / 60)} hours`;
}

function fixFor({ kind, status, headers, retryAfterMs }: Refusal, server: Server, model?: string): string | undefined {
  const { provider, kind: wire, baseUrl } = server.endpoint;
  if (status === 401 || status === 403) {
    return server.credential
      ? `The key came from ${server.credential.source}. Check it, or run \`chanto login ${provider}\`.`
      : server.loginHint;
  }
  const moved = headers?.get("location");
  if (moved) return `Chanto follows no redirect. If you trust ${oneLine(moved, 200)}, use it as the base URL.`;
  if (kind === "quota") return "Check the account's billing, or pick another /model.";
  if (kind === "rate-limit") return `Try again ${whenAfter(retryAfterMs)}, or set a fallback_model.`;
  if (kind !== "not-found") return undefined;
  if (!model) return `Check the base URL, ${baseUrl}.`;
  if (wire === "ollama") return `Get it with \`ollama pull ${model}\`, or pick another /model.`;
  return `\`chanto models ${provider}\` lists the models. If the name is right, check the base URL, ${baseUrl}.`;
}

function refused(refusal: Refusal, server: Server, model?: string): ModelFailure {
  const { kind, status, retryAfterMs } = refusal;
  const key = server.credential?.key;
  const hide = (text: string): string => (key && key.length >= 8 ? text.replaceAll(key, "[key]") : text);
  const said = oneLine(hide(refusal.message), MESSAGE_COLUMNS).replace(/([^.!?…])$/, "$1.");
  return {
    kind,
    status,
    message: `${capitalized(server.label)} answered ${status ?? "with an error"}${said ? `: ${said}` : "."}`,
    fix: fixFor(refusal, server, model),
    detail: hide(refusal.body),
    retryAfterMs,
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
  const localFix = start ? `Start it with \`${start}\`` : "Start it or check the base URL";
  const fix = `${local ? localFix : "Check the network and the base URL"}, or pick another /model.`;
  const cause = CAUSES.find(([codes]) => codes.test(code))?.[1] ?? oneLine(error.message, 120).replace(/\.$/, "");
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
  if (error instanceof DOMException && error.name === "TimeoutError")
    return { kind: "timeout", message: `${name} did not answer in time.` };
  if (error instanceof Error && "code" in error) return unreachable(error, server);
  const fix = "Check that the provider's kind and base URL suit the server.";
  return { kind: "rejected", message: `${name} sent a reply that Chanto cannot read.`, fix, detail: String(error) };
}
