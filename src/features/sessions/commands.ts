import { Failure, UsageFailure } from "../../protocol/problem.ts";
import type { Command, CommandContext } from "../../session/command.ts";
import { titleOf } from "./listing.ts";
import { findResumable, matchingResumable } from "./resumable.ts";

/** Loaded on first use, as every subcommand and typed command loads this file. */
const manage = (): Promise<typeof import("./manage.ts")> => import("./manage.ts");

const VERBS = ["delete", "archive", "unarchive"];

const resumeCommand: Command = {
  name: "resume",
  args: "[id | name | words] [--all]",
  summary: "Continue a saved session",
  async run(context) {
    const { session, words } = context;
    const { pickSession, switchTo } = await manage();
    const wanted = words.filter((word) => word !== "--all").join(" ");
    const [match, other] = wanted
      ? await matchingResumable(session.store.catalog, wanted, session.runtime.config.root)
      : [];
    // A short word such as "add" is more likely a search than the start of an id.
    const isNamed = match && !other && (wanted.length >= 4 || match.title === wanted);
    await (isNamed
      ? switchTo(context, match)
      : pickSession(context, { search: wanted, archived: words.includes("--all") }));
  },
};

const sessionsCommand: Command = {
  name: "sessions",
  args: "[--search <text>] [--all] | delete|archive|unarchive <id>",
  summary: "List, search, archive or delete saved sessions",
  subcommand: { words: [...VERBS, "--search", "--all"] },
  async run(context) {
    const { session, words, show } = context;
    const { deleteSession, ownSession, printSessions } = await manage();
    const [verb, ...rest] = words.filter((word) => word !== "--all").flatMap((word) => word.split(/(?<=^--search)=/));
    if (verb === undefined || verb === "list" || verb === "--search") {
      return printSessions(context, { search: rest.join(" "), archived: words.includes("--all") });
    }
    if (!VERBS.includes(verb) || rest.length === 0) {
      throw new UsageFailure(`Can't tell what to do with "${context.args}".`, { fix: `Use: sessions ${this.args}` });
    }
    const saved = ownSession(await findResumable(session.store.catalog, rest.join(" "), session.runtime.config.root));
    if (verb !== "delete") session.store.catalog.setArchived(saved.id, verb === "archive");
    else if (!(await deleteSession(context, saved))) return;
    show(`"${titleOf(saved)}" is ${verb}d.`);
  },
};

const clearCommand: Command = {
  name: "clear",
  aliases: ["new"],
  summary: "Start a new session; this one stays in /resume",
  run: ({ session }) => session.open(session.store.create(session.runtime.config), "clear"),
};

const renameCommand: Command = {
  name: "rename",
  aliases: ["title"],
  args: "[title]",
  summary: "Name this session",
  duringTurn: true,
  run({ session, agent, args, show }) {
    if (args) agent.log.rename(agent.redact(args.replace(/^"(.*)"$/, "$1")));
    session.showConversation();
    show(session.runtime.status.title ?? "This session has no name yet. Give it one with /rename <title>.");
  },
};

const forkCommand: Command = {
  name: "fork",
  args: "[name] [--at <n>]",
  summary: "Continue in a copy of this session, from here or from before a prompt",
  async run(context) {
    const { session, agent, args, show } = context;
    const at = /(?:^|\s)--at(?:[= ]+(\S*)|$)/.exec(args);
    if (agent.log.info.firstPrompt === null) throw new Failure("There is no conversation to fork yet.");
    const point = await choosePoint(context, at ? (at[1] ?? "") : undefined);
    if (!point) return;
    const title = args.replace(at?.[0] ?? "", "").trim() || undefined;
    await session.open(session.store.fork(agent.log, { before: point.prompt?.id, title }), "fork");
    show("This is a fork. The files are as they were, and the original is in /resume.");
    if (point.prompt) session.runtime.emit({ type: "draft", text: point.prompt.text });
  },
};

/** The prompt to fork before, if any. Nothing when the user cancels. */
async function choosePoint(
  context: CommandContext,
  at?: string,
): Promise<{ prompt?: { id: string; text: string } } | undefined> {
  const { agent, ask } = context;
  if (at === undefined && agent.runtime.config.launch.frontend !== "tui") return {};
  const [{ listPrompts, promptsFrom, stopAgents }, { promptOptions }] = await Promise.all([
    import("../checkpoints/actions.ts"),
    import("../checkpoints/picker.ts"),
  ]);
  const prompts = await listPrompts(context);
  const options = [{ value: "now", label: "The conversation as it is now" }, ...promptOptions(agent, prompts)];
  const number =
    at ?? (await ask({ kind: "select", title: "Fork from before which prompt?", options, filter: "" }))?.values[0];
  if (number === undefined) return undefined;
  const point = number === "now" ? {} : { prompt: promptsFrom(prompts, number)[0] };
  await stopAgents(context);
  return point;
}

export const commands: Command[] = [resumeCommand, sessionsCommand, clearCommand, renameCommand, forkCommand];
