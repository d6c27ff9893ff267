import type { Agent } from "../../agent/agent.ts";
import { headingOf, redactDeep } from "../../agent/pipeline.ts";
import type { Call } from "../../agent/policy.ts";
import type { Verdict } from "../../permissions/judge.ts";
import { withTilde } from "../../platform/paths.ts";
import { oneLine } from "../../platform/text.ts";
import type { Access } from "../../protocol/call.ts";
import type { Permission } from "../../protocol/interaction.ts";
import type { View } from "../../protocol/view.ts";
import { willSandbox } from "../sandbox/state.ts";
import { grants } from "./grants.ts";

const QUESTIONS: Record<Exclude<Access["kind"], "external">, string> = {
  shell: "Run this command?",
  write: "Make this change?",
  read: "Read this?",
  fetch: "Fetch this page?",
  "web-search": "Search the web?",
};
const MAX_RULES_WIDTH = 200;
const SHELL_SYNTAX = /[\s;&|<>()`$'"\\]/g;
const UNSEEN = /(?![\n\t])[\p{Cc}\p{Cf}]/gu;

/** The question for a call. Throws if the tool's preview finds that the call is bound to fail. */
export async function dialogFor(call: Call, access: Access[], verdict: Verdict, agent: Agent): Promise<Permission> {
  const main = access.find(({ kind }) => kind !== "read") ?? access[0];
  const preview = access === call.access ? await call.tool.preview?.(call.input, agent) : undefined;
  const dialog: Permission = {
    kind: "permission",
    ...headingOf(agent, call),
    input: redactDeep(agent, call.input),
    question: main && main.kind !== "external" ? QUESTIONS[main.kind] : `Use ${call.tool.name}?`,
    view: redactDeep(agent, preview?.view ?? plainView(call, access)),
    reason: agent.redact(`Asking because ${verdict.reason}.`),
    always: alwaysFor(verdict, agent),
  };
  // Amending redacted text would write the markers into the file.
  if (preview?.amendable && agent.redact(preview.amendable.text) === preview.amendable.text)
    dialog.amendable = preview.amendable;
  if (main?.kind !== "shell") return dialog;

  const text = shownCommand(main.command, agent);
  const sandboxed = !main.unsandboxed && (await willSandbox(agent.runtime));
  return {
    ...dialog,
    input: dialog.input.command === undefined ? dialog.input : { ...dialog.input, command: text },
    place: `in ${withTilde(main.cwd)}, ${sandboxed ? "sandboxed" : "not sandboxed"}`,
    view: { kind: "code", language: "bash", text },
  };
}

function plainView({ input }: Call, access: Access[]): View {
  const named = access.flatMap((one) => ("path" in one ? [withTilde(one.path)] : "url" in one ? [one.url] : []));
  if (named.length > 0) return { kind: "text", text: named.join("\n") };
  return { kind: "code", language: "json", text: JSON.stringify(input, null, 2) };
}

/** A command without its secrets, in which nothing that would run is hidden. */
export function shownCommand(command: string, agent: Agent): string {
  const syntaxOf = (text: string): string => text.match(SHELL_SYNTAX)?.join("") ?? "";
  const redacted = agent.redact(command);
  // Text dressed up as a secret can hold commands, so a marker may stand for one word at most.
  const faithful =
    syntaxOf(redacted) === syntaxOf(command)
      ? redacted
      : command.replace(/[^\s;&|<>()`$'"\\]+/g, (word) => agent.redact(word));
  return faithful.replace(UNSEEN, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}

function alwaysFor({ rules, editsOnly }: Verdict, agent: Agent): Permission["always"] {
  if (editsOnly) return { label: "Yes, and accept edits for this session", rules: [], acceptEdits: true };
  const listed = rules.join(", ");
  // A rule that cannot be spelled out in full is not offered.
  const legible = rules.length > 0 && oneLine(agent.redact(listed), MAX_RULES_WIDTH) === listed;
  return legible && grants(agent.runtime).takesAllowRules ? { label: `Yes, always here: ${listed}`, rules } : undefined;
}
