import type { Runtime } from "../../agent/runtime.ts";
import { readTable } from "../../config/read.ts";
import { replaceFile } from "../../config/write.ts";
import type { Effect } from "../../permissions/rules.ts";
import { grants, savedRulesFile } from "./grants.ts";

/** Changes the rules saved for this project. The file is read afresh, since other sessions write it too. */
export function changeSavedRules(runtime: Runtime, effect: Effect, edit: (rules: unknown[]) => unknown[]): void {
  const { root } = runtime.config;
  const file = savedRulesFile(root);
  const saved = readTable(file) ?? {};
  const rules = [...new Set(edit(Array.isArray(saved[effect]) ? saved[effect] : []))];
  replaceFile(file, `${JSON.stringify({ ...saved, root, [effect]: rules }, null, 2)}\n`);
  grants(runtime).reload();
}

export function saveRules(runtime: Runtime, effect: Effect, texts: string[]): void {
  changeSavedRules(runtime, effect, (rules) => [...rules, ...texts]);
}

export function forgetRule(runtime: Runtime, effect: Effect, text: string): void {
  changeSavedRules(runtime, effect, (rules) => rules.filter((rule) => String(rule).trim() !== text));
}
