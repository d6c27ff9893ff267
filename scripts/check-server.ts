import { parseArgs } from "node:util";
import { CHECKS, Skip } from "./check-server/checks.ts";
import { Subject } from "./check-server/subject.ts";

const USAGE = `Checks the built Chanto against a real model server. A key is taken from CHANTO_API_KEY.

  bun scripts/check-server.ts --provider KIND --base-url URL --model NAME [--num-ctx N]

KIND is ollama, openai, openai-responses or anthropic.`;

const text = { type: "string" } as const;
const { values } = parseArgs({
  options: { provider: text, "base-url": text, model: text, "num-ctx": text, help: { type: "boolean" } },
});
const { provider, model, "num-ctx": numCtx, help } = values;
const baseUrl = URL.parse(values["base-url"] ?? "");
if (help || !provider || !model || !baseUrl?.protocol.startsWith("http")) {
  console.error(USAGE);
  process.exit(help ? 0 : 2);
}

try {
  await fetch(baseUrl);
} catch (error) {
  console.error(`Cannot reach ${baseUrl}: ${(error as Error).message}`);
  process.exit(1);
}

for (const [name, check] of Object.entries(CHECKS)) {
  await using subject = new Subject({ provider, baseUrl, model, numCtx });
  try {
    console.log(`ok    ${name}: ${await check(subject)}`);
  } catch (error) {
    console.log(`${error instanceof Skip ? "skip" : "FAIL"}  ${name}: ${(error as Error).message}`);
    if (!(error instanceof Skip)) process.exitCode = 1;
  }
}
