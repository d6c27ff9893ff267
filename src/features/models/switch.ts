import { compactionLimit } from "../../agent/compaction/room.ts";
import { withRetries } from "../../agent/retry.ts";
import { candidatesIn, catalogOffer, liveOffer } from "../../models/discover.ts";
import type { ServedModel } from "../../models/model.ts";
import { openModel } from "../../models/open.ts";
import { joinLogin, parseSpec } from "../../models/spec.ts";
import { nearestName } from "../../platform/suggest.ts";
import { Failure, UsageFailure } from "../../protocol/problem.ts";
import type { Command, CommandContext } from "../../session/command.ts";
import { chosenModel, pinnedUrl, saveChoice, showChoice } from "./choice.ts";
import { saveDefault } from "./default.ts";
import { dialogOf, waitFor } from "./dialog.ts";
import { download } from "./download.ts";
import { allOffers } from "./listing.ts";
import { askForKey } from "./login.ts";
import { follow, optionOf, ROUTE_OPTIONS } from "./setup.ts";

const SESSION_ONLY = "--session";

async function pick(context: CommandContext): Promise<{ spec?: string; sessionOnly: boolean }> {
  const dialog = dialogOf(context);
  const found = (await allOffers(dialog)).flatMap(candidatesIn).map(optionOf);
  const answer = await context.ask({
    kind: "select",
    title: "Pick a model",
    options: [...found, ...ROUTE_OPTIONS],
    initial: context.agent.choice.model?.spec,
    filter: "",
    actions: [{ id: SESSION_ONLY, key: "ctrl+s", label: "this session only" }],
  });
  const picked = answer?.values[0];
  return { spec: picked && (await follow(dialog, picked)), sessionOnly: answer?.action === SESSION_ONLY };
}

/** The session's own provider keeps its address, which a resumed session may not have in its settings. */
function open({ agent }: CommandContext, text: string): ServedModel {
  const { config } = agent.runtime;
  const current = chosenModel(agent);
  const url = current && pinnedUrl(current);
  const spec = parseSpec(text, config, current?.provider);
  return openModel(spec, config, spec.provider === current?.provider ? url : undefined);
}

/** Catches a missing key or a mistyped name before it becomes the default. */
async function checkUsable(context: CommandContext, { server, name }: ServedModel): Promise<boolean> {
  const dialog = dialogOf(context);
  if (server.lacksKey && !(await askForKey(dialog, server))) {
    throw new Failure(`There is no key for ${joinLogin(server.endpoint)}.`, { fix: server.loginHint });
  }
  if (catalogOffer(server).names.includes(name)) return true;
  const { names, failure } = await waitFor(dialog, "Looking for the model", liveOffer(server));
  const isOllama = server.endpoint.kind === "ollama";
  // A server with one model serves it under any name.
  if (failure || names.includes(name) || names.includes(`${name}:latest`) || (names.length <= 1 && !isOllama))
    return true;

  const near = nearestName(name, names);
  const missing = `There is no ${name} on ${server.label}${near ? ` (did you mean ${near}?)` : ""}.`;
  if (!isOllama) return context.ask({ kind: "confirm", title: `${missing} Use it anyway?`, unattended: true });
  if (!(await context.ask({ kind: "confirm", title: `${missing} Download it?`, unattended: false }))) {
    throw new Failure(missing, { fix: `Get it with \`ollama pull ${name}\`; /models lists those that are there.` });
  }
  await download(dialog, server, name);
  return true;
}

/** Resolves to false if the user cancels. During a turn, the loop makes room before its next request. */
async function fitConversation({ session, agent, turn, ask }: CommandContext, model: ServedModel): Promise<boolean> {
  const current = agent.choice.model;
  const midTurn = session.inbox.turn !== undefined && session.inbox.turn !== turn;
  if (!current || midTurn || !agent.context.messages.some(({ kind }) => kind === "assistant")) return true;
  const window = await model.window();
  const used = agent.contextTokens();
  if (used < (compactionLimit(agent, window) ?? window) || window >= (await current.window())) return true;

  const options = [
    { value: "compact", label: "Compact first", detail: `${current.name} can still read all of it` },
    { value: "switch", label: "Switch anyway" },
    { value: "cancel", label: "Cancel" },
  ];
  const title = `The conversation (${used} tokens) is too large for ${model.name}'s window of ${window}.`;
  const answer = agent.runtime.attends("select")
    ? (await ask({ kind: "select", title, options }))?.values[0]
    : "compact";
  if (answer !== "compact") return answer === "switch";
  const { compact } = await import("../../agent/compaction/compact.ts");
  return withRetries(turn, (writer) => compact(turn, { trigger: "auto", model: writer, window }));
}

async function switchTo(context: CommandContext, model: ServedModel): Promise<boolean> {
  const { agent, session } = context;
  const from = agent.choice.model;
  if (from === model) return true;
  const change = { from_model: from?.spec ?? null, to_model: model.spec };
  const objection = await agent.announce("PreModelSwitch", change);
  if (objection !== undefined) throw new Failure(`The switch to ${model.spec} was refused: ${objection}`);
  if (!(await fitConversation(context, model))) return false;

  agent.choice.model = model;
  // The user's pick also replaces a fallback that the running turn has moved to.
  if (session.inbox.turn) session.inbox.turn.model = undefined;
  saveChoice(agent);
  showChoice(agent);
  await agent.announce("PostModelSwitch", change);
  return true;
}

export const modelCommand: Command = {
  name: "model",
  args: `[${SESSION_ONLY}] [provider/model]`,
  summary: "Switch model, and save it as the default",
  duringTurn: true,
  async run(context) {
    const { agent, words, show } = context;
    const [typed, ...extra] = words.filter((word) => word !== SESSION_ONLY);
    if (extra.length > 0 || typed?.startsWith("-")) throw new UsageFailure(`Use: /model ${modelCommand.args}`);
    const showCurrent = (): void =>
      show(agent.choice.model ? `The model is ${agent.choice.model.spec}.` : "No model is chosen.");
    if (!typed && !agent.runtime.attends("select")) return showCurrent();

    const { spec, sessionOnly } = typed ? { spec: typed, sessionOnly: false } : await pick(context);
    if (!spec) return showCurrent();
    const model = open(context, spec);
    if ((typed && !(await checkUsable(context, model))) || !(await switchTo(context, model))) return showCurrent();
    if (sessionOnly || words.includes(SESSION_ONLY)) show(`Using ${model.spec} for this session.`);
    else show(`Using ${model.spec}. ${saveDefault(model, agent.runtime.config)}`);
  },
};
