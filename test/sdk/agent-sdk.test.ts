import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createSdkMcpServer, tool } from "@anthropic-ai/claude-agent-sdk";
import { App, call, eventually, fail, stallAfter, WIRE_NAMES } from "../support/index.ts";
import { ask, Chat } from "./support.ts";

const write = (file_path, content = "new\n") => call("Write", { file_path, content });
const make = (name) => call("Bash", { command: `./make.sh ${name}` });
const files = { "make.sh": '#!/bin/sh\ntouch "$1"\n' };
const config = "[sandbox]\nenabled = false\n";
const unsandboxed = { files, config };

test.each(WIRE_NAMES)("query() runs a prompt with a tool call on the %s wire", async (wire) => {
  await using app = new App({
    wire,
    files: { "a.txt": "alpha" },
    script: [call("Read", { file_path: "a.txt" }), "done"],
  });
  const messages = await ask(app, "hi", { systemPrompt: "BE-BRIEF" });
  expect(messages.map(({ type }) => type)).toEqual(["system", "assistant", "user", "assistant", "result"]);
  expect(messages.at(-1)).toMatchObject({ subtype: "success", result: "done", num_turns: 2 });
  expect(app.server.last.system).toStartWith("BE-BRIEF");
  expect(app.server.last.lastResult).toContain("alpha");
});

test("options arrive by flag and by initialize", async () => {
  await using app = new App({
    wire: "messages",
    script: [{ reasoning: "PRIVATE", text: "done" }],
    env: { ANTHROPIC_API_KEY: "k" },
  });
  const messages = await ask(app, "hi", {
    systemPrompt: { type: "preset", preset: "claude_code", append: "BE-KIND" },
    tools: ["Read", "Write", "Bash"],
    settings: { permissions: { deny: ["Write"] } },
    managedSettings: { permissions: { deny: ["Bash"], defaultMode: "bypassPermissions" } },
    settingSources: ["user"],
    settingsDelivery: "argv",
    betas: ["context-1m-2025-08-07"],
    thinking: { type: "adaptive", display: "omitted" },
  });
  const { system, tools, headers } = app.server.last;
  expect(system).toContain("Chanto");
  expect(system).toEndWith("BE-KIND");
  expect(tools).toEqual(["Read"]);
  expect(headers.get("anthropic-beta")).toBe("context-1m-2025-08-07");
  expect(messages[0].permissionMode).toBe("default");
  expect(messages[1].message.content).toMatchObject([{ type: "thinking", thinking: "" }]);
});

test("canUseTool is asked only where a person would be, and may change the input or deny", async () => {
  await using app = new App({
    files,
    script: [call("Read", { file_path: "make.sh" }), write("a.txt"), write("b.txt"), "done"],
  });
  const asked = [];
  const messages = await ask(app, "hi", {
    async canUseTool(name, input) {
      asked.push([name, input.file_path]);
      return input.file_path === "a.txt"
        ? { behavior: "allow", updatedInput: { ...input, content: "changed" } }
        : { behavior: "deny", message: "Not that one." };
    },
  });
  expect(asked).toEqual([
    ["Write", "a.txt"],
    ["Write", "b.txt"],
  ]);
  expect([app.read("a.txt"), app.exists("b.txt")]).toEqual(["changed", false]);
  expect(app.server.last.lastResult).toEndWith("Not that one.");
  expect(messages.at(-1).permission_denials).toMatchObject([
    { tool_name: "Write", tool_input: { file_path: "b.txt" } },
  ]);
});

test("a canUseTool that throws, or answers nonsense, denies the call", async () => {
  await using app = new App({ script: [write("a.txt"), write("b.txt"), "done"] });
  const canUseTool = async (_, { file_path }) =>
    file_path === "a.txt" ? Promise.reject(new Error("Broken")) : { behavior: "yes" };
  const messages = await ask(app, "hi", { canUseTool });
  expect([app.exists("a.txt"), app.exists("b.txt")]).toEqual([false, false]);
  expect(messages.at(-1).permission_denials).toHaveLength(2);
  expect(app.server.last.results[0].text).toContain("Broken");
});

test("suggestions that come back as updatedPermissions spare the next question", async () => {
  await using app = new App({
    ...unsandboxed,
    script: [make("a"), make("a"), write("b"), write("c"), "done", make("a"), "done"],
  });
  const asked = [];
  const canUseTool = async (name, _, { suggestions }) =>
    asked.push(name) && { behavior: "allow", updatedPermissions: suggestions };
  await ask(app, "hi", { canUseTool });
  await ask(app, "in a new session", { canUseTool });
  expect(asked).toEqual(["Bash", "Write"]);
  expect(["a", "b", "c"].map((name) => app.exists(name))).toEqual([true, true, true]);
});

test("a rule goes only as far as its destination", async () => {
  await using app = new App({
    ...unsandboxed,
    script: [make("a"), make("b"), make("c"), "done", make("b"), make("c"), "done"],
  });
  const rule = (name, destination) => ({
    type: "addRules",
    behavior: "allow",
    destination,
    rules: [{ toolName: "Bash", ruleContent: `./make.sh ${name}` }],
  });
  const updatedPermissions = [
    rule("b", "session"),
    rule("c", "userSettings"),
    { type: "setMode", mode: "bypassPermissions", destination: "session" },
  ];
  await ask(app, "hi", { canUseTool: async () => ({ behavior: "allow", updatedPermissions }) });
  const denials = (await ask(app, "again")).at(-1).permission_denials;
  expect(denials.map(({ tool_input }) => tool_input.command)).toEqual(["./make.sh b"]);
  expect(readFileSync(join(app.chantoHome, "config.toml"), "utf8")).toContain("Bash(./make.sh c)");
});

test.each(["session", "localSettings", "userSettings"])(
  "replaceRules drops the other rules of %s",
  async (destination) => {
    await using app = new App({
      config: `${unsandboxed.config}\n[permissions]\nallow = ["Bash(./make.sh own)"]\n`,
      files: unsandboxed.files,
      script: [...["1", "old", "2", "new", "old", "own"].map(make), "done"],
    });
    const update = (type, name) => [
      { type, behavior: "allow", destination, rules: [{ toolName: "Bash", ruleContent: `./make.sh ${name}` }] },
    ];
    const updates = [update("addRules", "old"), update("replaceRules", "new")];
    const asked = [];
    const canUseTool = async (_, { command }) =>
      asked.push(command.split(" ")[1]) && { behavior: "allow", updatedPermissions: updates.shift() };
    await ask(app, "hi", { canUseTool });
    expect(asked).toEqual(["1", "2", "old", ...(destination === "userSettings" ? ["own"] : [])]);
  },
);

test("removeDirectories takes a folder out of the workspace", async () => {
  await using app = new App({ ...unsandboxed, homeFiles: { "other/": "" } });
  const other = join(app.home, "other");
  app.server.script.push(write(join(other, "a")), make("x"), write(join(other, "b")), "done");
  const asked = [];
  const updatedPermissions = [{ type: "removeDirectories", directories: [other], destination: "session" }];
  const canUseTool = async (name) => asked.push(name) && { behavior: "allow", updatedPermissions };
  await ask(app, "hi", { canUseTool, permissionMode: "acceptEdits", additionalDirectories: [other] });
  expect(asked).toEqual(["Bash", "Write"]);
});

test("canUseTool answers the model's questions, and the model cannot answer them itself", async () => {
  const questions = [{ question: "Which?", options: [{ label: "Red" }, { label: "Blue" }] }];
  await using app = new App({
    script: [call("AskUserQuestion", { questions, answers: { "Which?": "Forged" } }), "done"],
  });
  await ask(app, "hi", {
    canUseTool: async (_, input) => ({ behavior: "allow", updatedInput: { answers: { "Which?": "Blue" }, ...input } }),
  });
  expect(app.server.last.lastResult).toBe("Which?\n→ Blue");
});

test("an interrupt ends a reply or an open approval, and the session goes on", async () => {
  await using app = new App({ script: [stallAfter("Half"), write("a.txt"), "back"] });
  const signals = [];
  const chat = new Chat(app, { canUseTool: (_, __, { signal }) => new Promise(() => signals.push(signal)) });
  chat.send("one");
  await app.server.request(0);
  await chat.query.interrupt();
  expect(await chat.until("result")).toMatchObject({
    subtype: "error_during_execution",
    terminal_reason: "aborted_streaming",
  });

  chat.send("two");
  const signal = await eventually(() => signals[0]);
  await chat.query.interrupt();
  expect((await chat.until("result")).terminal_reason).toBe("aborted_tools");
  expect([signal.aborted, app.exists("a.txt")]).toEqual([true, false]);
  expect((await chat.say("three")).result).toBe("back");
});

test("the model and the mode change between prompts", async () => {
  await using app = new App({ models: ["first", "second"], script: [write("a.txt"), "one", "two"] });
  const chat = new Chat(app);
  expect((await chat.query.supportedModels())[0].value).toBe("openai/first");
  expect(await chat.query.supportedCommands()).toContainEqual(expect.objectContaining({ name: "compact" }));
  await chat.query.setModel("second");
  await chat.query.setPermissionMode("acceptEdits");
  await chat.say("one");
  await chat.query.setModel();
  await expect(chat.query.setPermissionMode("bypassPermissions")).rejects.toThrow("not enabled at launch");
  await expect(chat.query.stopTask("x")).rejects.toThrow('does not support the control request "stop_task"');
  expect((await chat.say("two")).result).toBe("two");
  expect(app.server.requests.map(({ model }) => model)).toEqual(["second", "second", "first"]);
  expect(app.exists("a.txt")).toBe(true);
  expect(readFileSync(join(app.chantoHome, "config.toml"), "utf8")).toContain('model = "first"');
});

test("a session resumes at a message, in a fork or in place", async () => {
  await using app = new App({ otherwise: "ok" });
  const { uuid, session_id: resume } = (await ask(app, "ALPHA")).find(({ type }) => type === "assistant");
  await ask(app, "BETA", { resume });
  const prompts = () => app.server.last.userText.match(/ALPHA|BETA|GAMMA|DELTA/g);

  const forked = await ask(app, "GAMMA", { resume, resumeSessionAt: uuid, forkSession: true });
  expect(prompts()).toEqual(["ALPHA", "GAMMA"]);
  expect(forked[0].session_id).not.toBe(resume);
  await ask(app, "DELTA", { resume });
  expect(prompts()).toEqual(["ALPHA", "BETA", "DELTA"]);
  await ask(app, "GAMMA", { resume, resumeSessionAt: uuid });
  expect(prompts()).toEqual(["ALPHA", "GAMMA"]);
  expect(await app.print("hi", "-c", "--resume-session-at=nope")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no message nope"),
  });
});

test("rewindFiles takes back the agent's changes, a command's too, and spares the user's", async () => {
  await using app = new App({
    ...unsandboxed,
    script: [write("a.txt"), "one", write("b.txt", "1\n2\n"), make("c"), "two", "three"],
  });
  const chat = new Chat(app, { allowedTools: ["Write", "Bash"] });
  await chat.say("one");
  const uuid = chat.send("two");
  await chat.until("result");
  app.write({ "mine.txt": "mine" });

  const planned = await chat.query.rewindFiles(uuid, { dryRun: true });
  expect(planned).toMatchObject({
    canRewind: true,
    filesChanged: [app.path("b.txt"), app.path("c")],
    insertions: 0,
    deletions: 2,
  });
  expect(app.exists("b.txt")).toBe(true);
  await chat.query.rewindFiles(uuid);
  expect(["a.txt", "b.txt", "c", "mine.txt"].filter((name) => app.exists(name))).toEqual(["a.txt", "mine.txt"]);
  expect(await chat.query.rewindFiles("nope", { dryRun: true })).toMatchObject({ canRewind: false });
  await expect(chat.query.rewindFiles("nope")).rejects.toThrow("no prompt with the uuid nope");
  await chat.say("three");
  expect(app.server.last.userText).toContain("restored these files");
});

test("outputFormat gives structured_output", async () => {
  await using app = new App({ script: [call("StructuredOutput", { count: 3 })] });
  const schema = { type: "object", properties: { count: { type: "integer" } } };
  expect((await ask(app, "hi", { outputFormat: { type: "json_schema", schema } })).at(-1).structured_output).toEqual({
    count: 3,
  });
});

test("a failed last turn throws, as with Claude Code", async () => {
  await using app = new App({ script: [fail(400, "No such thing")] });
  await expect(ask(app, "hi")).rejects.toThrow("No such thing");
});

test("hook callbacks see their matching calls, and can deny them or add context", async () => {
  await using app = new App({ script: [call("LS"), write("a.txt"), "done"] });
  const seen = [];
  const specific = (output) => async (input, callId) => {
    seen.push([input.hook_event_name, input.tool_name, callId !== undefined && callId === input.tool_use_id]);
    return { hookSpecificOutput: { hookEventName: input.hook_event_name, ...output } };
  };
  const messages = await ask(app, "hi", {
    permissionMode: "acceptEdits",
    includeHookEvents: true,
    hooks: {
      UserPromptSubmit: [{ hooks: [specific({ additionalContext: "FROM-CALLBACK" })] }],
      PreToolUse: [
        { matcher: "Write", hooks: [specific({ permissionDecision: "deny", permissionDecisionReason: "NO-WRITES" })] },
      ],
    },
  });
  expect(seen).toEqual([
    ["UserPromptSubmit", undefined, false],
    ["PreToolUse", "Write", true],
  ]);
  expect(app.server.last.userText).toContain("FROM-CALLBACK");
  expect(app.server.last.lastResult).toContain("NO-WRITES");
  expect(app.exists("a.txt")).toBe(false);
  expect(messages).toContainEqual(expect.objectContaining({ subtype: "hook_response", hook_name: "PreToolUse:Write" }));
});

test("init names the agents, skills, plugins, style and key that are in use", async () => {
  const skill = (name) => `---\ndescription: About ${name}\n---\nBody`;
  await using app = new App({
    script: ["done"],
    config: 'api_key_helper = "echo key"\n',
    files: {
      "kit/.claude-plugin/plugin.json": '{"name":"kit"}',
      "kit/skills/tidy/SKILL.md": skill("tidy"),
      "kit/skills/ship/SKILL.md": skill("ship"),
    },
    homeFiles: { ".claude/output-styles/terse.md": "Be terse." },
  });
  const [init] = await ask(app, "hi", {
    agents: { qa: { description: "Tests", prompt: "Test it." } },
    plugins: [{ type: "local", path: "kit" }],
    skills: ["kit:tidy"],
    settings: { outputStyle: "terse" },
    settingsDelivery: "initialize",
  });
  expect(init).toMatchObject({
    plugins: [{ name: "kit", path: app.path("kit") }],
    output_style: "terse",
    apiKeySource: "apiKeyHelper",
  });
  expect(init.agents).toContain("qa");
  expect(init.skills).toContain("kit:tidy");
  expect(app.server.last.raw.match(/About \w+/g)).toContain("About tidy");
  expect(app.server.last.raw).not.toContain("About ship");
});

test("canUseTool approves a plan, and is asked on a subagent's behalf", async () => {
  const task = call("Task", { description: "Write", prompt: "Write it", subagent_type: "general-purpose" });
  await using app = new App({
    script: [call("ExitPlanMode", { plan: "Write it." }), task, write("a.txt"), "written", "done"],
  });
  const asked = [];
  const messages = await ask(app, "hi", {
    permissionMode: "plan",
    canUseTool: async (name, _, { agentID }) => asked.push([name, agentID]) && { behavior: "allow" },
  });
  const prompt = messages.find(({ parent_tool_use_id }) => parent_tool_use_id);
  expect(prompt.message).toMatchObject({ role: "user", content: [{ text: "Write it" }] });
  expect(asked).toEqual([
    ["ExitPlanMode", undefined],
    ["Write", prompt.parent_tool_use_id],
  ]);
  expect(app.exists("a.txt")).toBe(true);
});

test("in-process and external MCP servers both serve tools, and a changed list is noticed", async () => {
  const script = [
    call("mcp__shop__unlock"),
    call("mcp__far__shout", { word: "far" }),
    "one",
    call("mcp__shop__secret"),
    "two",
  ];
  await using app = new App({ script });
  const said = (text) => ({ content: [{ type: "text", text }] });
  const unlock = tool("unlock", "Adds a tool", {}, async () => {
    shop.instance.registerTool("secret", {}, async () => said("FOUND"));
    return said("UNLOCKED");
  });
  const shop = createSdkMcpServer({ name: "shop", tools: [unlock] });
  const far = { command: process.execPath, args: [join(import.meta.dir, "../../scripts/differential/mcp-server.ts")] };
  const chat = new Chat(app, {
    mcpServers: { shop, far },
    strictMcpConfig: true,
    allowedTools: ["mcp__shop", "mcp__far"],
  });
  chat.send("one");
  const { mcp_servers } = await chat.until("system");
  expect(await chat.query.mcpServerStatus()).toEqual(mcp_servers);
  expect(Object.fromEntries(mcp_servers.map(({ name, status }) => [name, status]))).toEqual({
    shop: "connected",
    far: "connected",
  });
  await chat.until("result");
  await chat.say("two");
  expect(app.server.last.results.map(({ text }) => text)).toEqual(["UNLOCKED", "FAR", "FOUND"]);
});
