/** One turn through each interface: a text goes in, and the same text streams back, in a rush or at a pace. */
import { serve } from "../../../test/server/support.ts";
import { type App, chantoCommand, type Reply, type Running } from "../../../test/support/index.ts";
import { type Terminal, terminalWith } from "../../../test/support/terminal.ts";
import { END } from "./shapes.ts";
import { type Cost, DONE, ENDLESS, mustHold, play, timed, type Workload } from "./workload.ts";

/** From the spawn until the screen shows `wanted`. */
export async function onScreen(
  app: App,
  args: string[],
  wanted: string,
  work?: (terminal: Terminal) => unknown,
): Promise<Cost> {
  const startedAt = performance.now();
  const terminal = terminalWith(app, [...chantoCommand(), ...args], { columns: 120, rows: 40 });
  await work?.(terminal);
  await terminal.sees(wanted);
  const wallMs = performance.now() - startedAt;
  await terminal[Symbol.asyncDispose]();
  return { wallMs, cpuMs: Number(terminal.process.resourceUsage()?.cpuTime.total) / 1000 };
}

/** Resolves to its cost, and to the reply as the user got it where that can be read. */
type Exchange = (app: App, text: string) => Promise<Cost & { output?: string }>;

function through(name: string, exchange: Exchange, flow: Pick<Reply, "chunkChars" | "paceMs">): Workload {
  return {
    name,
    size: [20_000, "characters"],
    countsCpu: flow.paceMs !== undefined,
    options: () => ENDLESS,
    async run(app, { text }) {
      const reply = `${text}\n\n${DONE}`;
      play(app, { text: reply, ...flow });
      const { output = reply, ...cost } = await exchange(app, text);
      mustHold(app.server.requests.map(({ userText }) => userText).join(), END);
      mustHold(output, reply);
      return cost;
    },
  };
}

async function acpRequest(running: Running, id: number, method: string, params: object): Promise<void> {
  running.send({ jsonrpc: "2.0", id, method, params });
  await running.waitFor(() => running.stdout.includes(`"id":${id},"result"`), method);
}

const linesOf = (output: string): ReturnType<Running["events"]> =>
  output
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

const EXCHANGES = {
  print: (app, text) => timed(app, ["-p"], (running) => running.write(text)),
  async "stream-json"(app, content) {
    const flags = ["-p", "--json", "--input-format", "stream-json", "--include-partial-messages"];
    const cost = await timed(app, flags, (running) =>
      running.send({ type: "user", message: { role: "user", content } }),
    );
    return {
      ...cost,
      output: linesOf(cost.output)
        .map(({ event }) => event?.delta?.text ?? "")
        .join(""),
    };
  },
  plain: (app, text) => timed(app, ["--plain"], (running) => running.send(text.replaceAll("\n", " "))),
  TUI: (app, text) =>
    onScreen(app, [], DONE, async (terminal) => {
      await terminal.sees("────");
      terminal.paste(text);
      terminal.press("enter");
    }),
  async HTTP(app, text) {
    const startedAt = performance.now();
    const api = await serve(app);
    const { stream, turn } = await api.open();
    await turn(text);
    const wallMs = performance.now() - startedAt;
    await api.process.kill();
    return { wallMs, cpuMs: api.process.cpuMs(), output: stream.text };
  },
  async ACP(app, text) {
    const cost = await timed(app, ["acp"], async (running) => {
      await acpRequest(running, 1, "initialize", { protocolVersion: 1 });
      await acpRequest(running, 2, "session/new", { cwd: app.project, mcpServers: [] });
      const { sessionId } = running.events().find(({ id }) => id === 2).result;
      await acpRequest(running, 3, "session/prompt", { sessionId, prompt: [{ type: "text", text }] });
    });
    return {
      ...cost,
      output: linesOf(cost.output)
        .map(({ params }) => params?.update.content?.text ?? "")
        .join(""),
    };
  },
} satisfies Record<string, Exchange>;

export const INTERFACES: Workload[] = [
  ...Object.entries(EXCHANGES).map(([name, exchange]) => through(`A turn: ${name}`, exchange, { chunkChars: 4 })),
  ...(["print", "TUI", "ACP"] as const).map((name) =>
    through(`A paced turn's CPU: ${name}`, EXCHANGES[name], { chunkChars: 200, paceMs: 1 }),
  ),
];
