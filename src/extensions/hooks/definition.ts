import * as z from "zod";
import { nearestName } from "../../platform/suggest.ts";
import { oneLine } from "../../platform/text.ts";
import { isObject, type JsonObject } from "../../protocol/json.ts";
import { Failure, problemText, toProblem } from "../../protocol/problem.ts";
import { eventNamed, HOOK_EVENTS } from "./events.ts";
import type { HookSource } from "./sources.ts";

const DEFAULT_SECS = { command: 600, http: 600, mcp_tool: 600, callback: 600, prompt: 30, agent: 60 };
/** A timer cannot hold much more. */
const MAX_SECS = 2_000_000;

const text = z.string().min(1);
const seconds = z.number().positive().optional();
const options = {
  if: text.optional(),
  once: z.boolean().optional(),
  async: z.boolean().optional(),
  onFailure: z.enum(["block", "continue"]).optional(),
  timeout: seconds,
  timeout_secs: seconds,
  statusMessage: z.string().optional(),
};

const handlerSchema = z.discriminatedUnion("type", [
  z.object({ ...options, type: z.literal("command"), command: text, args: z.array(z.string()).optional() }),
  z.object({
    ...options,
    type: z.literal("http"),
    url: z.url({ protocol: /^https?$/ }),
    headers: z.record(z.string(), z.string()).optional(),
    allowedEnvVars: z.array(z.string()).optional(),
  }),
  z.object({ ...options, type: z.literal("mcp_tool"), server: text, tool: text, input: z.looseObject({}).optional() }),
  z.object({ ...options, type: z.enum(["prompt", "agent"]), prompt: text, model: text.optional() }),
  z.object({ ...options, type: z.literal("callback"), id: text }),
]);

export type Handler = z.infer<typeof handlerSchema>;
export type HandlerOf<Type extends Handler["type"]> = Extract<Handler, { type: Type }>;

export interface Hook {
  event: string;
  /** As written; "" matches everything. */
  matcher: string;
  matches(subject: string): boolean;
  handler: Handler;
  source: HookSource;
  /** The table in `source` that defines it. */
  written: unknown;
  /** The same for the same hook defined twice, which runs once. */
  key: string;
  timeoutMs: number;
}

export interface ReadHooks {
  hooks: Hook[];
  /** A line for each mistake. One hook's mistake costs no other its place. */
  problems: string[];
}

const read = new WeakMap<HookSource, ReadHooks>();

/** Takes both Claude Code's groups, `{matcher, hooks}`, and a hook that carries its own matcher. */
export function readHooks(source: HookSource): ReadHooks {
  return read.getOrInsertComputed(source, () => {
    const hooks: Hook[] = [];
    const problems: string[] = [];
    for (const [name, groups] of Object.entries(source.table))
      for (const group of [groups].flat()) {
        const { matcher, hooks: inner = group }: JsonObject = isObject(group) ? group : {};
        for (const written of [inner].flat())
          try {
            const hook = readHook(name, matcher ?? "", written, source);
            hooks.push(hook);
            problems.push(...unknownKeys(hook));
          } catch (error) {
            problems.push(`Skipped a ${name} hook in ${source.origin}: ${problemText(toProblem(error))}`);
          }
      }
    return { hooks, problems };
  });
}

export function readHook(name: string, matcher: unknown, written: unknown, source: HookSource): Hook {
  const event = eventNamed(name);
  if (!event) {
    const near = nearestName(name, Object.keys(HOOK_EVENTS));
    throw new Failure(`There is no event ${name}.${near ? ` Did you mean ${near}?` : ""}`);
  }
  if (typeof matcher !== "string") throw new Failure("Its matcher is not text.");
  if (!isObject(written)) throw new Failure("It is not a table.");
  const { data: handler, error } = handlerSchema.safeParse({ type: "command", ...written }, { jitless: true });
  if (!handler) throw new Failure(error.issues.map(({ path, message }) => `${path.join(".")}: ${message}.`).join(" "));
  if (handler.type === "callback" && !source.client) throw new Failure("Only an SDK client can define a callback.");
  const secs = handler.timeout_secs ?? handler.timeout ?? HOOK_EVENTS[event]?.timeoutSecs ?? DEFAULT_SECS[handler.type];
  const key = JSON.stringify([event, handler, source.plugin?.root]);
  const matches = compileMatcher(matcher.trim(), event === "FileChanged");
  return { event, matcher, matches, handler, source, written, key, timeoutMs: Math.min(secs, MAX_SECS) * 1000 };
}

/** Names in a list match exactly, as FileChanged's file names always do. Anything else is a regular expression. */
function compileMatcher(matcher: string, files: boolean): Hook["matches"] {
  if (matcher === "" || matcher === "*") return () => true;
  if (files || /^[\w\s|,-]+$/.test(matcher)) {
    const names = namesOf(matcher).map((name) => name.slice(name.lastIndexOf("/") + 1));
    return (subject) => names.includes(subject);
  }
  const pattern = new RegExp(matcher);
  return (subject) => pattern.test(subject);
}

export function namesOf(matcher: string): string[] {
  return matcher.split(/[|,]/).flatMap((name) => name.trim() || []);
}

/** Other agents' files may hold keys that mean nothing here, but in Chanto's own such a key is a slip. */
function unknownKeys({ event, handler, written, source }: Hook): string[] {
  if (source.layer?.agent !== "chanto") return [];
  return Object.keys(written as JsonObject)
    .filter((key) => key !== "matcher" && !(key in handler))
    .map((key) => {
      const near = nearestName(key, ["matcher", ...Object.keys(options)]);
      return `A ${event} hook in ${source.origin} has no option ${key}.${near ? ` Did you mean ${near}?` : ""}`;
    });
}

/** What a hook does, on one line. A URL's query is left out, as it may hold a key. */
export function describeHandler(handler: Handler): string {
  const what = (): string => {
    switch (handler.type) {
      case "command":
        return [handler.command, ...(handler.args ?? [])].join(" ");
      case "http": {
        const { origin, pathname } = new URL(handler.url);
        return `POST ${origin}${pathname}`;
      }
      case "mcp_tool":
        return `${handler.server}: ${handler.tool}`;
      case "callback":
        return `callback ${handler.id}`;
      default:
        return `${handler.type}: ${handler.prompt}`;
    }
  };
  return oneLine(what(), 100);
}
