import type { Environment } from "../../platform/process.ts";
import type { ThemeChoice } from "../../protocol/requests/terminal.ts";
import type { Background, Color, Theme } from "./keys.ts";
import { isBuiltIn, PALETTES } from "./palettes.ts";

/** How far a changed word's background moves from its line's towards the sign's colour. */
const WORD_TINT = 0.24;

/** `reported` is the terminal's answer to a background query, if it gave one. */
export function resolveTheme(choice: ThemeChoice, reported?: Background, env: Environment = process.env): Theme {
  const base = PALETTES[isBuiltIn(choice.base) ? choice.base : (reported ?? backgroundFrom(env.COLORFGBG))];
  const background = choice.background ?? base.background;
  const { syntax } = background === base.background ? base : PALETTES[background];
  const own = { ...base.colors, ...choice.colors };
  const colors = {
    ...own,
    ...syntax,
    diff_add_word_bg: mix(own.diff_add_bg, own.diff_add),
    diff_remove_word_bg: mix(own.diff_remove_bg, own.diff_remove),
  };
  if (!env.NO_COLOR) return { background, color: true, colors };
  const none = Object.fromEntries(Object.keys(colors).map((key) => [key, null])) as Theme["colors"];
  return { background, color: false, colors: none };
}

/** COLORFGBG ends in the background's ANSI index. */
function backgroundFrom(colorFgBg = ""): Background {
  const index = Number(colorFgBg.split(";").at(-1));
  return index === 7 || (index > 8 && index <= 15) ? "light" : "dark";
}

function mix(ground: Color, tint: Color): Color {
  if (typeof ground !== "string" || typeof tint !== "string") return ground;
  const channel = (hex: string, at: number): number => Number.parseInt(hex.slice(at, at + 2), 16);
  const mixed = [1, 3, 5].map((at) =>
    Math.round(channel(ground, at) * (1 - WORD_TINT) + channel(tint, at) * WORD_TINT),
  );
  return `#${Buffer.from(mixed).toString("hex")}`;
}
