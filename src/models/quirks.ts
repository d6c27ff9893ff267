import type { Message } from "../protocol/entry.ts";
import type { Effort, ModelRequest } from "../protocol/model.ts";
import { numberIn } from "./refusal.ts";

/** How one server departs from its wire format. Replaced as a whole when more is learnt. */
export interface Quirks {
  /** Optional fields that it refuses. */
  omit: readonly string[];
  /** Tools are described in the system prompt, and called in text. */
  textTools?: boolean;
  noImages?: boolean;
  /** User and assistant turns must alternate. */
  strictRoles?: boolean;
  /** A call's id is nine letters and digits. */
  shortIds?: boolean;
  /** Each message with calls needs `reasoning_content`. */
  reasoningRequired?: boolean;
  /** Each message with calls needs a thought signature. */
  signedCalls?: boolean;
  /** Messages whose signed or encrypted reasoning it has refused. */
  unsigned?: WeakSet<Message>;
  /** It has the other of Anthropic's two ways to ask for thinking than its model's name suggests. */
  otherThinking?: boolean;
  /** The model cannot be told not to reason. */
  alwaysThinks?: boolean;
  refusedEfforts?: readonly Effort[];
  maxOutput?: number;
}

export interface Remedy {
  /** For every request from now on. */
  change?: Partial<Quirks>;
  /** For this request only. */
  maxOutputTokens?: number;
}

/** A request that was turned down. */
export interface Refused {
  /** All that the server said. */
  text: string;
  request: ModelRequest;
  quirks: Quirks;
  /** Whether the request had a field of this name. */
  sent(field: string): boolean;
}

type Flag = { [Name in keyof Quirks]-?: boolean extends Quirks[Name] ? Name : never }[keyof Quirks];

const FLAGS: { flag: Flag; when: RegExp }[] = [
  {
    flag: "textTools",
    when: /(not|n't) support (tools|tool use|function.calling)|tool.calling\W* is not supported|tools param requires|enable-auto-tool-choice|support tool use/i,
  },
  {
    flag: "noImages",
    when: /(image|vision|multimodal)[^.]{0,40}(not|only) supported|(not|n't|that) support (image|vision|multimodal)|not a multimodal|required for image input|unknown variant .image_url/i,
  },
  { flag: "strictRoles", when: /roles must alternate|unexpected role .user. after role .tool/i },
  { flag: "shortIds", when: /tool call ids?\b.*(length of 9|length 9)/i },
  {
    flag: "reasoningRequired",
    when: /reasoning_content.*(must be passed back|is missing)|missing .reasoning_content/i,
  },
  { flag: "signedCalls", when: /missing a thought_signature/i },
  {
    flag: "otherThinking",
    when: /adaptive thinking is not supported|thinking\.type\.(enabled|adaptive)\W+is not supported|tag .adaptive./i,
  },
];

/** Fields that a request works without. A name comes before any that it contains. */
const OPTIONAL_FIELDS = [
  "stream_options",
  "reasoning_content",
  "reasoning_details",
  "reasoning_effort",
  "extra_content",
  "chat_template_kwargs",
  "return_progress",
  "prompt_cache_key",
  "cache_control",
  "phase",
  "eager_input_streaming",
  "display",
  "max_tokens",
  "output_config",
  "summary",
  "include",
  "reasoning",
  "thinking",
  "think",
];

/** What servers call a field when they refuse it. */
const OTHER_NAMES: Record<string, string> = {
  reasoning_effort: "reasoningEffort|reasoning effort",
  output_config: "effort",
  summary: "reasoning summaries",
  include: "encrypted content",
  think: "thinking",
};

const REFUSAL =
  /unsupported|(not|n't) (\w+ )?(support|permitted|allowed)|unknown|unrecognized|unexpected|extra_forbidden|must be (verified|one of)|\binvalid\b/i;
const MUST_THINK =
  /(?:reasoning|thinking|effort).{0,200}(?:none|disabled|mandatory|must be one of)|.none. is not supported|only works in thinking mode/is;
const BAD_SIGNATURE =
  /invalid\W+(signature|data)\W+in\W+(redacted_)?thinking|thinking.*blocks.*cannot be modified|invalid_encrypted_content|encrypted content.*could not be|item with id .rs_|(corrupted|invalid) thought.signature|thought.signature is not valid/i;
const OUTPUT_LIMITS = [
  /max_tokens: \d+ > (\d+)/,
  /max_(?:completion_|output_)?tokens.*?(?:at most|less than or equal to|range of max_tokens is \[1,) `?(\d+)/i,
];

/** For servers whose efforts end at "high". */
export const PLAIN_EFFORTS: Pick<Quirks, "refusedEfforts"> = { refusedEfforts: ["xhigh", "max"] };

/** The nearest effort that a server has. */
export function effortFor(effort: Effort | undefined, quirks: Pick<Quirks, "refusedEfforts">): Effort | undefined {
  if (effort === "ultra") return "high";
  if (!effort || !quirks.refusedEfforts?.includes(effort)) return effort;
  return effort === "max" ? effortFor("xhigh", quirks) : "high";
}

/** What to change so that the request goes through, if its refusal says. Each change is offered once. */
export function remedyFor({ text, request, quirks, sent }: Refused): Remedy | undefined {
  const flagged = FLAGS.find(({ flag, when }) => !quirks[flag] && when.test(text));
  if (flagged) return { change: { [flagged.flag]: true } };

  if (BAD_SIGNATURE.test(text)) {
    const signed = request.messages.some((message) => message.kind === "assistant" && !quirks.unsigned?.has(message));
    return signed ? { change: { unsigned: new WeakSet(request.messages) } } : undefined;
  }

  const maxOutput = numberIn(text, OUTPUT_LIMITS);
  if (maxOutput) return maxOutput === quirks.maxOutput ? undefined : { change: { maxOutput } };

  const { think, effort } = request;
  if (!think && !quirks.alwaysThinks && MUST_THINK.test(text)) return { change: { alwaysThinks: true } };
  const level = effortFor(effort, quirks);
  if ((level === "xhigh" || level === "max") && /effort/i.test(text)) {
    return { change: { refusedEfforts: [...(quirks.refusedEfforts ?? []), level] } };
  }

  if (!REFUSAL.test(text)) return undefined;
  const field = OPTIONAL_FIELDS.find(
    (name) =>
      new RegExp(`\\b(${name}|${OTHER_NAMES[name] ?? name})\\b`, "i").test(text) &&
      !quirks.omit.includes(name) &&
      sent(name),
  );
  return field ? { change: { omit: [...quirks.omit, field] } } : undefined;
}
