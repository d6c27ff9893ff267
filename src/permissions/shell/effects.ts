import { changesNothing } from "./analysis.ts";
import { analyze } from "./analyze.ts";

/** What a command's text alone tells: whether it is known to change no file, and whether it holds a `cd`. */
export function effectsOf(command: string): { readOnly: boolean; movesFolder: boolean } {
  const analysis = analyze(command);
  return { readOnly: changesNothing(analysis), movesFolder: analysis.commands.some(({ name }) => name === "cd") };
}
