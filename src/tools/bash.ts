import * as z from "zod";
import { defineTool } from "../agent/tool.ts";
import { currentFolder } from "./paths.ts";

const DEFAULT_TIMEOUT_MS = 120_000;
const MAX_TIMEOUT_MS = 600_000;

export const bashTool = defineTool({
  name: "Bash",
  description:
    "Run a bash command, with no input. The folder persists between calls; variables do not. " +
    "For a server or watcher, set run_in_background.",
  category: "shell",
  schema: z.object({
    command: z.string().min(1),
    description: z.string().optional().describe("A few words for the user"),
    timeout: z.number().optional().describe("Ms until it moves to the background: 120000, max 600000"),
    run_in_background: z.boolean().optional(),
    dangerouslyDisableSandbox: z.boolean().optional().describe("Only after the sandbox blocked it"),
  }),
  label: ({ command }) => command,
  async access({ command, dangerouslyDisableSandbox: unsandboxed = false }, agent) {
    const { effectsOf } = await import("../permissions/shell/effects.ts");
    return [{ kind: "shell", command, cwd: currentFolder(agent), ...effectsOf(command), unsandboxed }];
  },
  async run({ command, description, timeout = 0, run_in_background, dangerouslyDisableSandbox }, context) {
    const { runInForeground } = await import("./shell/foreground.ts");
    const timeoutMs = run_in_background ? 0 : timeout > 0 ? Math.min(timeout, MAX_TIMEOUT_MS) : DEFAULT_TIMEOUT_MS;
    return runInForeground({ command, description, timeoutMs, unsandboxed: dangerouslyDisableSandbox }, context);
  },
});
