import { parseArgs } from "node:util";
import { type OwnScope, settingsFile } from "../../config/files.ts";
import { keyPathValue, mergeValues, valueAt, withoutKey } from "../../config/merge.ts";
import { parseJsonTable, readTable } from "../../config/read.ts";
import { replaceFile, saveSetting } from "../../config/write.ts";
import { inOwnKeys, readEntry } from "../../extensions/mcp/definition.ts";
import { declaredServers, ownServersFile } from "../../extensions/mcp/sources.ts";
import { withTilde } from "../../platform/paths.ts";
import type { JsonObject } from "../../protocol/json.ts";
import { Failure, toProblem, UsageFailure } from "../../protocol/problem.ts";
import type { CommandContext } from "../../session/command.ts";

const SCOPES = ["local", "project", "user"] as const;
const USAGE = "Write mcp add <name> <url> [-H 'Name: value'], or mcp add <name> [-e KEY=value] -- <command> [args].";

const OPTIONS = {
  scope: { type: "string", short: "s" },
  transport: { type: "string", short: "t" },
  env: { type: "string", short: "e", multiple: true },
  header: { type: "string", short: "H", multiple: true },
  "client-id": { type: "string" },
  "callback-port": { type: "string" },
} as const;

type Parsed = ReturnType<typeof parseArgs<{ options: typeof OPTIONS; allowPositionals: true }>>;

function parse(args: string[]): Parsed & { scope?: OwnScope } {
  let parsed: Parsed;
  try {
    parsed = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  } catch (error) {
    throw new UsageFailure(`${toProblem(error).message.split(". ")[0]}.`, { fix: USAGE });
  }
  const scope = SCOPES.find((one) => one === parsed.values.scope);
  if (parsed.values.scope !== undefined && !scope) throw new UsageFailure(`--scope takes ${SCOPES.join(", ")}.`);
  return { ...parsed, scope };
}

export function addServer({ session }: CommandContext, action: "add" | "add-json", words: string[]): string {
  const { root, trusted } = session.runtime.config;
  const { values, positionals, scope = "local" } = parse(words);
  const [name = "", ...target] = positionals;
  if (target.length === 0) throw new UsageFailure(`mcp ${action} needs a name and a server.`, { fix: USAGE });
  if (!/^[a-z\d][\w-]*$/i.test(name) || name.includes("__"))
    throw new UsageFailure(`"${name}" cannot be a server's name: use letters, digits, "-" and single "_".`);
  let entry: JsonObject;
  try {
    entry = action === "add" ? entryFrom(values, target) : parseJsonTable(target.join(" "));
    readEntry(inOwnKeys(entry));
  } catch (error) {
    throw new UsageFailure(`Cannot add ${name}: ${toProblem(error).message}.`);
  }
  if (placesOf(name, root, scope).length > 0)
    throw new Failure(`There is already a ${scope} server ${name}.`, {
      fix: `First run chanto mcp remove ${name} -s ${scope}.`,
    });

  const file =
    scope === "project"
      ? saveSetting(scope, ["mcp_servers", name], inOwnKeys(entry), root)
      : changeOwnFile((all) => mergeValues(all, keyPathValue(jsonPath(name, root, scope), entry)));
  const waits = scope === "project" && !trusted ? " It starts once you run chanto trust." : "";
  return `Added ${name} to ${withTilde(file)} (${scope}).${waits}`;
}

function entryFrom(values: Parsed["values"], words: string[]): JsonObject {
  // Claude Code's -e takes several values.
  const isVariable = (word: string): boolean => values.env !== undefined && /^\w+=/.test(word);
  const start = Math.max(
    0,
    words.findIndex((word) => !isVariable(word)),
  );
  const [first = "", ...args] = words.slice(start);
  const variables = [...(values.env ?? []), ...words.slice(0, start)];
  const isUrl = /^https?:\/\//i.test(first);
  const type = values.transport ?? (isUrl ? "http" : "stdio");
  if (type === "stdio") {
    if (values.header) throw new Failure("headers are for a server with a url");
    return { type, command: first, args, ...(values.env && { env: pairs(variables, "=", "-e KEY=value") }) };
  }
  if (!isUrl && !first.startsWith("$")) throw new Failure("its url must start with http:// or https://");
  if (values.env || args.length > 0) throw new Failure("a server with a url takes no variables or arguments");
  const { "client-id": clientId, "callback-port": port } = values;
  const oauth = { ...(clientId && { clientId }), ...(port && { callbackPort: Number(port) }) };
  const headers = values.header && pairs(values.header, ":", "-H 'Name: value'");
  return { type, url: first, ...(headers && { headers }), ...((clientId || port) && { oauth }) };
}

function pairs(given: string[], separator: string, form: string): Record<string, string> {
  return Object.fromEntries(
    given.map((pair) => {
      const at = pair.indexOf(separator);
      if (at < 1) throw new Failure(`write ${form}`);
      const value = pair.slice(at + 1);
      return [pair.slice(0, at).trim(), separator === ":" ? value.trim() : value];
    }),
  );
}

export function removeServer({ session }: CommandContext, words: string[]): string {
  const { config } = session.runtime;
  const { positionals, scope } = parse(words);
  const [name] = positionals;
  if (!name || positionals.length > 1) throw new UsageFailure("mcp remove needs one server's name.");
  const places = SCOPES.filter((one) => !scope || one === scope).flatMap((one) => placesOf(name, config.root, one));
  const scopes = [...new Set(places.map((place) => place.scope))];
  if (scopes.length > 1)
    throw new Failure(`${name} is set up as ${scopes.join(" and ")}.`, { fix: "Choose one with -s." });
  if (places.length > 0)
    return `Removed ${name} from ${places.map(({ remove }) => withTilde(remove())).join(" and ")}.`;

  const other = !scope && declaredServers(config).servers.find((server) => server.name === name);
  if (!other) throw new Failure(`There is no ${scope ?? "MCP"} server ${name}.`);
  throw new Failure(`${name} comes from ${withTilde(other.origin)}, which Chanto never writes.`, {
    fix: `Remove it there, or run chanto mcp disable ${name}.`,
  });
}

/** Remembers the choice for this project. It outranks what the server's source says. */
export function switchServer(root: string, name: string, enabled: boolean): void {
  changeOwnFile((all) => {
    const list = (key: string, listed: boolean): JsonObject => {
      const others = [valueAt(all, ["projects", root, key]) ?? []].flat().filter((one) => one !== name);
      return { [key]: listed ? [...others, name] : others };
    };
    const lists = { ...list("enabledMcpServers", enabled), ...list("disabledMcpServers", !enabled) };
    return mergeValues(all, keyPathValue(["projects", root], lists));
  });
}

/** Where Chanto's own files hold this server. `remove` returns the file's path. */
function placesOf(name: string, root: string, scope: OwnScope): { scope: OwnScope; remove(): string }[] {
  const [json, toml] = [jsonPath(name, root, scope), ["mcp_servers", name]];
  const inJson = scope !== "project" && valueAt(readTable(ownServersFile()), json);
  const inToml = valueAt(readTable(settingsFile(scope, root)), toml);
  return [
    ...(inJson ? [{ scope, remove: () => changeOwnFile((all) => withoutKey(all, json)) }] : []),
    ...(inToml ? [{ scope, remove: () => saveSetting(scope, toml, undefined, root) }] : []),
  ];
}

/** A local server is kept outside the project, where it needs no trust and its keys cannot be committed. */
function jsonPath(name: string, root: string, scope: OwnScope): string[] {
  return [...(scope === "local" ? ["projects", root] : []), "mcpServers", name];
}

function changeOwnFile(change: (all: JsonObject) => JsonObject): string {
  const file = ownServersFile();
  replaceFile(file, `${JSON.stringify(change(readTable(file) ?? {}), null, 2)}\n`);
  return file;
}
