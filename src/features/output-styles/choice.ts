import type { Agent } from "../../agent/agent.ts";
import { type OutputStyle, styleCatalog } from "../../extensions/output-styles.ts";
import { SETTING_STATE } from "../../protocol/entry.ts";

const STATE = SETTING_STATE.style;

/** What `/output-style` chose, which outlasts `/clear`. */
const sessionChoice = (): { name?: string } => ({});

function wantedStyle(agent: Agent): string | undefined {
  const { runtime, settings } = agent;
  const saved = runtime.config.launch.safeMode ? undefined : agent.state<string>(STATE);
  return saved ?? runtime.use(sessionChoice).name ?? settings.output_style;
}

/** Nothing if none is chosen, or the chosen one does not exist. */
export function currentStyle(agent: Agent): OutputStyle | undefined {
  const name = wantedStyle(agent);
  return name ? styleCatalog(agent.runtime.config).find(name) : undefined;
}

export function chooseStyle(agent: Agent, { name }: OutputStyle): void {
  agent.runtime.use(sessionChoice).name = name;
  agent.setState(STATE, name);
}
