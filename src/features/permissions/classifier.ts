import * as z from "zod";
import type { Agent } from "../../agent/agent.ts";
import { attempt, currentModel } from "../../agent/attempt.ts";
import { redactDeep } from "../../agent/pipeline.ts";
import type { Call } from "../../agent/policy.ts";
import type { Turn } from "../../agent/turn.ts";
import { openModel } from "../../models/open.ts";
import { clipMiddle, estimateTokens, oneLine } from "../../platform/text.ts";
import type { Access } from "../../protocol/call.ts";
import { textOf, toBlocks } from "../../protocol/content.ts";
import { ownWords } from "../../protocol/entry.ts";
import { jsonIn } from "../../protocol/json.ts";
import { toProblem } from "../../protocol/problem.ts";
import INSTRUCTIONS from "./classifier-prompt.md" with { type: "text" };
import { shownCommand } from "./dialog.ts";
import { grants } from "./grants.ts";

const RECENT_MESSAGES = 16;
const RECENT_AUTOMATIC = 4;
const MAX_MESSAGE_BYTES = 1500;
const MAX_OUTPUT_TOKENS = 1024;

const answerSchema = z.object({ decision: z.enum(["allow", "block"]), reason: z.string().optional() });

/** Has a model review a call. Returns why it may not run, completing "because …". Any failure is such a reason. */
export async function classify(call: Call, access: Access[], turn: Turn): Promise<string | undefined> {
  const { agent } = turn;
  agent.emit({ type: "activity", text: `Reviewing the ${call.tool.name} call` });
  try {
    const spec = agent.settings.classifier_model;
    const model = spec ? openModel(spec, agent.runtime.config) : currentModel(turn);
    const brief = briefOf(call, access, agent);
    // A server may cut an overlong prompt silently, and a call that was not seen whole must not pass.
    if (estimateTokens(INSTRUCTIONS + brief) * 1.5 + MAX_OUTPUT_TOKENS > (await model.window()))
      return "the call is too long for auto mode's review";
    const messages = [{ kind: "user" as const, content: toBlocks(brief) }];
    const request = { system: INSTRUCTIONS, tools: [], messages, think: false, maxOutputTokens: MAX_OUTPUT_TOKENS };
    const answer = readAnswer(textOf((await attempt(turn, model, request)).content));
    if (!answer) return "auto mode's review gave no clear answer";
    if (answer.decision === "allow") return undefined;
    return `auto mode's review blocked it: ${oneLine(answer.reason ?? "no reason given", 300).replace(/\.$/, "")}`;
  } catch (error) {
    turn.signal.throwIfAborted();
    return `auto mode's review failed: ${toProblem(error).message.replace(/\.$/, "")}`;
  } finally {
    agent.emit({ type: "activity", text: null });
  }
}

/** What the classifier sees. Tool output and attachments stay out, since anyone may have written them. */
function briefOf({ tool, input }: Call, access: Access[], agent: Agent): string {
  // Neither a subagent's fresh start nor a run of reports may hide what the user asked for, or forbade.
  const said = [...new Set([agent.main, agent])].flatMap(({ log }) => log.all("user"));
  const recent = new Set([
    ...said.filter(({ automatic }) => !automatic).slice(-RECENT_MESSAGES),
    ...said.filter(({ automatic }) => automatic).slice(-RECENT_AUTOMATIC),
  ]);
  const messages = said
    .filter((message) => recent.has(message))
    .map((message) => ({
      from: message.automatic ? "agent" : "user",
      text: clipMiddle(ownWords(message), MAX_MESSAGE_BYTES),
    }));
  const shell = access.find((one) => one.kind === "shell");
  // The agent's own description of a command would only argue its case.
  const what = shell
    ? { command: shownCommand(shell.command, agent), cwd: shell.cwd }
    : redactDeep(agent, { input, access });
  return JSON.stringify({
    workspace: grants(agent.runtime).workspace,
    rules: agent.settings.permissions.auto_mode_rules,
    messages,
    call: { tool: tool.name, ...what },
  });
}

/** The reply must hold one JSON object. One that quotes another could be echoing the call. */
function readAnswer(reply: string): z.infer<typeof answerSchema> | undefined {
  const text = reply.replace(/^\s*<think>[\s\S]*?<\/think>/, "").trim();
  return answerSchema.safeParse(jsonIn(text.replace(/^```(?:json)?|```$/g, ""))).data;
}
