import { existsSync } from "node:fs";
import { parse } from "smol-toml";
import * as z from "zod";
import { checked, unknownKey } from "../../config/check.ts";
import type { Config, Layer } from "../../config/config.ts";
import { masked } from "../../config/dump.ts";
import { type OwnScope, settingsFile } from "../../config/files.ts";
import { loadConfig } from "../../config/load.ts";
import { keyPathValue, valueAt } from "../../config/merge.ts";
import { typeName } from "../../config/reference.ts";
import { schemaAt, settingEntries } from "../../config/shape.ts";
import { keysOf, tomlKey, tomlValue } from "../../config/toml-edit.ts";
import { withheldWarning, withinProjectLimits } from "../../config/trust.ts";
import { replaceFile, saveSetting } from "../../config/write.ts";
import { decodeAny } from "../../platform/encoding.ts";
import { readLimited } from "../../platform/input.ts";
import { withTilde } from "../../platform/paths.ts";
import { Failure } from "../../protocol/problem.ts";
import type { View } from "../../protocol/view.ts";
import type { Command, CommandContext } from "../../session/command.ts";

const SYNTAX = /^((?:--\S+\s*)*)((?:"[^"]*"|[^\s="])*)\s*=?\s*([\s\S]*)$/;
const OPTIONS = ["--project", "--local", "--unset"];

export const configCommand: Command = {
  name: "config",
  aliases: ["settings"],
  args: "[--project|--local] [--unset] [key [value]]",
  summary: "Show the settings and their files, or change one",
  subcommand: { words: OPTIONS },
  async run(context) {
    const { session, show } = context;
    const [, before = "", key = "", value = ""] = SYNTAX.exec(context.args) ?? [];
    // Options may stand at either end.
    const [text = "", after = ""] = value.split(/(?:^|\s+)((?:--(?:project|local|unset)\s*)+)$/);
    const options = `${before} ${after}`.split(/\s+/).filter(Boolean);
    const unknown = options.find((option) => !OPTIONS.includes(option));
    if (unknown) throw new Failure(`config has no option ${unknown}.`, { fix: `It takes ${configCommand.args}.` });
    const scope = options.includes("--local") ? "local" : options.includes("--project") ? "project" : "user";

    if (!key) {
      show(overview(session.runtime.config));
      if (session.runtime.config.launch.frontend === "tui") await pickAndChange(context, scope);
    } else if (options.includes("--unset")) await change(context, scope, pathOf(key), undefined);
    else if (text) await change(context, scope, pathOf(key), text);
    else show(describe(session.runtime.config, pathOf(key)));
  },
};

function pathOf(key: string): string[] {
  const path = key.includes('"') ? keysOf(key) : key.split(".");
  const wrong = path.findIndex((_, index) => !schemaAt(path.slice(0, index + 1)));
  if (wrong < 0) return path;
  throw new Failure(unknownKey(path.slice(0, wrong), path[wrong] ?? "").text.replace(/^t/, "T"));
}

function shown({ settings }: Config, path: string[]): string {
  const value = valueAt(settings, path);
  return value === undefined ? "unset" : tomlValue(masked(value, path));
}

function setter({ layers }: Config, path: string[]): Layer | undefined {
  return layers.findLast(({ values }) => valueAt(values, path) !== undefined);
}

function describe(config: Config, path: string[]): string {
  return `${tomlKey(path)} = ${shown(config, path)}  (${withTilde(setter(config, path)?.origin ?? "default")})`;
}

function overview(config: Config): View {
  const files = config.layers.filter(({ scope }) => scope !== "env" && scope !== "flags");
  const skipped = config.withheld.map((what) => ["not trusted", what]);
  const changed = settingEntries().flatMap(({ path }) => {
    const layer = setter(config, path);
    return layer ? [[tomlKey(path), shown(config, path), layer.scope]] : [];
  });
  const note = `Changes are saved in ${withTilde(settingsFile("user", config.root))}.`;
  const tables: Extract<View, { kind: "table" }>[] = [
    {
      kind: "table",
      title: "Files, weakest first",
      rows: [...files.map(({ scope, origin }) => [scope, withTilde(origin)]), ...skipped],
    },
    { kind: "table", columns: ["Setting", "Value", "From"], rows: changed },
  ];
  return {
    kind: "group",
    views: [...tables.filter(({ rows }) => rows.length > 0), { kind: "text", text: note, tone: "dim" }],
  };
}

async function pickAndChange(context: CommandContext, scope: OwnScope): Promise<void> {
  const { config } = context.session.runtime;
  const entries = settingEntries();
  const options = entries.map(({ path, description }) => ({
    value: tomlKey(path),
    label: `${tomlKey(path)} = ${shown(config, path)}`,
    detail: description,
  }));
  const picked = await context.ask({ kind: "select", title: "Change a setting", options, filter: "" });
  const entry = entries.find(({ path }) => tomlKey(path) === picked?.values[0]);
  if (!entry) return;

  const { path, schema } = entry;
  const title = `${tomlKey(path)}: ${entry.description}`;
  const choices =
    schema instanceof z.ZodEnum || schema instanceof z.ZodBoolean ? typeName(entry).split(" | ") : undefined;
  const text = choices
    ? (
        await context.ask({
          kind: "select",
          title,
          options: choices.map((value) => ({ value, label: value })),
          initial: String(valueAt(config.settings, path)),
        })
      )?.values[0]
    : await context.ask({ kind: "input", title: `${title} (${typeName(entry)})`, secret: masked("", path) !== "" });
  if (text) await change(context, scope, path, text);
}

/** Reads the text as TOML, but needs no quotes round a string or brackets round one item. */
function readValue(path: string[], text: string): unknown {
  const schema = schemaAt(path);
  const literal = tomlLiteral(text);
  const readings = [literal, text, [literal ?? text]].filter((reading) => reading !== undefined);
  return readings.find((reading) => schema && z.safeParse(schema, reading).success) ?? literal ?? text;
}

function tomlLiteral(text: string): unknown {
  try {
    // "a #b" is text, not a value and a comment.
    return (parse(`value = [${text}]`).value as unknown[]).reduce(() => undefined);
  } catch {
    return undefined;
  }
}

async function change(
  { session, show }: CommandContext,
  scope: OwnScope,
  path: string[],
  text?: string,
): Promise<void> {
  const { root, launch } = session.runtime.config;
  const file = settingsFile(scope, root);
  const value = text === undefined ? undefined : readValue(path, text);
  if (value !== undefined) checked({ scope, agent: "chanto", origin: "Not saved", values: keyPathValue(path, value) });

  const [refused] =
    scope === "user" || value === undefined ? [] : withinProjectLimits(keyPathValue(path, value)).refused;
  if (refused)
    throw new Failure(`Not saved: a project cannot set ${refused}.`, {
      fix: `Leave out --${scope} to set it for yourself.`,
    });

  const before = existsSync(file) ? readLimited(file) : Buffer.alloc(0);
  saveSetting(scope, path, value, root);
  // A value can be right by itself and still stop Chanto from starting, like a profile that does not exist.
  await loadConfig(launch).catch((error: unknown) => {
    replaceFile(file, before);
    throw error;
  });
  await session.reconfigure();

  const { config } = session.runtime;
  const overruled = value !== undefined && setter(config, path)?.origin !== file;
  const why = overruled ? `\nThat is not the value in force. ${withheldWarning(config) ?? ""}`.trimEnd() : "";
  const done = `${value === undefined ? "Removed from" : "Saved in"} ${withTilde(file)}.`;
  show(`${done}${why}${dropped(valueAt(parse(decodeAny(before)), path), value, path)}\n${describe(config, path)}`);
}

/** Whoever meant to add a deny rule must see that the others went. */
function dropped(old: unknown, value: unknown, path: string[]): string {
  if (!Array.isArray(old) || !Array.isArray(value)) return "";
  if (old.every((item) => value.some((kept) => Bun.deepEquals(item, kept)))) return "";
  return `\nIt replaces that file's list, which was ${tomlValue(masked(old, path))}.`;
}
