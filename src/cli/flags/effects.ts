import type { Launch } from "../../protocol/launch.ts";
import { UsageFailure } from "../../protocol/problem.ts";
import type { Flag, Plan } from "../flag.ts";
import { override, toolList } from "../values.ts";

const SETTING_SOURCES = ["user", "project", "local"] as const;

/** For a flag that sets one field of the launch. */
export function field<Key extends keyof Launch>(key: Key, read: (value: string) => Launch[Key]): Flag["apply"] {
  return ({ launch }, value) => {
    launch[key] = read(value);
  };
}

export const on = (): boolean => true;

/** The first in the table wins. */
export function useFrontend(name: Plan["frontend"]): Flag["apply"] {
  return (plan) => {
    plan.frontend ??= name;
  };
}

/** For a flag that prints something in place of running a session. */
export function report(text: (launch: Launch, value: string) => Promise<string>): Flag["apply"] {
  return (plan, value) => {
    plan.report ??= (launch) => text(launch, value);
  };
}

export function switchSetting(key: string, value: unknown): Flag["apply"] {
  return (plan) => override(plan, key, value);
}

export function settingSources(value: string): Launch["settingSources"] {
  return toolList(value).map((name) => {
    const source = SETTING_SOURCES.find((known) => known === name);
    if (!source) throw new UsageFailure(`"${name}" is not one of ${SETTING_SOURCES.join(", ")}.`);
    return source;
  });
}

export function appendToSystemPrompt({ launch }: Plan, text: string): void {
  launch.appendSystemPrompt = [launch.appendSystemPrompt, text].filter(Boolean).join("\n\n");
}
