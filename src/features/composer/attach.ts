import { existsSync, statSync } from "node:fs";
import type { Agent } from "../../agent/agent.ts";
import { currentModel } from "../../agent/attempt.ts";
import type { Prompt } from "../../agent/policy.ts";
import type { Turn } from "../../agent/turn.ts";
import { canonicalPath, realPathOf } from "../../platform/disk.ts";
import { isElsewhere, isInside, relativeIfInside, resolvePath } from "../../platform/paths.ts";
import { type InputBlock, textOf, toBlocks } from "../../protocol/content.ts";
import { Failure, toProblem } from "../../protocol/problem.ts";
import { attachmentText } from "../../protocol/requests/composer.ts";
import { modelPath } from "../../tools/paths.ts";
import { readForModel } from "../../tools/read.ts";
import { folderEntries, pathCompleter } from "./complete.ts";

interface Mention {
  path: string;
  offset?: number;
  limit?: number;
}

const CODE = /```[\s\S]*?```|`[^`\n]*`/g;
const MENTION = /(?<=^|[\s([])@(?:"([^"\n]{1,1000})"(\S{0,30})|(\S{1,1000}))/g;
const RANGE = /^(.+?)(?::|#L?)(\d+)(?:-L?(\d+))?$/;
const MOST_MENTIONS = 200;
const MOST_LISTED = 200;
/** All of a prompt's attachments share about a third of the window. */
const BYTES_PER_WINDOW_TOKEN = 1;
const MOST_BYTES = 200_000;
const FEWEST_USEFUL_BYTES = 1000;

/** Adds the files and folders that a prompt names with `@`. A word that names nothing on disk is only a word. */
export async function attach(prompt: Prompt, turn: Turn): Promise<void> {
  prompt.content.push(...(await attachments(mentionsIn(typedText(prompt), turn.agent.runtime.config.cwd), turn)));
}

/** Pasted text is in `content` but not in `shown`, and must not be able to pull files in. */
function typedText({ mentions, literal, shown, content }: Prompt): string {
  return mentions ?? (literal || shown === undefined ? textOf(content) : shown);
}

/** What follows each `@`, less the punctuation after it. */
export function mentionedWords(prompt: Prompt): string[] {
  return wordsIn(typedText(prompt)).map(unpunctuated);
}

export async function attachmentRoom(turn: Turn): Promise<number> {
  return Math.min(MOST_BYTES, (await currentModel(turn).window()) * BYTES_PER_WINDOW_TOKEN);
}

export async function attachments(mentions: Mention[], turn: Turn): Promise<InputBlock[]> {
  if (mentions.length === 0) return [];
  const { agent, signal } = turn;
  const { cwd } = agent.runtime.config;
  const attached: InputBlock[] = [];
  let room = await attachmentRoom(turn);

  for (const [index, mention] of mentions.entries()) {
    const name = modelPath(agent, mention.path);
    try {
      if (room < FEWEST_USEFUL_BYTES) throw new Failure("the other attachments fill the room for them.");
      const share = Math.max(FEWEST_USEFUL_BYTES, Math.floor(room / Math.min(2, mentions.length - index)));
      const blocks = await contentOf(agent, mention, share, signal);
      const text = attachmentText(name, textOf(blocks));
      attached.push({ type: "text", text }, ...blocks.filter((block) => block.type === "image"));
      room -= Buffer.byteLength(text);
      agent.runtime
        .use(pathCompleter)
        .recent.add(relativeIfInside(cwd, mention.path) + (statSync(mention.path).isDirectory() ? "/" : ""));
    } catch (error) {
      signal.throwIfAborted();
      agent.runtime.notify("warning", `@${name} was not attached: ${toProblem(error).message}`);
    }
  }
  return attached;
}

export function mentionsIn(text: string, cwd: string): Mention[] {
  const found = new Map<string, Mention>();
  for (const word of wordsIn(text)) {
    const mention = [word, unpunctuated(word)]
      .flatMap(readings)
      .find(({ path }) => path && !isElsewhere(resolvePath(cwd, path), cwd) && existsSync(resolvePath(cwd, path)));
    if (!mention) continue;
    const resolved = { ...mention, path: resolvePath(cwd, mention.path) };
    found.set(JSON.stringify(resolved), resolved);
  }
  return [...found.values()];
}

function wordsIn(text: string): string[] {
  const found = text.replace(CODE, " ").matchAll(MENTION).take(MOST_MENTIONS);
  return [...found].map(([, quoted, after, bare]) => bare ?? `${quoted}${after}`);
}

function unpunctuated(word: string): string {
  return word.replace(/('s)?[.,;:!?)\]'"。，]*$/, "");
}

/** A word as a path, and as a path with lines: `a.ts:10-20`, `a.ts#L10`. */
function readings(word: string): Mention[] {
  const [, path, from, to = from] = RANGE.exec(word) ?? [];
  if (!path) return [{ path: word }];
  const [first = 1, last = 1] = [Number(from), Number(to)].map((line) => Math.max(1, line)).sort((a, b) => a - b);
  return [{ path: word }, { path, offset: first, limit: last - first + 1 }];
}

/** Why a file may not reach the model without a call that the user could approve. */
export function whyWithheld(agent: Agent, path: string): string | undefined {
  const { root, launch } = agent.runtime.config;
  const real = realPathOf(path) ?? path;
  if (agent.hides(path) || agent.hides(real)) return "your rules keep it from the model.";
  return launch.restricted && !isInside(root, real) ? "--restricted keeps the model inside the project." : undefined;
}

async function contentOf(
  agent: Agent,
  { path, ...range }: Mention,
  maxBytes: number,
  signal: AbortSignal,
): Promise<InputBlock[]> {
  const real = canonicalPath(path);
  const withheld = whyWithheld(agent, path);
  if (withheld) throw new Failure(withheld);
  if (!statSync(real).isDirectory())
    return toBlocks((await readForModel(agent, path, { ...range, maxBytes, signal })).content);
  const names = await folderEntries(real);
  const more = names.length > MOST_LISTED ? [`… and ${names.length - MOST_LISTED} more`] : [];
  return toBlocks([...names.slice(0, MOST_LISTED), ...more].join("\n") || "An empty folder.");
}
