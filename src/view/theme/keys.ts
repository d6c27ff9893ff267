/** The colours that a theme file may set. */
export const THEME_KEYS = [
  "accent",
  "dim",
  "faint",
  "border",
  "error",
  "success",
  "warning",
  "info",
  "accept_edits",
  "auto_mode",
  "code",
  "code_block",
  "link",
  "panel_bg",
  "selection_bg",
  "selection_fg",
  "diff_add",
  "diff_remove",
  "diff_add_bg",
  "diff_remove_bg",
] as const;

export type ThemeKey = (typeof THEME_KEYS)[number];
export type SyntaxKey = "keyword" | "string" | "constant" | "comment" | "function" | "type";
/** The two word backgrounds are mixed from the diff colours. */
export type ColorKey = ThemeKey | SyntaxKey | "diff_add_word_bg" | "diff_remove_word_bg";

/** `#rrggbb`, one of the terminal's 16 colours by index, or `null` for the terminal's default. */
export type Color = string | number | null;

export type Background = "dark" | "light";

export interface Theme {
  background: Background;
  /** False under NO_COLOR, when every colour is `null`. */
  color: boolean;
  colors: Record<ColorKey, Color>;
}
