import { closest, distance } from "fastest-levenshtein";

/** The name that a mistyped word most likely meant, if any is near. */
export function nearestName(word: string, names: readonly string[]): string | undefined {
  if (names.length === 0) return undefined;
  const typed = word.toLowerCase();
  const lowered = names.map((name) => name.toLowerCase());
  const best = closest(typed, lowered);
  return distance(typed, best) <= Math.max(2, typed.length / 3) ? names[lowered.indexOf(best)] : undefined;
}
