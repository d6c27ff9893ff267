import { Failure } from "../../protocol/problem.ts";
import type { Command } from "../../session/command.ts";
import type { Scope } from "./rewind.ts";

const actions = (): Promise<typeof import("./actions.ts")> => import("./actions.ts");

const SCOPES: readonly Scope[] = ["both", "conversation", "code"];

const rewindCommand: Command = {
  name: "rewind",
  args: "[<n> [both|conversation|code] [--all] | undo]",
  summary: "Go back to before an earlier prompt: its code, its conversation or both",
  async run(context) {
    const { listPrompts, promptsFrom, redoLast, rewindTo } = await actions();
    const [number, named = "both", extra] = context.words
      .filter((word) => word !== "--all")
      .map((word) => word.toLowerCase());
    if (number === "undo") return void (await redoLast(context));
    const prompts = await listPrompts(context);
    if (number === undefined) return (await import("./picker.ts")).pickRewind(context, prompts);
    const scope = SCOPES.find((one) => one === named);
    if (!scope || extra)
      throw new Failure(`"${extra ?? named}" is not a part to restore.`, { fix: "Use both, conversation or code." });
    await rewindTo(context, promptsFrom(prompts, number), scope, context.words.includes("--all"));
  },
};

const undoCommand: Command = {
  name: "undo",
  summary: "Take back the last prompt, and what it changed",
  async run(context) {
    if (context.args)
      throw new Failure("/undo takes no arguments.", { fix: "Repeat it to go further back, or use /rewind <n>." });
    const { listPrompts, rewindTo } = await actions();
    await rewindTo(context, (await listPrompts(context)).slice(-1), "both");
  },
};

const redoCommand: Command = {
  name: "redo",
  summary: "Put back what the last /undo or /rewind took",
  run: async (context) => void (await (await actions()).redoLast(context)),
};

const editPromptCommand: Command = {
  name: "edit-prompt",
  args: "<n> [both|conversation] [new prompt]",
  summary: "Branch off before an earlier prompt, and send another in its place",
  async run(context) {
    const { branchFrom, listPrompts, promptsFrom } = await actions();
    const prompts = await listPrompts(context);
    const [, number, scope = "both", text] =
      /^(\S+)(?:\s+(both|conversation)(?=\s|$))?\s*([\s\S]*)$/.exec(context.args) ?? [];
    if (!number) return (await import("./picker.ts")).pickRewind(context, prompts);
    await branchFrom(context, promptsFrom(prompts, number), scope === "both", text);
  },
};

const diffCommand: Command = {
  name: "diff",
  summary: "Show the uncommitted changes",
  duringTurn: true,
  run: async (context) => (await import("./diff.ts")).showDiff(context),
};

export const commands: Command[] = [rewindCommand, undoCommand, redoCommand, editPromptCommand, diffCommand];
