import { DEFAULT_STYLE, styleCatalog } from "../../extensions/output-styles.ts";
import { enabledPlugins } from "../../extensions/plugins/enabled.ts";
import { skillCatalog } from "../../extensions/skills/catalog.ts";
import type { Feature } from "../../session/feature.ts";
import type { Session } from "../../session/session.ts";
import { currentStyle } from "../output-styles/choice.ts";
import { agentTypes } from "./agent-types.ts";
import { loadingProblems } from "./problems.ts";

const MOST_WARNINGS = 5;

const reported = (): { problems: Set<string> } => ({ problems: new Set() });

/** Names each broken file once, for as long as it stays broken. */
function warn({ runtime }: Session): void {
  const known = runtime.use(reported);
  const problems = loadingProblems(runtime.config);
  const fresh = problems.filter((problem) => !known.problems.has(problem));
  known.problems = new Set(problems);
  for (const problem of fresh.slice(0, MOST_WARNINGS)) runtime.notify("warning", problem);
  if (fresh.length > MOST_WARNINGS)
    runtime.notify("warning", `Skipped ${fresh.length - MOST_WARNINGS} more: chanto check-extensions names them.`);
}

export const extensionsFeature: Feature = {
  commands: async () => (await import("./commands.ts")).commands,
  requests: {
    extensions: ({ agent, runtime: { config } }) => ({
      agents: agentTypes(config).map(({ name, description }) => ({ name, description })),
      skills: skillCatalog(config).items.flatMap(({ kind, name }) => (kind === "skills" ? [name] : [])),
      plugins: enabledPlugins(config).map(({ name, root }) => ({ name, path: root })),
      outputStyle: currentStyle(agent)?.name ?? DEFAULT_STYLE,
      outputStyles: styleCatalog(config).items.map(({ name }) => name),
    }),
  },
  start: warn,
  reconfigure: warn,
};
