import { listingOf } from "../../models/catalog.ts";
import { discover } from "../../models/discover.ts";
import { listModels } from "../../models/list.ts";
import type { ServedModel } from "../../models/model.ts";
import { type Facts, probe } from "../../models/probe.ts";
import { nearestName } from "../../platform/suggest.ts";
import { plural } from "../../platform/text.ts";
import type { CommandContext } from "../../session/command.ts";
import { tokenCount } from "../../view/format.ts";
import { error, type Finding, ok, WAIT_MS, warning } from "./finding.ts";
import { type ModelUse, modelsInUse } from "./models-in-use.ts";

/** Below this, the instructions and tools leave little room for the work. */
const SMALL_WINDOW = 16_000;

/** Asks each server for its list of models. No prompt is sent, so it costs nothing. */
export async function checkModels({ agent }: CommandContext): Promise<Finding[]> {
  const uses = modelsInUse(agent);
  const findings = (await Promise.all(uses.map(checkUse))).flat();
  if (uses.some(({ role }) => !role)) return findings;

  const offered = await discover(agent.runtime.config);
  const fix = "Run chanto setup, or pass --model.";
  return [
    offered.length > 0
      ? warning({
          message: `None is chosen. Found ${plural(offered.length, "model")}, such as ${offered[0]?.spec}.`,
          fix,
        })
      : error({ message: "None is chosen, and no key or local model was found.", fix }),
    ...findings,
  ];
}

async function checkUse(use: ModelUse): Promise<Finding[]> {
  const found = "model" in use ? await checkModel(use.model) : [error(use.problem)];
  return found.map((one) => (use.role ? { ...one, message: `For ${use.role}: ${one.message}` } : one));
}

async function checkModel(model: ServedModel): Promise<Finding[]> {
  const { server, name } = model;
  const [{ names, failure }, window, facts] = await Promise.all([
    listModels(server, WAIT_MS),
    model.window(),
    server.endpoint.local ? probe(server, name) : ({} as Facts),
  ]);
  if (failure?.kind === "not-found")
    return [warning({ message: `${server.label} lists no models, so ${name} was not looked for.`, fix: failure.fix })];
  if (failure) return [error({ ...failure, fix: failure.fix ?? `Check the server at ${server.endpoint.baseUrl}.` })];
  // With one model loaded, llama.cpp answers to any name.
  const answersToAny = facts.software === "llama.cpp" && names.length === 1;
  if (!answersToAny && !names.some((listed) => isSameModel(listed, name))) return [missing(model, names, facts)];

  const { provider, vendor = provider } = server.endpoint;
  const told = server.config.settings.providers[provider]?.context_window;
  const known = facts.window || facts.software === "ollama" || told || listingOf(vendor, name);
  const key = server.credential ? `, key from ${server.credential.source}` : "";
  const size = `${tokenCount(window)} tokens`;
  return [
    ok(`${name} on ${server.label}${key}; window of ${size}${known ? "" : " (assumed)"}`),
    ...(window < SMALL_WINDOW
      ? [warning({ message: `A window of ${size} fills up at once.`, fix: widen(facts) })]
      : []),
    ...(facts.tools === false
      ? [
          warning({
            message: `${name} has no tool calling, so it is offered tools as text.`,
            fix: "Pick another /model.",
          }),
        ]
      : []),
  ];
}

/** Ollama adds a tag to a name, and vendors a date. */
function isSameModel(listed: string, wanted: string): boolean {
  return [listed, listed.replace(/(:latest|-\d{8})$/, "")].some((name) => name.toLowerCase() === wanted.toLowerCase());
}

function missing({ server, name }: ServedModel, names: string[], { software }: Facts): Finding {
  const { provider, local } = server.endpoint;
  const near = nearestName(name, names);
  const get =
    software === "ollama" ? `Get it with \`ollama pull ${name}\`.` : `\`chanto models ${provider}\` lists them.`;
  const problem = {
    message: `There is no model ${name} in the list of ${server.label}.`,
    fix: near ? `Did you mean ${near}? ${get}` : get,
  };
  // Hosted services answer to aliases that they do not list.
  return local ? error(problem) : warning(problem);
}

function widen({ window, trainedWindow = Number.POSITIVE_INFINITY }: Facts): string {
  if (trainedWindow < SMALL_WINDOW) return "This model has no more. Pick another /model.";
  return window ? "Start the server with a context size of 32768 or more." : "Set num_ctx to 32768 or more.";
}
