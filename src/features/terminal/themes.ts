import { join } from "node:path";
import type { Config } from "../../config/config.ts";
import { readTable } from "../../config/read.ts";
import { namesIn } from "../../platform/disk.ts";
import { chantoHome, withTilde } from "../../platform/paths.ts";
import { nearestName } from "../../platform/suggest.ts";
import { Failure, toProblem } from "../../protocol/problem.ts";
import type { ThemeChoice } from "../../protocol/requests/terminal.ts";
import { type Color, THEME_KEYS } from "../../view/theme/keys.ts";
import { isBuiltIn, PALETTES } from "../../view/theme/palettes.ts";

const HUES = ["red", "green", "yellow", "blue", "magenta", "cyan"];
/** In the order of their ANSI indexes. */
const ANSI_NAMES = ["black", ...HUES, "gray", "dark-gray", ...HUES.map((hue) => `light-${hue}`), "white"];
const BUILT_IN = Object.keys(PALETTES);

function themesFolder(): string {
  return join(chantoHome(), "themes");
}

/** The user's files, by theme name. */
function ownThemes({ launch }: Config): Map<string, string> {
  const files = launch.safeMode ? [] : namesIn(themesFolder()).filter((file) => /\.toml$/i.test(file));
  return new Map(files.sort().map((file) => [file.slice(0, -".toml".length), join(themesFolder(), file)]));
}

export function themeNames(config: Config): string[] {
  return [...new Set(["auto", ...BUILT_IN, ...ownThemes(config).keys()])];
}

/** Throws a `Failure` that names the key at fault. A built-in name always means the built-in theme. */
export function loadTheme(wanted: string, config: Config): ThemeChoice {
  const lower = wanted.toLowerCase();
  if (lower === "auto" || isBuiltIn(lower)) return { base: lower };
  const [, path] = [...ownThemes(config)].find(([name]) => name.toLowerCase() === lower) ?? [];
  if (!path) {
    if (config.launch.safeMode) throw new Failure(`Safe mode reads no custom theme, such as "${wanted}".`);
    throw new Failure(`There is no theme "${wanted}".`, { fix: suggestion(wanted, themeNames(config)) });
  }
  const table = readTable(path) ?? {};
  try {
    return choiceFrom(table);
  } catch (error) {
    const { message, fix } = toProblem(error);
    throw new Failure(`${withTilde(path)}: ${message}`, { fix });
  }
}

function choiceFrom({ base = "dark", background, ...rest }: Record<string, unknown>): ThemeChoice {
  const [baseName, ground] = [base, background].map((value) =>
    value === undefined ? value : String(value).toLowerCase(),
  );
  if (!baseName || !isBuiltIn(baseName))
    throw new Failure(`base = ${JSON.stringify(base)} is not a built-in theme.`, {
      fix: suggestion(String(base), BUILT_IN),
    });
  if (ground !== undefined && ground !== "dark" && ground !== "light")
    throw new Failure('background must be "dark" or "light".');
  const colors = Object.entries(rest).map(([key, value]) => {
    if (!THEME_KEYS.some((known) => known === key))
      throw new Failure(`${key} is not a theme key.`, { fix: suggestion(key, THEME_KEYS) });
    return [key, colorFrom(key, value)];
  });
  return { base: baseName, background: ground, colors: Object.fromEntries(colors) };
}

function colorFrom(key: string, value: unknown): Color {
  const text = typeof value === "string" ? value.trim().toLowerCase() : "";
  if (text === "default") return null;
  if (/^#([\da-f]{3}){1,2}$/.test(text)) return Bun.color(text, "hex");
  if (ANSI_NAMES.includes(text)) return ANSI_NAMES.indexOf(text);
  throw new Failure(`${key} = ${JSON.stringify(value)} is not a colour.`, {
    fix: 'Use "#rrggbb", "#rgb", an ANSI name such as "light-red", or "default".',
  });
}

function suggestion(word: string, names: readonly string[]): string {
  const near = nearestName(word, names);
  return near ? `Did you mean ${near}?` : `Choose from: ${names.join(", ")}.`;
}
