import type { Config } from "../../config/config.ts";
import { configuredServer, discover } from "../../models/discover.ts";
import { listModels } from "../../models/list.ts";
import { openModel } from "../../models/open.ts";
import { Failure } from "../../protocol/problem.ts";
import type { Session } from "../../session/session.ts";
import { startDialog } from "./dialog.ts";

const MAX_NAMED = 8;

export const GUIDE = `The quickest ways to get one:
  Hosted: set ANTHROPIC_API_KEY, OPENAI_API_KEY or OPENROUTER_API_KEY, or run \`chanto login <provider>\`.
  Local:  install Ollama (https://ollama.com), then run \`ollama pull qwen3-coder:30b\`.
  Your own server: chanto --base-url http://localhost:8080/v1
\`chanto setup\` goes through these with you.`;

/** With somebody there, guides them to a model. Otherwise takes the one that can be found, if there is just one. */
export async function findModel(session: Session): Promise<void> {
  const { runtime, choice } = session;
  const candidates = await discover(runtime.config);
  // The guide would ask for a key, which is not to be typed in an editor.
  if (candidates.length === 0 && runtime.config.launch.frontend === "acp") throw await noModel(runtime.config);
  const [lone] = candidates.length === 1 ? candidates : [];
  // A server that was named, and has one model, leaves nothing to ask.
  if (runtime.attends("select") && !(lone && configuredServer(runtime.config))) {
    const { setUp } = await import("./setup.ts");
    if (!(await setUp(startDialog(session), candidates)))
      runtime.notify("info", "No model is chosen. /model picks one.");
  } else if (lone) {
    choice.model = openModel(lone.spec, runtime.config);
    runtime.notify("info", `Using ${lone.spec} (${lone.detail}). \`chanto setup\` saves a default.`);
  }
}

/** Why a prompt cannot be sent, and the shortest way to a model from here. */
export async function noModel(config: Config): Promise<Failure> {
  const specs = (await discover(config)).map(({ spec }) => spec);
  if (specs.length > 0) {
    const more = specs.length > MAX_NAMED ? [`and ${specs.length - MAX_NAMED} more`] : [];
    const list = [...specs.slice(0, MAX_NAMED), ...more].map((line) => `\n  ${line}`).join("");
    return new Failure("No model is chosen.", {
      code: "no-model",
      fix: `Pass one with -m, or save one with \`chanto setup\` or /model:${list}`,
    });
  }
  const server = configuredServer(config);
  const failure = server && (await listModels(server)).failure;
  if (failure)
    return new Failure(`No model is chosen. ${failure.message}`, {
      fix: failure.status === 404 ? "Name one with -m." : failure.fix,
      detail: failure.detail,
      code: "no-model",
    });
  return new Failure("No model is set up, and none was found.", { fix: GUIDE, code: "no-model" });
}
