import type { Settings } from "../../config/schema.ts";
import { saveSetting } from "../../config/write.ts";
import {
  type Candidate,
  candidatesIn,
  catalogOffer,
  discover,
  knownServers,
  liveOffer,
} from "../../models/discover.ts";
import { openModel, openServer } from "../../models/open.ts";
import type { Server } from "../../models/server.ts";
import { HOSTED_PROVIDERS, vendorOf } from "../../models/vendors.ts";
import type { SelectOption } from "../../protocol/interaction.ts";
import { Failure, toProblem } from "../../protocol/problem.ts";
import type { Command } from "../../session/command.ts";
import { showChoice } from "./choice.ts";
import { saveDefault } from "./default.ts";
import { type Dialog, dialogOf, waitFor } from "./dialog.ts";
import { download } from "./download.ts";
import { noModel } from "./first-run.ts";
import { askForKey } from "./login.ts";

/** A way to a model that was not found. Resolves to its spec, or to nothing if the user backs out. */
interface Route extends SelectOption {
  follow(dialog: Dialog): Promise<string | undefined>;
}

const DOWNLOADS: SelectOption[] = [
  { value: "qwen3-coder:30b", label: "qwen3-coder:30b", detail: "19 GB; for 32 GB of memory" },
  { value: "gpt-oss:20b", label: "gpt-oss:20b", detail: "14 GB; for 16 GB of memory or more" },
  { value: "qwen3:8b", label: "qwen3:8b", detail: "5 GB; for small tasks" },
];

export function optionOf({ spec, detail }: Candidate): SelectOption {
  return { value: spec, label: spec, detail };
}

async function pickModelOn(dialog: Dialog, server: Server): Promise<string | undefined> {
  const { names, failure } = await waitFor(dialog, "Looking for models", liveOffer(server));
  const listed = catalogOffer(server).names;
  const suggested = failure ? listed : listed.filter((name) => names.some((offered) => offered.startsWith(name)));
  const candidates = candidatesIn({ server, names: [...new Set([...suggested, ...names])] });
  if (candidates.length === 0)
    throw new Failure(failure?.message ?? `There are no models on ${server.label}.`, failure);
  if (candidates.length === 1) return candidates[0]?.spec;
  const options = candidates.map(({ spec }) => ({ value: spec, label: spec }));
  return (await dialog.ask({ kind: "select", title: "Pick a model", options, filter: "" }))?.values[0];
}

async function pasteKey(dialog: Dialog): Promise<string | undefined> {
  const options = HOSTED_PROVIDERS.map((name) => ({ value: name, label: vendorOf(name)?.label ?? name }));
  const provider = (await dialog.ask({ kind: "select", title: "Whose key is it?", options, filter: "" }))?.values[0];
  if (!provider) return undefined;
  const server = openServer(provider, dialog.session.runtime.config);
  return (await askForKey(dialog, server)) ? pickModelOn(dialog, server) : undefined;
}

async function downloadModel(dialog: Dialog): Promise<string | undefined> {
  const { config } = dialog.session.runtime;
  const server =
    knownServers(config).find(({ endpoint }) => endpoint.kind === "ollama") ?? openServer("ollama", config);
  const { failure } = await liveOffer(server);
  if (failure)
    throw new Failure(failure.message, {
      fix: "Install Ollama from https://ollama.com, and start it with `ollama serve`.",
    });
  const answer = await dialog.ask({
    kind: "select",
    title: "Download which model?",
    options: DOWNLOADS,
    freeText: true,
  });
  const model = answer?.values[0] ?? answer?.text?.trim();
  if (!model) return undefined;
  await download(dialog, server, model);
  return `${server.endpoint.provider}/${model}`;
}

/** The name that this address already has, or the first free one. */
function serverName(url: string, { providers }: Settings): string {
  let name = Object.keys(providers).find((known) => providers[known]?.base_url === url);
  for (let count = 1; !name; count++) {
    const next = count === 1 ? "server" : `server${count}`;
    if (!providers[next]) name = next;
  }
  return name;
}

async function addServer(dialog: Dialog): Promise<string | undefined> {
  const { session } = dialog;
  const typed = (
    await dialog.ask({ kind: "input", title: "The server's address, such as http://localhost:8000/v1" })
  )?.trim();
  if (!typed) return undefined;
  const url = URL.parse(typed.includes("://") ? typed : `http://${typed}`);
  if (!url || !/^https?:$/.test(url.protocol)) throw new Failure(`"${typed}" is not an http or https address.`);
  // All but Ollama serve their API under /v1.
  if (url.pathname === "/" && url.port !== "11434") url.pathname = "/v1";

  const { config } = session.runtime;
  const name = serverName(url.href.replace(/\/+$/, ""), config.settings);
  const providers = { ...config.settings.providers, [name]: { base_url: url.href } };
  const server = openServer(name, { ...config, settings: { ...config.settings, providers } });
  const { failure } = await waitFor(dialog, "Looking for models", liveOffer(server));
  if (failure?.status === 401 && !(await askForKey(dialog, server))) return undefined;
  const spec = await pickModelOn(dialog, server);
  if (!spec) return undefined;
  saveSetting("user", ["providers", name, "base_url"], server.endpoint.baseUrl);
  await session.reconfigure();
  return spec;
}

const ROUTES: Route[] = [
  { value: "+key", label: "Paste a key", detail: "Anthropic, OpenAI, OpenRouter, Gemini and more", follow: pasteKey },
  {
    value: "+download",
    label: "Download a model",
    detail: "with Ollama, to run on this machine",
    follow: downloadModel,
  },
  { value: "+server", label: "Add a server", detail: "vLLM, llama.cpp or any with OpenAI's API", follow: addServer },
];

export const ROUTE_OPTIONS: SelectOption[] = ROUTES.map(({ value, label, detail }) => ({ value, label, detail }));

/** The spec that a picked row leads to. */
export async function follow(dialog: Dialog, picked: string): Promise<string | undefined> {
  const route = ROUTES.find(({ value }) => value === picked);
  return route ? route.follow(dialog) : picked;
}

/** Guides the user to a model and saves it. A step that fails leads back to the list. Resolves to false if they leave. */
export async function setUp(dialog: Dialog, candidates: Candidate[]): Promise<boolean> {
  const { session, ask, show } = dialog;
  const title =
    candidates.length > 0 ? "Pick a model to start with" : "No model was found. How do you want to get one?";
  const options = [...candidates.map(optionOf), ...ROUTE_OPTIONS];
  for (;;) {
    const picked = (await ask({ kind: "select", title, options }))?.values[0];
    if (!picked) return false;
    try {
      const spec = await follow(dialog, picked);
      if (!spec) continue;
      const model = openModel(spec, session.runtime.config);
      session.choice.model = model;
      showChoice(session.agent);
      show(`Using ${model.spec}. ${saveDefault(model, session.runtime.config)}`);
      return true;
    } catch (error) {
      dialog.signal.throwIfAborted();
      session.runtime.notify("error", toProblem(error));
      if (session.choice.model) return true;
    }
  }
}

export const setupCommand: Command = {
  name: "setup",
  summary: "Choose a default model: a local server's, a hosted one or a download",
  subcommand: { only: true },
  async run(context) {
    const { runtime } = context.session;
    if (!runtime.attends("select")) {
      const { fix } = (await noModel(runtime.config)).problem;
      throw new Failure("Setup asks questions, so it needs a terminal.", { fix });
    }
    // The configured server must not hide the others here.
    const candidates = await discover(runtime.config, { everywhere: true });
    if (!(await setUp(dialogOf(context), candidates))) context.show("Nothing was changed.");
  },
};
