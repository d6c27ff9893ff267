import * as z from "zod";
import { MODES } from "./call.ts";
import type { Permission, PermissionAnswer, PermissionUpdate } from "./interaction.ts";

const destination = z.string().default("session");

const update: z.ZodType<PermissionUpdate> = z.discriminatedUnion("type", [
  z.object({
    type: z.enum(["addRules", "removeRules", "replaceRules"]),
    rules: z.array(z.object({ toolName: z.string(), ruleContent: z.string().optional() })),
    behavior: z.enum(["allow", "ask", "deny"]),
    destination,
  }),
  z.object({ type: z.literal("setMode"), mode: z.enum(MODES), destination }),
  z.object({ type: z.enum(["addDirectories", "removeDirectories"]), directories: z.array(z.string()), destination }),
]);

const decision = z.discriminatedUnion("behavior", [
  z.object({
    behavior: z.literal("allow"),
    updatedInput: z.record(z.string(), z.unknown()).optional(),
    updatedPermissions: z.array(update).optional(),
  }),
  z.object({ behavior: z.literal("deny"), message: z.string().optional(), interrupt: z.boolean().optional() }),
]);

export function programDenial(feedback: string): PermissionAnswer {
  return { decision: "deny", feedback, verbatim: true };
}

/** Reads a program's answer to an approval, given in Claude Code's shape. One that cannot be read denies the call. */
export function decisionAnswer(given: unknown): PermissionAnswer {
  const { data, error } = decision.safeParse(given);
  if (!data) return programDenial(`The call was denied, as its approval cannot be read:\n${z.prettifyError(error)}`);
  if (data.behavior === "deny")
    return { ...programDenial(data.message || "The call was denied."), interrupt: data.interrupt };
  // As in Claude Code, an empty object leaves the input as it is.
  const changed = Object.keys(data.updatedInput ?? {}).length > 0;
  return { decision: "allow", input: changed ? data.updatedInput : undefined, updates: data.updatedPermissions };
}

/** What answering "always" would do, as updates that a program can hand back. */
export function suggestionsOf(always: Permission["always"]): PermissionUpdate[] | undefined {
  if (!always) return undefined;
  if (always.acceptEdits) return [{ type: "setMode", mode: "acceptEdits", destination: "session" }];
  const rules = always.rules.map((rule) => {
    const [toolName = rule, ruleContent] = rule.split(/\((.*)\)$/s);
    return { toolName, ruleContent };
  });
  return [{ type: "addRules", rules, behavior: "allow", destination: "localSettings" }];
}
