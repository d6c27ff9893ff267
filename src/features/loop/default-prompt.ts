import { join } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import type { Config } from "../../config/config.ts";
import { realPathOf, targetStatOf } from "../../platform/disk.ts";
import { claudeHome } from "../../platform/homes.ts";
import { readText, reasonOf } from "../../platform/input.ts";
import { chantoHome, isInside, shortPath } from "../../platform/paths.ts";
import { clipMiddle } from "../../platform/text.ts";
import MAINTENANCE from "./maintenance-prompt.md" with { type: "text" };

const MAX_BYTES = 25_000;

/** What a loop with no prompt runs, and its name for the transcript. */
export function defaultPrompt(agent: Agent): { text: string; name: string } {
  const { config } = agent.runtime;
  const { root } = config;
  // A project's file may be a link, and must not bring in a secret or a file from elsewhere.
  const safe = (path: string): boolean => {
    const real = realPathOf(path);
    return real !== undefined && isInside(root, real) && !agent.hides(real);
  };
  const paths = [
    ...filesIn(config, join(root, ".chanto"), join(root, ".claude")).filter(safe),
    ...filesIn(config, chantoHome(), claudeHome()),
  ];
  let skipped = "";
  for (const path of paths.filter(targetStatOf)) {
    const name = shortPath(root, path);
    try {
      const text = readText(path).replace(/\r\n?/g, "\n").trim();
      if (text) return { text: clipMiddle(text, MAX_BYTES), name: name + skipped };
    } catch (error) {
      skipped += ` (${name} is skipped: ${reasonOf(error)})`;
    }
  }
  return { text: MAINTENANCE, name: `the maintenance prompt${skipped}` };
}

function filesIn({ settings, launch }: Config, chanto: string, claude: string): string[] {
  if (launch.bare || launch.safeMode) return [];
  return (settings.compat.claude ? [chanto, claude] : [chanto]).map((folder) => join(folder, "loop.md"));
}
