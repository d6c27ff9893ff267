import { EFFORTS } from "../../protocol/model.ts";
import type { Flag } from "../flag.ts";
import { amount, fileText, setting, toolList, wholeNumber } from "../values.ts";
import { appendToSystemPrompt, field, switchSetting } from "./effects.ts";

export const model: Flag[] = [
  { names: ["model", "m"], value: "model", summary: "A model's name, or provider/model", apply: setting("model") },
  { names: ["provider"], value: "name", summary: "Who serves the model", apply: setting("provider") },
  { names: ["base-url"], value: "url", summary: "The model server's address", apply: setting("base_url") },
  {
    names: ["num-ctx"],
    value: "tokens",
    summary: "The context window to ask Ollama for",
    apply: setting("num_ctx", wholeNumber),
  },
  {
    names: ["effort"],
    value: "level",
    choices: EFFORTS,
    summary: "How hard the model thinks",
    apply: setting("effort"),
  },
  { names: ["no-think"], summary: "Turn reasoning off", apply: switchSetting("think", false) },
  {
    names: ["betas"],
    value: "name",
    takes: "list",
    summary: "Beta features to ask Anthropic's API for",
    apply({ launch }, names) {
      launch.betas = [...(launch.betas ?? []), ...toolList(names)];
    },
  },
  {
    names: ["fallback-model"],
    value: "a,b",
    summary: "Models to use when the first one fails",
    apply: setting("fallback_model"),
  },
  {
    names: ["max-turns"],
    value: "count",
    summary: "Most model replies in one turn",
    apply: setting("max_turns", wholeNumber),
  },
  {
    names: ["max-cost", "max-budget-usd"],
    value: "usd",
    summary: "The session's budget in US dollars, subagents included",
    apply: setting("spend.session_usd", amount),
  },
  {
    names: ["system-prompt"],
    value: "text",
    summary: "Replace the base instructions",
    apply: field("systemPrompt", String),
  },
  {
    names: ["system-prompt-file"],
    value: "file",
    completes: "file",
    summary: "Replace the base instructions with a file's text",
    apply: field("systemPrompt", fileText),
  },
  {
    names: ["append-system-prompt"],
    value: "text",
    summary: "Add to the end of the system prompt",
    apply: appendToSystemPrompt,
  },
  {
    names: ["append-system-prompt-file"],
    value: "file",
    completes: "file",
    summary: "Add a file's text to the end of the system prompt",
    apply: (plan, path) => appendToSystemPrompt(plan, fileText(path)),
  },
];
