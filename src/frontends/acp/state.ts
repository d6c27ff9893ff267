import type { SessionConfigOption, SessionModeState, SessionUpdate } from "@agentclientprotocol/sdk";
import { MODES, type Mode } from "../../protocol/call.ts";
import { EFFORTS } from "../../protocol/model.ts";
import { UsageFailure } from "../../protocol/problem.ts";
import type { Status } from "../../protocol/status.ts";
import { totalSpend } from "../../protocol/usage.ts";
import { MODE_LOOKS, MODE_MEANINGS } from "../../view/modes.ts";

/** A detail for each model's spec. */
type Models = ReadonlyMap<string, string>;

const THINKING = ["off", "auto", ...EFFORTS];

export function modeState({ mode }: Status): SessionModeState {
  return { currentModeId: mode, availableModes: MODES.map((id) => ({ id, ...modeWords(id) })) };
}

export function modeOf(value: string): Mode {
  return oneOf(MODES, value, "mode");
}

export function configOptions({ mode, model, think, effort }: Status, models: Models): SessionConfigOption[] {
  const modes = MODES.map((value) => ({ value, ...modeWords(value) }));
  const modeOption = { id: "mode", category: "mode", name: "Mode", currentValue: mode, options: modes };
  if (!model) return [{ type: "select", ...modeOption }];
  const specs = [...new Set([...models.keys(), model.spec])];
  return [
    modeOption,
    {
      id: "model",
      category: "model",
      name: "Model",
      currentValue: model.spec,
      options: specs.map((value) => ({ value, name: value, description: models.get(value) })),
    },
    {
      id: "thinking",
      category: "thought_level",
      name: "Thinking",
      currentValue: think ? (effort ?? "auto") : "off",
      options: THINKING.map((value) => ({ value, name: `Thinking: ${value}` })),
    },
  ].map((option) => ({ type: "select", ...option }));
}

/** The commands that set an option other than the mode, for this session only. */
export function commandsFor(option: string, value: string): { name: string; words: string[] }[] {
  if (oneOf(["mode", "model", "thinking"], option, "option") === "model")
    return [{ name: "model", words: ["--session", value] }];
  if (oneOf(THINKING, value, "level of thinking") !== "auto") return [{ name: "think", words: [value] }];
  return [
    { name: "think", words: ["on"] },
    { name: "effort", words: ["auto"] },
  ];
}

/** What the editor must hear of after this change to the status. */
export function* stateUpdates(status: Status, change: Partial<Status>, models: Models): Generator<SessionUpdate> {
  const changed = (...keys: (keyof Status)[]): boolean => keys.some((key) => key in change);
  const { mode, title, todos, context, spend } = status;
  if (changed("mode")) yield { sessionUpdate: "current_mode_update", currentModeId: mode };
  if (changed("mode", "model", "think", "effort"))
    yield { sessionUpdate: "config_option_update", configOptions: configOptions(status, models) };
  if (changed("title") && title) yield { sessionUpdate: "session_info_update", title };
  if (changed("todos")) {
    const entries = todos.map(({ content, status }) => ({ content, status, priority: "medium" as const }));
    yield { sessionUpdate: "plan", entries };
  }
  if (changed("context", "spend") && context) {
    const { costUsd, priceUnknown } = totalSpend(spend);
    const cost = priceUnknown ? undefined : { amount: costUsd, currency: "USD" };
    yield { sessionUpdate: "usage_update", used: context.used, size: context.window, cost };
  }
}

function modeWords(mode: Mode): { name: string; description: string } {
  const capital = (text: string): string => text.replace(/^./, (letter) => letter.toUpperCase());
  return { name: capital(MODE_LOOKS[mode].label), description: capital(MODE_MEANINGS[mode]) };
}

function oneOf<Word extends string>(known: readonly Word[], given: string, what: string): Word {
  const found = known.find((word) => word === given);
  if (!found) throw new UsageFailure(`There is no ${what} "${given}".`, { fix: `Use ${known.join(", ")}.` });
  return found;
}
