import { isFromLaunch } from "../../models/spec.ts";
import { toBlocks } from "../../protocol/content.ts";
import type { Session } from "../../session/session.ts";
import { requestedModel } from "../models/requested.ts";
import { equip } from "./equipment.ts";
import { limitsOf } from "./limits.ts";
import { findType } from "./types.ts";

/** Has the definition named by `--agent` drive the main conversation. */
export function startAsAgent(session: Session): void {
  const { runtime, choice } = session;
  const { config } = runtime;
  const { launch } = config;
  const definition = findType(config, launch.agent ?? "");
  if (definition.model && !isFromLaunch("model", config))
    choice.model = requestedModel(definition.model, session.agent) ?? choice.model;
  if (!isFromLaunch("effort", config)) choice.effort = definition.effort ?? choice.effort;

  const { prompt, initialPrompt, maxTurns } = definition;
  let opening = session.agent.log.info.firstPrompt === null ? initialPrompt : undefined;
  session.policies.push(
    limitsOf(definition, runtime, definition.permissionMode === "plan"),
    equip(definition, ({ parent }) => !parent),
    {
      system: ([base = "", ...rest], agent) =>
        agent.parent || !prompt ? [base, ...rest] : [launch.systemPrompt ?? "", prompt, ...rest],
      beforePrompt({ content }, turn) {
        if (turn.agent.parent) return;
        turn.maxSteps = Math.min(turn.maxSteps, maxTurns ?? Infinity);
        if (opening) content.unshift(...toBlocks(opening));
        opening = undefined;
      },
    },
  );
  // Where the user brings no prompt, the definition's goes out by itself.
  if (opening && launch.frontend !== "print" && !launch.prompt) {
    void session.submit({ content: toBlocks(opening), automatic: true });
    opening = undefined;
  }
}
