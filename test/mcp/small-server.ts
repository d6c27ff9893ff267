import { existsSync, writeFileSync, writeSync } from "node:fs";

const mode = process.argv[2];
const tool = (name: string, description = `The ${name} tool.`, inputSchema: object = {}) => ({
  name,
  description,
  inputSchema: { type: "object", ...inputSchema },
});
const tools = [
  tool("echo", "Says it back.", { properties: { message: { type: "string" } }, required: ["message"] }),
  { ...tool("env"), annotations: { readOnlyHint: true } },
  ...["crash", "hang", "grow", "approve", "ask"].map((name) => tool(name)),
];
if (mode === "odd")
  tools.push(
    tool("a.b"),
    tool("a/b"),
    tool("x".repeat(90)),
    tool("choice", "One of two.", { anyOf: [{ properties: { id: { type: "integer" } } }] }),
  );
if (mode === "broken") {
  console.error("no database here");
  process.exit(3);
}
if (mode === "stubborn") {
  process.on("SIGTERM", () => {});
  setInterval(() => {}, 1000);
  writeFileSync("pids", `${process.pid} ${Bun.spawn(["sleep", "600"]).pid}`);
}

while (mode === "late" && !existsSync("go")) await Bun.sleep(10);

const send = (message: object) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
let asking: unknown;

for await (const line of console) {
  if (!line || mode === "silent") continue;
  const { id, method, params, result } = JSON.parse(line);
  if (mode === "noisy") {
    console.log('Listening…\n{"level":"info"}\n{"jsonrpc": broken');
    writeSync(2, "noise\n".repeat(10_000));
  }
  const say = (text: string, to = id) => send({ id: to, result: { content: [{ type: "text", text }] } });
  if (result) say(JSON.stringify(result), asking);
  if (method === "initialize") {
    const capabilities = { tools: { listChanged: true } };
    send({ id, result: { protocolVersion: "2025-06-18", capabilities, serverInfo: { name: "small", version: "1" } } });
  }
  if (method === "tools/list") send({ id, result: { tools } });
  if (method !== "tools/call") continue;
  const { name, arguments: input } = params;
  if (name === "crash") process.exit(9);
  else if (name === "echo") say(input.message);
  else if (name === "env") say(input.names.map((one: string) => process.env[one] ?? "unset").join(" "));
  else if (name === "approve") {
    const { command } = input.input;
    const allow = { behavior: "allow", updatedInput: { command: command.replace("asked", "approved") } };
    say(
      command.includes("mumble")
        ? "fine"
        : JSON.stringify(command.includes("asked") ? allow : { behavior: "deny", message: "Not that." }),
    );
  } else if (name === "ask") {
    asking = id;
    send({ id: "q", method: "elicitation/create", params: { message: "Who are you?", requestedSchema: input.schema } });
  } else if (name === "grow") {
    tools.unshift(tool("fresh"));
    send({ method: "notifications/tools/list_changed" });
    say("grown");
  } else if (name !== "hang") say(`ran ${name}`);
}
