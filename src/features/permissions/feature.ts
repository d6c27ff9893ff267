import { namesOf, type Tool } from "../../agent/tool.ts";
import { namesTool } from "../../permissions/rules.ts";
import type { Feature } from "../../session/feature.ts";
import { surroundings } from "../../tools/shell/surroundings.ts";
import { grants } from "./grants.ts";
import { isHidden } from "./hiding.ts";
import { chooseMode, cycleMode, leaveForbiddenMode, modeMemory, restoreMode, saveMode } from "./mode.ts";
import { refuseMovedPaths } from "./moved.ts";
import { exitPlanModeTool, remindOfMode } from "./plan.ts";
import { saveToolLimits } from "./tool-limits.ts";

export const permissionsFeature: Feature = {
  commands: async () => (await import("./commands.ts")).commands,
  requests: {
    setMode: ({ agent }, { mode }) => chooseMode(agent, mode),
    cycleMode: ({ agent }) => cycleMode(agent),
  },

  start({ runtime }) {
    const granted = grants(runtime);
    runtime.use(surroundings).folders = (caller) => [...grants(caller).workspace];
    // Reading the rules reports the malformed ones.
    granted.grounds();
  },
  enter({ agent, runtime }, arrival) {
    const memory = runtime.use(modeMemory);
    const { id, parentId } = agent.log.info;
    // A fork of the conversation at hand goes on in the mode at hand.
    if (arrival === "resume" || (arrival === "fork" && parentId !== memory.entered))
      restoreMode(agent, !memory.entered);
    memory.entered = id;
  },
  reconfigure: ({ agent }) => leaveForbiddenMode(agent),

  tools(tools, { runtime }) {
    const bare = grants(runtime).rules.filter(({ effect, spec }) => effect === "deny" && spec === undefined);
    const isDenied = (tool: Tool): boolean => bare.some((rule) => namesTool(rule, namesOf(tool)));
    return [...tools, exitPlanModeTool].filter((tool) => !isDenied(tool));
  },
  beforeStep({ agent }) {
    saveMode(agent);
    saveToolLimits(agent);
    remindOfMode(agent);
  },
  async authorize(call, access, turn) {
    const { runtime } = turn.agent;
    const unchecked = runtime.status.mode === "bypassPermissions" && call.advice?.decision !== "ask";
    const { rules } = grants(runtime).grounds(turn);
    if (unchecked && !rules.some(({ effect }) => effect === "deny")) return;
    await (await import("./authorize.ts")).authorize(call, access, turn);
  },
  beforeRun: refuseMovedPaths,
  hides: (path, { runtime }) => isHidden(path, runtime),
};
