import type { Agent } from "../../agent/agent.ts";
import type { Prompt } from "../../agent/policy.ts";
import { targetStatOf, textIn } from "../../platform/disk.ts";
import { relativeIfInside, resolvePath } from "../../platform/paths.ts";
import { oneLine } from "../../platform/text.ts";
import { type Logged, ownWords, type UserMessage } from "../../protocol/entry.ts";
import type { TurnResult } from "../../protocol/turn.ts";
import type { addEvidence } from "./lessons.ts";

const TIMES_FOR_A_CHECK = 3;
const MAX_CORRECTION_CHARS = 300;
const MAX_WATCHED_FILES = 20;
const MAX_WATCHED_BYTES = 128 * 1024;
const SHOWN_LINES = 6;

const CORRECTS =
  /^(?:no[,.!]|nope\b|wrong\b|actually\b|don['’]t\b|do not\b|stop\b|that['’]s (?:wrong|not)\b)|\binstead\b/i;
const STANDING = /(?:^|[,.!]\s+)(?:please )?(?:always|never(?! mind)|from now on)\b/i;
/** Looking around and using git check nothing. */
const NO_CHECK = /^(?:ls|ll|cd|pwd|cat|head|tail|less|echo|clear|grep|rg|find|tree|open|code|rm|mv|cp|git|gh)(?:\s|$)/;
const USER_DENIAL = /^The user denied this call(?:, and said: (.*))?/s;

/** Most turns give no evidence, and then the book is never loaded. */
const record: typeof addEvidence = async (...args) => (await import("./lessons.ts")).addEvidence(...args);

/** The files that the last turn edited, as it left them. */
const leftAs = (): Map<string, string> => new Map();
/** The ids of this turn's typed prompts. They are read from the log, where one that a hook dropped never arrives. */
const followUps = (): Set<string> => new Set();
const rewinding = (): { prompt?: Logged<UserMessage> } => ({});

export async function prompt(next: Prompt, agent: Agent): Promise<void> {
  if (next.automatic) return;
  await noticeEdits(agent);
  if (!next.literal) agent.use(followUps).add(next.id);
}

async function noticeCorrection(text: string, agent: Agent): Promise<void> {
  if (text.length > MAX_CORRECTION_CHARS || text.includes("\n") || text.endsWith("?")) return;
  const standing = STANDING.test(text);
  if (!standing && !CORRECTS.test(text)) return;
  const rule = text.replace(/^no[,.!]\s*/i, "");
  await record(agent, "correction", text, () =>
    standing ? { kind: "rule", text: rule, because: "you said so" } : undefined,
  );
}

export async function turnEnd({ denials, toolCalls }: TurnResult, agent: Agent): Promise<void> {
  const { root } = agent.runtime.config;
  const ids = agent.use(followUps);
  for (const message of ids.size > 0 ? agent.context.messages : [])
    if (message.kind === "user" && ids.has(message.id)) await noticeCorrection(ownWords(message).trim(), agent);
  ids.clear();

  const results = toolCalls > 0 ? agent.context.messages.filter((one) => one.kind === "result").slice(-toolCalls) : [];
  const edited = results.flatMap(({ display }) => display?.changes ?? []).map(({ path }) => resolvePath(root, path));
  for (const path of [...new Set(edited)].slice(-MAX_WATCHED_FILES))
    if (isSmall(path) && !agent.hides(path)) agent.use(leftAs).set(path, textIn(path));

  for (const { name, callId, reason } of denials) {
    const [byUser, said] = USER_DENIAL.exec(reason) ?? [];
    if (!byUser) continue;
    const call = `${name}(${oneLine(results.find((one) => one.callId === callId)?.label ?? "", 80)})`;
    await record(agent, "denial", `Denied ${call}${said ? `, and said: ${said}` : ""}`, () =>
      said && STANDING.test(said) ? { kind: "rule", text: said, because: `you denied ${call}` } : undefined,
    );
  }
}

function isSmall(path: string): boolean {
  return (targetStatOf(path)?.size ?? Infinity) <= MAX_WATCHED_BYTES;
}

async function noticeEdits(agent: Agent): Promise<void> {
  const files = agent.use(leftAs);
  for (const [path, before] of files) {
    const now = isSmall(path) ? textIn(path) : before;
    if (now === before) continue;
    const [old, fresh] = [new Set(before.split("\n")), new Set(now.split("\n"))];
    const only = (sign: string, lines: Set<string>): string[] =>
      [...lines].slice(0, SHOWN_LINES).map((line) => `${sign} ${oneLine(line, 120)}`);
    const heading = `Edited ${relativeIfInside(agent.runtime.config.root, path)} after the agent did:`;
    await record(
      agent,
      "re-edit",
      [heading, ...only("-", old.difference(fresh)), ...only("+", fresh.difference(old))].join("\n"),
    );
  }
  files.clear();
}

export async function command(text: string, agent: Agent): Promise<void> {
  // What a command changes is no edit by hand.
  await noticeEdits(agent);
  if (NO_CHECK.test(text)) return;
  await record(agent, "command", text, ({ evidence }) => {
    const times = evidence.filter((one) => one.kind === "command" && one.text === text).length;
    return times >= TIMES_FOR_A_CHECK ? { kind: "check", text, because: `you ran it ${times} times` } : undefined;
  });
}

export function beforeRewind(agent: Agent): void {
  agent.runtime.use(rewinding).prompt = agent.log.all("user").at(-1);
}

/** A redo moves the conversation too, but drops no prompt. */
export async function rewound(agent: Agent): Promise<void> {
  const { prompt: last } = agent.runtime.use(rewinding);
  if (!last || agent.log.all("user").some(({ id }) => id === last.id)) return;
  await record(agent, "rewind", `Undid the work on: ${oneLine(ownWords(last), MAX_CORRECTION_CHARS)}`);
}
