import { dashed, type Flag } from "../flag.ts";

export interface Subcommand {
  name: string;
  summary: string;
  /** What may follow the name. */
  words: string[];
}

export type Script = (flags: readonly Flag[], commands: readonly Subcommand[]) => string;

export const HEADER = "# Generated from Chanto's flags and commands by `chanto --completions`.";

export function spellings({ names }: Flag): string[] {
  return names.map(dashed);
}

export function needsValue({ value, takes }: Flag): boolean {
  return value !== undefined && takes !== "optional";
}
