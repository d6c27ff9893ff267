import type { Actions, Context } from "./defaults.ts";
import type { Key } from "./key.ts";

/** A part of the screen that can have the keyboard. */
export interface Focus {
  /** Whose bindings apply, the most specific first. */
  contexts(): Context[];
  readonly actions: Actions;
  /** Sees a key before the bindings do. Returns whether it was used. */
  intercept?(key: Key): boolean;
  /** Gets a key that no action took. Returns whether it was used. */
  press(key: Key): boolean;
  /** Returns whether the text was used. */
  paste(text: string): boolean;
}
