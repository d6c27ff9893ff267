import { isUtf8 } from "node:buffer";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { realPathOf, statOf } from "../../platform/disk.ts";
import { readLimited } from "../../platform/input.ts";
import { isInside, withTilde } from "../../platform/paths.ts";
import { plural } from "../../platform/text.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Command, CommandContext } from "../../session/command.ts";
import { applyChanges, contentOf, undoChange } from "./changes.ts";
import { memoryFolder, SCOPES, type Scope } from "./places.ts";
import { allMemories, deleteMemory, findMemory, refuseUnfit, saveMemory } from "./store.ts";

const FLAG = /^--(user|project|agents)(?:\s+|$)|\s+--(user|project|agents)$/;
const UNDO = "/memory undo takes it back.";

interface Request extends CommandContext {
  root: string;
  /** Absent unless a flag names it. */
  scope?: Scope;
  toAgentsFile: boolean;
  /** The arguments less the flag. */
  text: string;
}

function requestOf(context: CommandContext): Request {
  const [, first, last] = FLAG.exec(context.args) ?? [];
  const flag = first ?? last;
  const { root } = context.agent.runtime.config;
  const text = context.args.replace(FLAG, "");
  return { ...context, root, text, scope: SCOPES.find((one) => one === flag), toAgentsFile: flag === "agents" };
}

const memoryCommand: Command = {
  name: "memory",
  args: "[list|open|edit|delete <name>|forget all|undo|<note>] [--user|--agents]",
  summary: "List, change or add to what Chanto remembers",
  duringTurn: (args) => !/^(edit|forget)\b/.test(args),
  subcommand: { words: ["list", "show", "rm", "undo"] },
  async run(context) {
    const request = requestOf(context);
    const { root, scope, text, show, fromShell } = request;
    const [first = "list", name, ...more] = text.replace(/\s--(user|project)(?!\S)/, "").match(/\S+/g) ?? [];
    const within = scope ?? SCOPES.find((one) => context.words.includes(`--${one}`));
    // "delete the build folder first" is a note.
    const verb = more.length > 0 ? "" : first.toLowerCase();
    if (verb === "list" && !name) return list(request);
    if (verb === "undo" && !name) return show(`Undid ${undoChange(root)}.`);
    if (verb === "forget" && name === "all") return forgetAll(request);
    if (verb === "open" && !name) return show(SCOPES.map((one) => withTilde(memoryFolder(one, root))).join("\n"));
    if (verb === "edit") return edit({ ...request, scope: within }, name);
    if (verb === "open" || verb === "show") {
      const { path, body } = findMemory(root, name, within);
      return show(`${withTilde(path)}\n\n${body}`);
    }
    if (["delete", "rm", "forget"].includes(verb)) {
      const memory = findMemory(root, name, within);
      deleteMemory(root, memory);
      return show(`Deleted the ${memory.scope} memory ${memory.name}. ${UNDO}`);
    }
    if (fromShell) throw new Failure(`chanto memory does not know "${text}".`, { fix: "Use list, show, rm or undo." });
    note(request);
  },
};

const rememberCommand: Command = {
  name: "remember",
  sigil: "#",
  args: "<note> [--user|--agents]",
  summary: "Save a note for later sessions; also #note",
  duringTurn: true,
  run: (context) => note(requestOf(context)),
};

function list({ root, scope, show }: Request): void {
  const rows = allMemories(root, scope).map((one) => [one.name, one.scope, one.type, one.description]);
  if (rows.length > 0) show({ kind: "table", columns: ["Name", "Scope", "Type", "Description"], rows });
  else show("No memories. To save one, start a message with #.");
}

function note(request: Request): void {
  const { agent, text, scope = agent.settings.memory.scope, show } = request;
  if (!text) throw new Failure("There is no note to save.", { fix: "Type one, as in #we deploy from main." });
  if (request.toAgentsFile) appendToAgentsFile(request);
  else show(`Saved the ${scope} memory ${saveMemory(agent, { scope, body: text }).name}. ${UNDO}`);
}

function appendToAgentsFile({ agent, root, text, show }: Request): void {
  refuseUnfit(agent, { body: text });
  const path = join(root, "AGENTS.md");
  if (statOf(path) && !isInside(root, realPathOf(path) ?? ""))
    throw new Failure("AGENTS.md is a link that leads out of the project, so it was left alone.");
  if (existsSync(path) && !isUtf8(readLimited(path)))
    throw new Failure("AGENTS.md is not UTF-8, so it was left alone.");
  const old = contentOf(path) ?? "";
  const newline = old.includes("\r\n") ? "\r\n" : "\n";
  const added = `${old === "" || old.endsWith("\n") ? "" : newline}- ${text.replace(/\r?\n/g, `${newline}  `)}${newline}`;
  applyChanges(root, "adding to AGENTS.md", [{ path, text: old + added }]);
  agent.remind(`The user added this to AGENTS.md: ${text}`);
  show(`Added to AGENTS.md. ${UNDO}`);
}

async function edit({ agent, root, scope, ask, show }: Request, name: string | undefined): Promise<void> {
  const memory = findMemory(root, name, scope);
  const body = await ask({ kind: "input", title: `Edit ${memory.name}`, initial: memory.body, multiline: true });
  if (!body?.trim() || body.trim() === memory.body) return show(`Unchanged: ${withTilde(memory.path)}`);
  // The old description could contradict the new text.
  saveMemory(agent, { ...memory, body, description: undefined });
  show(`Saved ${memory.name}. ${UNDO}`);
}

async function forgetAll({ root, scope = "project", ask, show }: Request): Promise<void> {
  const memories = allMemories(root, scope);
  if (memories.length === 0) return show(`There are no ${scope} memories.`);
  const what = `the ${scope}'s memory (${plural(memories.length, "note")})`;
  if (!(await ask({ kind: "confirm", title: `Forget ${what}?`, unattended: false })))
    return show("Nothing was deleted.");
  applyChanges(
    root,
    `forgetting ${what}`,
    memories.map(({ path }) => ({ path, text: null })),
  );
  show(`Forgot ${what}. ${UNDO}`);
}

export const commands: Command[] = [memoryCommand, rememberCommand];
