import * as z from "zod";
import { resolvePath } from "../../../platform/paths.ts";
import { VERSION } from "../../../platform/version.ts";
import type { Client } from "../../../protocol/client.ts";
import type { ClientHooks } from "../../../protocol/client-call.ts";
import type { JsonObject } from "../../../protocol/json.ts";
import type { Launch } from "../../../protocol/launch.ts";
import { jsonObject, read } from "./messages.ts";

/** The SDK's mark between a system prompt's fixed and changing parts. */
const PROMPT_BOUNDARY = "__SYSTEM_PROMPT_DYNAMIC_BOUNDARY__";

const hookGroup = z.object({
  matcher: z.string().nullish(),
  hookCallbackIds: z.array(z.string()),
  timeout: z.number().positive().optional(),
  onFailure: z.string().optional(),
});

const fields = z
  .object({
    systemPrompt: z.union([z.string(), z.array(z.string())]),
    appendSystemPrompt: z.string(),
    agents: z.record(z.string(), jsonObject),
    jsonSchema: jsonObject,
    title: z.string(),
    skills: z.array(z.string()),
    hooks: z.record(z.string(), z.array(hookGroup)),
    sdkMcpServers: z.array(z.string()),
    mcpServers: z.record(z.string(), jsonObject),
    plugins: z.array(z.object({ path: z.string() })),
    settings: jsonObject,
    managedSettings: jsonObject,
    disallowedTools: z.array(z.string()),
    additionalDirectories: z.array(z.string()),
  })
  .partial();

/** The Python SDK sends null for what the TypeScript one leaves out. */
function readFields(request: JsonObject): z.output<typeof fields> {
  const given = Object.fromEntries(Object.entries(request).filter(([, value]) => value !== null));
  return read(fields, given, "initialize request");
}

export function changesLaunch(request: JsonObject): boolean {
  return Object.keys(readFields(request)).length > 0;
}

/** The launch with what an `initialize` request adds to the command line. */
export function initialized(launch: Launch, request: JsonObject): Launch {
  const given = readFields(request);
  const { systemPrompt, hooks = {}, sdkMcpServers = [], plugins = [] } = given;
  const parts = systemPrompt === undefined ? undefined : [systemPrompt].flat();
  const absolute = (path: string): string => resolvePath(process.cwd(), path);
  const {
    deny = [],
    additional_directories = [],
    ...permissions
  } = (launch.overrides.permissions ?? {}) as Record<string, string[]>;
  return {
    ...launch,
    systemPrompt: parts?.filter((part) => part !== PROMPT_BOUNDARY).join("\n\n") ?? launch.systemPrompt,
    appendSystemPrompt: [launch.appendSystemPrompt, given.appendSystemPrompt].filter(Boolean).join("\n\n"),
    agents: { ...launch.agents, ...given.agents },
    jsonSchema: given.jsonSchema ?? launch.jsonSchema,
    title: given.title ?? launch.title,
    skills: given.skills,
    clientHooks: toHooks(hooks),
    clientMcpServers: {
      ...given.mcpServers,
      ...Object.fromEntries(sdkMcpServers.map((name) => [name, { type: "sdk", name }])),
    },
    pluginDirs: [...(launch.pluginDirs ?? []), ...plugins.map(({ path }) => absolute(path))],
    settings: given.settings ? JSON.stringify(given.settings) : launch.settings,
    managedSettings: given.managedSettings ?? launch.managedSettings,
    overrides: {
      ...launch.overrides,
      permissions: {
        ...permissions,
        deny: [...deny, ...(given.disallowedTools ?? [])],
        additional_directories: [...additional_directories, ...(given.additionalDirectories ?? []).map(absolute)],
      },
    },
  };
}

function toHooks(hooks: Record<string, z.output<typeof hookGroup>[]>): ClientHooks {
  const toGroup = ({ matcher, hookCallbackIds, ...options }: z.output<typeof hookGroup>): ClientHooks[string][0] => ({
    matcher: matcher ?? undefined,
    hooks: hookCallbackIds.map((id) => ({ type: "callback", id, ...options })),
  });
  return Object.fromEntries(Object.entries(hooks).map(([event, groups]) => [event, groups.map(toGroup)]));
}

export async function initializeReply(client: Client): Promise<JsonObject> {
  const [commands, extensions, models] = await Promise.all([
    client.send("commands"),
    client.send("extensions"),
    client.send("knownModels"),
  ]);
  return {
    commands: commands.map(({ name, summary, args = "" }) => ({ name, description: summary, argumentHint: args })),
    agents: extensions.agents,
    models: models.map(({ spec, detail }) => ({ value: spec, displayName: spec, description: detail })),
    output_style: extensions.outputStyle,
    available_output_styles: extensions.outputStyles,
    account: {},
    claude_code_version: VERSION,
    hooks_applied: true,
    mcp_servers_applied: true,
    settings_applied: true,
    plugins_applied: true,
  };
}
