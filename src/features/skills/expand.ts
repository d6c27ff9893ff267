import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { findTool, prepareCall } from "../../agent/call.ts";
import { authorize } from "../../agent/pipeline.ts";
import { Denied } from "../../agent/policy.ts";
import type { Turn } from "../../agent/turn.ts";
import { pluginVariables } from "../../extensions/plugins/plugin.ts";
import type { Skill } from "../../extensions/skills/skill.ts";
import { Filler, segmentsOf } from "../../extensions/skills/template.ts";
import { realPathOf } from "../../platform/disk.ts";
import { isInside, withTilde } from "../../platform/paths.ts";
import { type InputBlock, textOf, toBlocks } from "../../protocol/content.ts";
import { Failure } from "../../protocol/problem.ts";
import { MAX_OUTPUT_BYTES, runInForeground } from "../../tools/shell/foreground.ts";
import { attachments, mentionsIn } from "../composer/attach.ts";

export interface Use {
  skill: Skill;
  args: string;
  by: "user" | "model";
}

const COMMAND_TIMEOUT_MS = 120_000;

export function variablesOf({ path, plugin }: Skill, { agent }: Turn): Record<string, string> {
  return {
    CLAUDE_SKILL_DIR: dirname(path),
    CLAUDE_SESSION_ID: agent.log.info.id,
    CLAUDE_PROJECT_DIR: agent.runtime.config.root,
    ...(plugin && pluginVariables(plugin)),
  };
}

/** A skill's text with its arguments filled in and its commands run, followed by the files that it names. */
export async function expand(use: Use, turn: Turn): Promise<InputBlock[]> {
  const { skill, args } = use;
  const given = { names: skill.argumentNames, codex: skill.codex, variables: variablesOf(skill, turn) };
  const filler = new Filler({ ...given, args });
  if (skill.plugin) mkdirSync(skill.plugin.data, { recursive: true, mode: 0o700 });

  let text = skill.kind === "skills" ? `This skill's files are in ${dirname(skill.path)}\n\n` : "";
  let written = "";
  for (const segment of segmentsOf(skill.body)) {
    if (segment.kind === "text") {
      const filled = filler.text(segment.text);
      text += filled;
      written += filled;
    } else if (skill.trusted) text += await runBlock(filler.command(segment.text), use, turn);
    else text += "[a command was not run here: this folder is not trusted]";
  }
  const unused = args && !filler.used ? `\n\nARGUMENTS: ${args}` : "";

  // Only the user, or a skill that they trust, may name a file outside the project.
  const vouched = [
    use.by === "user" ? args : "",
    skill.trusted ? new Filler({ ...given, args: "" }).text(skill.body) : "",
  ];
  const free = use.by === "user" && skill.trusted;
  return [
    ...toBlocks(text + unused),
    ...(await filesNamed(written + unused, free ? undefined : vouched.join("\n"), turn)),
  ];
}

function filesNamed(text: string, vouched: string | undefined, turn: Turn): Promise<InputBlock[]> {
  const { runtime } = turn.agent;
  const { cwd, root } = runtime.config;
  const allowed = new Set(mentionsIn(vouched ?? text, cwd).map(({ path }) => path));
  const mentions = mentionsIn(text, cwd).filter(({ path }) => {
    if (allowed.has(path) || isInside(root, realPathOf(path) ?? "")) return true;
    runtime.notify("warning", `@${withTilde(path)} was not attached: it is outside the project.`);
    return false;
  });
  return attachments(mentions, turn);
}

/** Rules, the mode and the sandbox bind it as they do a Bash call. Typing the skill's name stands for approval. */
async function runBlock(
  { command, setup }: ReturnType<Filler["command"]>,
  { skill, by }: Use,
  turn: Turn,
): Promise<string> {
  const { agent, signal } = turn;
  if (!findTool(agent, "Bash")) throw new Failure(`/${skill.name} runs a command, and this session has no Bash tool.`);
  const objection = await agent.announce("PreSkillShellCommand", { skill_name: skill.name, command });
  if (objection !== undefined) throw new Denied(objection);
  const call = await prepareCall(agent, { type: "call", id: crypto.randomUUID(), name: "Bash", input: { command } });
  if (by === "user") call.advice = { decision: "allow" };
  try {
    await authorize(turn, call, call.access);
  } catch (error) {
    if (!(error instanceof Denied)) throw error;
    throw new Denied(`/${skill.name} could not run \`${command}\`. ${error.message}`, { fix: error.problem.fix });
  }
  // In a subshell, so that a `cd` ends with it.
  const request = { command: `(${setup}; ${call.input.command}\n)`, timeoutMs: COMMAND_TIMEOUT_MS };
  const { content } = await runInForeground(request, { agent, signal, maxBytes: MAX_OUTPUT_BYTES, progress() {} });
  signal.throwIfAborted();
  return textOf(toBlocks(content));
}
