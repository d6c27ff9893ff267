import { App } from "../../test/support/app.ts";
import { openTerminal } from "../../test/support/terminal.ts";
import { eventually } from "../../test/support/waiting.ts";
import { buildIfStale } from "../build.ts";

const USAGE = `Times enter to first token in the terminal UI, with and without cache warming. Each run starts the server afresh.

  bun scripts/bench/warming.ts TYPING_SECONDS[,…] llama-server -m model.gguf --jinja -n 32`;
const PATIENCE_MS = 600_000;
const FIRST_TOKEN = /Answering|Thinking|Preparing|^ {2}[\d.]+[sm]\b/m;

const [spells, ...command] = Bun.argv.slice(2);
if (!spells || command.length === 0) {
  console.error(USAGE);
  process.exit(2);
}

async function measure(warm: boolean, typingSeconds: number): Promise<number> {
  const probe = Bun.serve({ port: 0, hostname: "127.0.0.1", fetch: () => new Response() });
  const { origin, port } = probe.url;
  await probe.stop();
  const config = `provider = "openai"\nbase_url = "${origin}/v1"\nmodel = "local"\nwarm_cache = ${warm}`;
  await using app = new App({ config, connect: false, git: true });
  const stdio = ["ignore", "ignore", "ignore"] as const;
  const server = Bun.spawn([...command, "--host", "127.0.0.1", "--port", port], {
    env: app.env,
    stdio: [...stdio],
  });
  // llama-server can hang on SIGTERM after a cancelled request.
  app.owned.defer(() => server.kill("SIGKILL"));
  const healthy = (): Promise<boolean> =>
    fetch(`${origin}/health`).then(
      ({ ok }) => ok,
      () => false,
    );
  await eventually(healthy, () => "the server", PATIENCE_MS);

  const terminal = await openTerminal(app, []);
  await terminal.sees("local");
  terminal.type("Say hello in a few words.");
  await Bun.sleep(typingSeconds * 1000);
  const entered = performance.now();
  terminal.press("enter");
  await eventually(
    () => FIRST_TOKEN.test(terminal.screen),
    () => terminal.screen,
    PATIENCE_MS,
  );
  return Math.round(performance.now() - entered);
}

buildIfStale();
console.log(`No warming: ${await measure(false, 1)} ms`);
for (const seconds of spells.split(",").map(Number))
  console.log(`Warming, ${seconds} s of typing: ${await measure(true, seconds)} ms`);
