import { pathRuleConcern, placeOf } from "../../permissions/files.ts";
import { exists, isFolder, realPath } from "../../permissions/paths.ts";
import { isInside, projectRoot, resolvePath, withTilde } from "../../platform/paths.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Command, CommandContext } from "../../session/command.ts";
import { askForTrust } from "../trust/ask.ts";
import { grants } from "./grants.ts";
import { enterMode, modeMemory } from "./mode.ts";

/** The folder that a command was given. Its name may hold spaces, with or without quotes. */
function givenFolder({ agent, args, words }: CommandContext, name: string): string {
  if (!args) throw new Failure("No folder was given.", { fix: `Use /${name} <path>.` });
  const path = resolvePath(agent.runtime.config.cwd, words.length === 1 ? (words[0] ?? args) : args);
  if (!isFolder(path)) throw new Failure(`${withTilde(path)} ${exists(path) ? "is not a folder" : "does not exist"}.`);
  return path;
}

export const addDirCommand: Command = {
  name: "add-dir",
  args: "<path>",
  summary: "Add a folder to the workspace for this session",
  duringTurn: true,
  async run(context) {
    const { agent, show } = context;
    const folder = realPath(givenFolder(context, "add-dir"));
    const granted = grants(agent.runtime);
    if (granted.workspace.some((known) => isInside(known, folder)))
      return show(`${withTilde(folder)} is in the workspace already.`);
    granted.addFolder(folder);
    agent.remind(`The user added ${folder} to the workspace.`);
    await agent.announce("DirectoryAdded", { directory: folder });
    show(`Added ${withTilde(folder)} to the workspace for this session.`);
  },
};

export const cdCommand: Command = {
  name: "cd",
  args: "<path>",
  summary: "Move the session to another folder, keeping the conversation",
  async run(context) {
    const { session, agent, turn, show } = context;
    const { runtime } = session;
    const granted = grants(runtime);
    const grounds = granted.grounds();
    const place = placeOf(givenFolder(context, "cd"), grounds);
    const concern = pathRuleConcern("Cd", place, grounds);
    if (concern?.level === "denied") throw new Failure(`Cannot move to ${withTilde(place.real)}: ${concern.reason}.`);
    const { cwd: from, root: oldRoot, launch } = runtime.config;
    if (
      concern &&
      !(await context.ask({ kind: "confirm", title: `Move to ${withTilde(place.real)}?`, unattended: false }))
    )
      return show(`Still in ${withTilde(from)}, since ${concern.reason}.`);

    // --trust was given for one project.
    await session.reconfigure({ cwd: place.real, trust: launch.trust && projectRoot(place.real) === oldRoot });
    const { cwd, root } = runtime.config;
    granted.moved(grounds.rules);
    const { beforeAlways } = runtime.use(modeMemory);
    if (beforeAlways) enterMode(agent, beforeAlways);
    agent.setState("cwd", cwd);
    agent.log.move({ root, cwd });
    agent.remind(`The session has moved from ${from} to ${cwd}. Relative paths start there now.`);

    await askForTrust(session, turn.signal);
    await agent.announce("CwdChanged", { old_cwd: from, new_cwd: cwd });
    const reverted = beforeAlways
      ? ` Edits were accepted for the old folder only, so the mode is ${beforeAlways} again.`
      : "";
    show(`Moved to ${withTilde(cwd)}.${reverted}`);
  },
};
