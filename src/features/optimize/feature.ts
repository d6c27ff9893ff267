import type { Runtime } from "../../agent/runtime.ts";
import type { Turn } from "../../agent/turn.ts";
import type { Logged, ResultMessage } from "../../protocol/entry.ts";
import type { Feature } from "../../session/feature.ts";
import { currentStyle } from "../output-styles/choice.ts";

const CONCISE =
  "Keep your prose brief. Lead with the result, do not restate the task or recap what you did, and keep any status " +
  "between tool calls to a few words. This never applies to code, tool arguments, file contents or reasoning.";

const QUIET =
  "Write no narration or status text between tool calls: call the tools directly. When the task is done, write one " +
  "short summary: which files changed, what you verified and how, and what is left or uncertain. This never applies " +
  "to code, tool arguments, file contents or reasoning, or to a question that you really need to ask the user.";

/** The setting as last read, so that reloading settings does not undo `/quiet`. */
const configured = ({ config }: Runtime): { quiet: boolean } => ({ quiet: config.settings.optimize.quiet });
const evidence = new WeakMap<Turn, Logged<ResultMessage>[]>();

export const optimizeFeature: Feature = {
  // A subagent's last message has to be a complete report.
  mainOnly: true,
  commands: async () => (await import("./commands.ts")).commands,

  start: ({ runtime }) => void runtime.use(configured),
  reconfigure({ runtime }) {
    const { quiet } = runtime.config.settings.optimize;
    const before = runtime.use(configured);
    if (quiet !== before.quiet) runtime.setStatus({ quiet });
    before.quiet = quiet;
  },

  system(sections, agent) {
    const concise = agent.settings.optimize.concise_prose && currentStyle(agent)?.name !== "Concise";
    return [...sections, ...(concise ? [CONCISE] : []), ...(agent.runtime.status.quiet ? [QUIET] : [])];
  },
  afterCalls(results, turn) {
    if (turn.agent.settings.optimize.provenance) evidence.getOrInsert(turn, []).push(...results);
  },
  beforeStop(_reply, turn) {
    const results = evidence.get(turn);
    return results && import("./provenance.ts").then((it) => it.checkProvenance(results, turn));
  },
};
