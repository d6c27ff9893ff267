import type { ColorKey } from "../theme/keys.ts";
import type { Language } from "./languages.ts";

/** Lines that follow each other. `after` is the id of an earlier line whose state they start from. */
export interface Job {
  language: Language;
  after?: number;
  lines: { id: number; text: string }[];
}

/** A line's id, then where each of its tokens ends and its colour. */
export type ColoredLine = [id: number, tokens: [end: number, color: ColorKey | undefined][]];
