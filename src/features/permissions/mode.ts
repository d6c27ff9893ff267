import type { Agent } from "../../agent/agent.ts";
import type { Runtime } from "../../agent/runtime.ts";
import { MODES, type Mode } from "../../protocol/call.ts";
import { SETTING_STATE } from "../../protocol/entry.ts";
import { Failure } from "../../protocol/problem.ts";

const BYPASS = "bypassPermissions";
const CYCLE: readonly Mode[] = ["default", "acceptEdits", "plan", "auto", BYPASS];

interface ModeMemory {
  /** Bypass mode was enabled at launch, or the user has confirmed it. */
  bypassEnabled: boolean;
  /** The mode to go back to once a plan is approved. */
  beforePlan?: Mode;
  /** The mode that an "always" answer to an edit replaced. */
  beforeAlways?: Mode;
  /** The id of the conversation that was entered last. */
  entered?: string;
}

export function modeMemory({ config }: Runtime): ModeMemory {
  return { bypassEnabled: config.settings.mode === BYPASS || config.launch.allowBypass === true };
}

/** Sets the mode with no check. Only `chooseMode` may lead into bypass mode for the first time. */
export function enterMode(agent: Agent, mode: Mode): Mode {
  const { runtime } = agent;
  const memory = runtime.use(modeMemory);
  if (mode === "plan" && runtime.status.mode !== "plan") memory.beforePlan = runtime.status.mode;
  memory.beforeAlways = undefined;
  runtime.setStatus({ mode });
  if (agent.log.info.firstPrompt !== null) saveMode(agent);
  return mode;
}

export function saveMode(agent: Agent): void {
  const { mode } = agent.runtime.status;
  const untouched =
    mode === "default" && agent.settings.mode === "default" && agent.state(SETTING_STATE.mode) === undefined;
  if (!untouched) agent.setState(SETTING_STATE.mode, mode);
}

function bypassForbidder({ config }: Runtime): string | undefined {
  if (config.launch.restricted) return "--restricted";
  return config.settings.permissions.disable_bypass ? "the settings (permissions.disable_bypass)" : undefined;
}

async function confirmBypass(runtime: Runtime): Promise<boolean> {
  const text =
    "The model will edit any file and run any command without asking, and outside the sandbox. " +
    "Only deny rules still hold. Use it on a machine that you can afford to lose.";
  const confirmed = await runtime.ask({
    kind: "confirm",
    title: "Bypass permissions?",
    view: { kind: "text", text, tone: "warning" },
    yes: "Yes, never ask",
    no: "No",
    unattended: false,
  });
  runtime.use(modeMemory).bypassEnabled ||= confirmed;
  return confirmed;
}

/** Returns the mode in force afterwards, which is the old one if the user backs out of bypass mode. */
export async function chooseMode(agent: Agent, mode: Mode): Promise<Mode> {
  const { runtime } = agent;
  if (!MODES.includes(mode)) throw new Failure(`There is no mode "${mode}".`, { fix: `Use ${MODES.join(", ")}.` });
  if (mode !== BYPASS) return enterMode(agent, mode);
  const forbidder = bypassForbidder(runtime);
  if (forbidder) throw new Failure(`Bypass mode is ruled out by ${forbidder}.`);
  if (runtime.use(modeMemory).bypassEnabled) return enterMode(agent, mode);
  if (!runtime.attends("confirm"))
    throw new Failure("Bypass mode was not enabled at launch.", {
      fix: "Start Chanto with --allow-dangerously-skip-permissions.",
    });
  return (await confirmBypass(runtime)) ? enterMode(agent, mode) : runtime.status.mode;
}

export async function cycleMode(agent: Agent): Promise<Mode> {
  const { runtime } = agent;
  const next = CYCLE[(CYCLE.indexOf(runtime.status.mode) + 1) % CYCLE.length] ?? "default";
  if (next === BYPASS && (bypassForbidder(runtime) || !(await confirmBypass(runtime))))
    return enterMode(agent, "default");
  const mode = enterMode(agent, next);
  // The mode that the cycle passed through on its way is not one that the user chose.
  runtime.use(modeMemory).beforePlan = undefined;
  return mode;
}

/** Takes up the mode that a conversation was left in, unless managed settings or this launch's flags give one. */
export function restoreMode(agent: Agent, atLaunch: boolean): void {
  const { runtime } = agent;
  const saved = agent.state<Mode>(SETTING_STATE.mode);
  const outranked = runtime.config.layers.some(
    ({ scope, values }) => values.mode !== undefined && (scope === "managed" || (atLaunch && scope === "flags")),
  );
  if (saved && saved !== BYPASS && MODES.includes(saved) && !outranked) runtime.setStatus({ mode: saved });
}

/** Settings that were read again may rule out the mode in force. */
export function leaveForbiddenMode(agent: Agent): void {
  const forbidder = agent.runtime.status.mode === BYPASS && bypassForbidder(agent.runtime);
  if (!forbidder) return;
  enterMode(agent, "default");
  agent.runtime.notify("warning", `Bypass mode is ruled out by ${forbidder}. The mode is default again.`);
}
