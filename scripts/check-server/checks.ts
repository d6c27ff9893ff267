import assert from "node:assert";
import { Random } from "../../test/support/random.ts";
import type { Body } from "../../test/support/script.ts";
import type { Subject, Turn } from "./subject.ts";

/** The check cannot be made on this server. */
export class Skip extends Error {}

const QUESTION = "What is the capital of France? Answer in one sentence.";
/** The smallest request, which leaves room in a small window. */
const NO_TOOLS = ["--bare", "--tools", ""];
/** Filling a larger window takes too long, or costs too much. */
const LARGEST_WINDOW = 32_768;
const CALL_OPENER = "<tool_call>";

function windowOf({ result }: Turn): number {
  return Object.values<Body>(result.modelUsage)[0]?.contextWindow;
}

function promptTokens({ result: { usage } }: Turn): number {
  return usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens;
}

async function streaming(subject: Subject): Promise<string> {
  const turn = await subject.ask(QUESTION, ...NO_TOOLS);
  const deltas = turn.events.flatMap(({ event }) => event?.delta?.text ?? []);
  assert(deltas.length > 1, "the reply did not come in pieces");
  assert(deltas.join("").trim() === turn.result.result.trim(), "the pieces do not add up to the reply");
  const counted = new RegExp(
    `"(completion_tokens|output_tokens|eval_count)":\\s*${turn.result.usage.output_tokens}\\b`,
  );
  assert(counted.test(turn.exchanges.at(-1)?.response ?? ""), "Chanto's token count is not the server's");
  return `${deltas.length} pieces, ${turn.result.usage.output_tokens} tokens: ${JSON.stringify(turn.result.result.slice(0, 60))}`;
}

async function windowSize(subject: Subject): Promise<string> {
  const used = windowOf(await subject.ask(QUESTION, ...NO_TOOLS));
  const { model } = subject.target;
  const running = (await subject.lookUp("/api/ps"))?.models?.find(({ name }: Body) =>
    [model, `${model}:latest`].includes(name),
  );
  const loaded = running?.context_length ?? (await subject.lookUp("/props"))?.default_generation_settings?.n_ctx;
  if (!loaded) throw new Skip(`Chanto uses ${used} tokens; compare that with the server's own setting`);
  assert(used === loaded, `Chanto uses ${used} tokens, but the model is loaded with ${loaded}`);
  return `${used} tokens, as loaded`;
}

/** Digits take several times the tokens that Chanto expects of their length, so it is the server that objects. */
function digits(count: number): string {
  const random = new Random(count);
  return `${Array.from({ length: Math.floor(count) }, () => random.int(0, 9)).join(" ")}\n\n${QUESTION}`;
}

async function overflow(subject: Subject): Promise<string> {
  const empty = await subject.ask(QUESTION, ...NO_TOOLS);
  const window = windowOf(empty);
  if (window > LARGEST_WINDOW) throw new Skip(`load the model with at most ${LARGEST_WINDOW} tokens, not ${window}`);
  const tokensEach = (promptTokens(await subject.ask(digits(100), ...NO_TOOLS)) - promptTokens(empty)) / 100;
  const room = (window - promptTokens(empty)) / tokensEach;

  // Each prompt fits alone, but not after the other.
  await subject.ask(digits(room * 0.4), ...NO_TOOLS);
  const { events, exchanges } = await subject.ask(digits(room * 0.65), "-c", ...NO_TOOLS);
  const refusal = exchanges.find(({ status }) => status !== 200);
  assert(refusal, "the server refused no request");
  assert(
    events.some(({ subtype }) => subtype === "compact_boundary"),
    "Chanto did not compact",
  );
  const statuses = exchanges.map(({ status }) => status).join(", ");
  return `refused, compacted, answered (HTTP ${statuses}): ${refusal.response.slice(0, 120)}`;
}

/** Has llama-server hold the model to a grammar under which the only call is one that reads the note. */
function forceRead(request: Body, template: string): void {
  const properties = { file_path: { type: "string", enum: ["note.txt"] } };
  request.tools[0].function.parameters = { type: "object", properties, required: ["file_path"] };
  if (resultIn(request)) return;
  Object.assign(request, { tool_choice: "required", parallel_tool_calls: false, temperature: 0 });
  // The grammar lets a model talk first, and a tiny one never gets to the call unless its reply is begun for it.
  if (template.includes(CALL_OPENER)) request.messages.push({ role: "assistant", content: CALL_OPENER });
}

function resultIn(request: Body): string | undefined {
  return request.messages.find(({ role }: Body) => role === "tool")?.content;
}

async function toolCall(subject: Subject): Promise<string> {
  const props = await subject.lookUp("/props");
  if (subject.target.provider !== "openai" || !props?.chat_template_caps?.supports_tools) {
    throw new Skip("needs llama-server's chat wire and a tool-capable template");
  }
  subject.write({ "note.txt": "The sky is green.\n" });
  subject.relay.amend = (request) => forceRead(request, props.chat_template);
  // What the model makes of the result does not matter.
  const { exchanges } = await subject.attempt("Read note.txt.", "--tools", "Read", "--max-turns", "2");
  const second = exchanges.find(({ request }) => resultIn(request));
  assert(second, "the model made no call");
  assert(resultIn(second.request)?.includes("The sky is green."), `the call gave: ${resultIn(second.request)}`);
  assert(second.status === 200, `the server refused the result: ${second.response}`);

  const count = (name: string): number => Number(second.response.match(`"${name}":(\\d+)`)?.[1]);
  const reused = count("cache_n");
  const total = reused + count("prompt_n");
  const summary = `step two reused ${reused} of ${total} prompt tokens (${((reused / total) * 100).toFixed(1)}%)`;
  assert(reused / total > 0.9, summary);
  return `Read ran and its result was accepted; ${summary}`;
}

/** Each resolves to what it saw, or throws. */
export const CHECKS: Record<string, (subject: Subject) => Promise<string>> = {
  streaming,
  window: windowSize,
  overflow,
  "tool call": toolCall,
};
