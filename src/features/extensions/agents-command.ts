import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { replaceFile, rewriteFile } from "../../config/write.ts";
import { type AgentDefinition, toDefinition } from "../../extensions/agents/definition.ts";
import { agentCatalog } from "../../extensions/agents/definitions.ts";
import { Fields } from "../../extensions/fields.ts";
import { documentText, parseDocument } from "../../extensions/frontmatter.ts";
import { sourceLabel } from "../../extensions/origins.ts";
import { withLf } from "../../platform/encoding.ts";
import { readText } from "../../platform/input.ts";
import { chantoHome, withTilde } from "../../platform/paths.ts";
import { oneLine } from "../../platform/text.ts";
import { Failure, toProblem, UsageFailure } from "../../protocol/problem.ts";
import type { Command, CommandContext } from "../../session/command.ts";
import { agentTypes } from "./agent-types.ts";
import { DESCRIPTION_COLUMNS } from "./listings.ts";

const ARGS = "[add <name> [--project] | edit <name> | remove <name>]";
const NAME = /^[A-Za-z0-9][\w-]{0,63}$/;
const SHARED_FILE = 0o666;

export const agentsCommand: Command = {
  name: "agents",
  args: ARGS,
  summary: "List the types of subagent, or change your own",
  duringTurn: (args) => !args,
  async run(context) {
    const { session, words } = context;
    const [verb, name, option, extra] = words;
    if (!verb) return list(context);
    const inProject = verb === "add" && option === "--project" && !extra;
    if (!name || !["add", "edit", "remove"].includes(verb) || (option && !inProject))
      throw new UsageFailure(`Usage: /agents ${ARGS}`);
    if (!session.runtime.attends("input"))
      throw new Failure(`/agents ${verb} asks questions, so it needs a terminal.`, {
        fix: "Change the file yourself.",
      });
    const done = await (verb === "add"
      ? add(context, name, inProject)
      : (verb === "edit" ? edit : remove)(context, name));
    if (done) await session.reconfigure();
    context.show(done ?? "Nothing was changed.");
  },
};

function list({ agent, show }: CommandContext): void {
  const rows = agentTypes(agent.runtime.config).map((one) => [
    one.name,
    sourceLabel(one),
    one.model ?? "inherit",
    one.tools ? one.tools.join(", ") || "none" : one.permissionMode === "plan" ? "read-only" : "all",
    oneLine(one.description, DESCRIPTION_COLUMNS),
  ]);
  show({ kind: "table", columns: ["Agent", "From", "Model", "Tools", "Description"], rows });
  show({ kind: "text", text: "To change your own: /agents add|edit|remove <name>.", tone: "dim" });
}

async function add({ session, ask }: CommandContext, name: string, inProject: boolean): Promise<string | undefined> {
  const { config } = session.runtime;
  if (!NAME.test(name)) throw new Failure("An agent's name takes letters, digits, - and _.");
  if (inProject && !config.trusted)
    throw new Failure("A project's agents load only once it is trusted.", { fix: "Type /trust first." });
  const path = join(inProject ? join(config.root, ".chanto") : chantoHome(), "agents", `${name}.md`);
  const refuseTaken = (): void => {
    if (existsSync(path) || agentCatalog(config).find(name))
      throw new Failure(`There is already an agent ${name}.`, { fix: `/agents edit ${name} changes it.` });
  };
  refuseTaken();
  const description = (await ask({ kind: "input", title: `When should the model hand work to ${name}?` }))?.trim();
  const prompt = description && (await ask({ kind: "input", title: "Its instructions", multiline: true }))?.trim();
  if (!description || !prompt) return undefined;
  refuseTaken();
  replaceFile(path, documentText({ name, description }, prompt), SHARED_FILE);
  return `Saved ${withTilde(path)}. It has every tool; /agents edit ${name} can add tools: and model: lines.`;
}

async function edit(context: CommandContext, name: string): Promise<string | undefined> {
  const { path, scope } = ownDefinition(context, name);
  const before = readText(path);
  let title = `Edit ${withTilde(path)}`;
  let expected = before;
  let text: string | null | undefined = withLf(before).trim();
  const unchanged = text;
  for (;;) {
    text = (await context.ask({ kind: "input", title, initial: text, multiline: true }))?.trim();
    if (!text || text === unchanged) return undefined;
    const now = readText(path);
    const mistake = now === expected ? mistakeIn(text, scope) : "the file has changed meanwhile; enter replaces it";
    if (!mistake) break;
    title = `Not saved: ${mistake}`;
    expected = now;
  }
  rewriteFile(path, () => `${text}\n`.replaceAll("\n", before.includes("\r\n") ? "\r\n" : "\n"));
  return `Saved ${withTilde(path)}.`;
}

function mistakeIn(text: string, scope: AgentDefinition["scope"]): string | undefined {
  try {
    const { fields, body } = parseDocument(text);
    toDefinition(fields, { name: new Fields(fields).required("name"), prompt: body, scope });
    return undefined;
  } catch (error) {
    return toProblem(error).message;
  }
}

async function remove(context: CommandContext, name: string): Promise<string | undefined> {
  const { path } = ownDefinition(context, name);
  const view = { kind: "code", language: "markdown", text: readText(path) } as const;
  if (!(await context.ask({ kind: "confirm", title: `Delete ${withTilde(path)}?`, view, unattended: false })))
    return undefined;
  rmSync(path);
  return `Deleted ${withTilde(path)}.`;
}

function ownDefinition({ session }: CommandContext, name: string): AgentDefinition & { path: string } {
  const found = agentCatalog(session.runtime.config).find(name);
  if (found?.path && !found.plugin) return { ...found, path: found.path };
  throw new Failure(`You have no agent file for ${name}.`, {
    fix: found ? `It comes from: ${sourceLabel(found)}.` : `/agents add ${name} makes one.`,
  });
}
