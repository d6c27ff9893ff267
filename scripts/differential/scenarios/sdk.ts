import { type CanUseTool, createSdkMcpServer, type PermissionResult, tool } from "@anthropic-ai/claude-agent-sdk";
import * as z from "zod";
import { call, stallAfter } from "../../../test/support/script.ts";
import { bash, PROMPT_ID, type Scenario, type SdkRun, write } from "../scenario.ts";

const prompt = "hi";

function deciding(decide: (...given: Parameters<CanUseTool>) => PermissionResult): SdkRun {
  return {
    prompt,
    options: (record) => ({
      async canUseTool(tool_name, input, more) {
        record({ tool_name, input, tool_use_id: more.toolUseID });
        return decide(tool_name, input, more);
      },
    }),
  };
}

const questions = [
  {
    question: "Which?",
    header: "Pick",
    multiSelect: false,
    options: ["Red", "Blue"].map((label) => ({ label, description: label })),
  },
];

export const sdk: Scenario[] = [
  { name: "a system prompt", runs: [{ prompt, options: () => ({ systemPrompt: "BE-BRIEF" }) }], watch: ["BE-BRIEF"] },
  { name: "an empty prompt", runs: [{ prompt: "" }] },
  {
    name: "canUseTool changes the input",
    script: [write("b.txt")],
    runs: [deciding((_, input) => ({ behavior: "allow", updatedInput: { ...input, content: "changed" } }))],
  },
  {
    name: "canUseTool denies",
    script: [write("b.txt")],
    runs: [deciding(() => ({ behavior: "deny", message: "NOT-TODAY" }))],
    watch: ['"NOT-TODAY'],
  },
  {
    name: "canUseTool interrupts",
    script: [write("b.txt")],
    runs: [deciding(() => ({ behavior: "deny", message: "no", interrupt: true }))],
  },
  {
    name: "canUseTool takes the suggestions",
    script: [write("b.txt"), write("c.txt")],
    runs: [deciding((_, __, { suggestions }) => ({ behavior: "allow", updatedPermissions: suggestions }))],
  },
  {
    name: "canUseTool answers a question",
    script: [call("AskUserQuestion", { questions })],
    runs: [
      deciding((_, input) => ({ behavior: "allow", updatedInput: { ...input, answers: { "Which?": "OWN-ANSWER" } } })),
    ],
    watch: ["OWN-ANSWER"],
  },
  {
    name: "a subagent",
    script: [
      call("Agent", { description: "Check", prompt: "Check it", subagent_type: "qa", run_in_background: false }),
      bash("echo hi"),
      "AGENT-REPORT",
    ],
    runs: [
      {
        prompt,
        options: () => ({ agents: { qa: { description: "Tests", prompt: "Test." } }, forwardSubagentText: true }),
      },
    ],
    watch: ["AGENT-REPORT"],
  },
  {
    name: "hook callbacks",
    script: [bash("echo hi")],
    runs: [
      {
        prompt,
        options: (record) => ({
          hooks: {
            PreToolUse: [
              {
                matcher: "Bash",
                hooks: [
                  async (input) => {
                    record(input);
                    return { hookSpecificOutput: { hookEventName: "PreToolUse", additionalContext: "FROM-CALLBACK" } };
                  },
                ],
              },
            ],
          },
        }),
      },
    ],
    watch: ["FROM-CALLBACK"],
  },
  {
    name: "an in-process MCP server",
    script: [call("mcp__shop__shout", { word: "quiet" })],
    runs: [
      {
        prompt,
        options() {
          const shout = tool("shout", "Shouts", { word: z.string() }, async ({ word }) => ({
            content: [{ type: "text", text: word.toUpperCase() }],
          }));
          return {
            mcpServers: { shop: createSdkMcpServer({ name: "shop", tools: [shout] }) },
            allowedTools: ["mcp__shop__shout"],
          };
        },
      },
    ],
    watch: ["QUIET"],
  },
  {
    name: "interrupt",
    script: [stallAfter("Half")],
    runs: [
      {
        prompt,
        options: () => ({ includePartialMessages: true }),
        onMessage: (message, query) =>
          message.type === "stream_event" && message.event.type === "content_block_delta"
            ? query.interrupt()
            : undefined,
      },
    ],
  },
  {
    name: "bypass mode is refused",
    runs: [
      {
        prompt,
        onMessage: (message, query) =>
          message.type === "result" ? query.setPermissionMode("bypassPermissions") : undefined,
      },
    ],
  },
  {
    name: "rewindFiles",
    script: [write("b.txt")],
    runs: [
      {
        prompt,
        options: () => ({ permissionMode: "acceptEdits", enableFileCheckpointing: true }),
        async onMessage(message, query) {
          if (message.type !== "result") return undefined;
          const planned = await query.rewindFiles(PROMPT_ID, { dryRun: true });
          return [planned, (await query.rewindFiles(PROMPT_ID)).canRewind];
        },
      },
    ],
  },
];
