import { type Action, type Context, DEFAULT_BINDINGS } from "./defaults.ts";

export interface Binding {
  context: string;
  /** One stroke, or a chord of them separated by spaces. */
  keys: string;
  /** `null` unbinds. */
  action: string | null;
}

const CHORD_MS = 3000;

/** Turns keystrokes into the names of actions. */
export class Keymap {
  private readonly contexts = new Map<string, Map<string, string | null>>();
  private chord?: { keys: string; at: number };

  /** Later bindings win. */
  constructor(custom: readonly Binding[] = []) {
    for (const [context, keys] of Object.entries(DEFAULT_BINDINGS)) {
      this.contexts.set(context, new Map(Object.entries(keys)));
    }
    for (const { context, keys, action } of custom) this.contexts.get(context)?.set(keys, action);
  }

  inChord(now: number): boolean {
    return this.chord !== undefined && now - this.chord.at <= CHORD_MS;
  }

  /** The actions to try in turn, with `null` where the key is unbound; or "chord" if more keys must follow. */
  resolve(stroke: string, active: readonly Context[], now: number): (string | null)[] | "chord" {
    const begun = this.inChord(now) ? this.chord?.keys : undefined;
    this.chord = undefined;
    const tables = active.flatMap((context) => this.contexts.get(context) ?? []);
    // A key that completes no chord counts by itself, so that typing is never swallowed.
    for (const keys of begun ? [`${begun} ${stroke}`, stroke] : [stroke]) {
      if (tables.some((table) => table.entries().some(([bound, action]) => action && bound.startsWith(`${keys} `)))) {
        this.chord = { keys, at: now };
        return "chord";
      }
      const actions = tables.map((table) => table.get(keys)).filter((action) => action !== undefined);
      if (actions.length > 0) return actions;
    }
    return [];
  }

  /** The keys to name in a hint: the user's own choice before a default. */
  keysFor(action: Action): string | undefined {
    const bound = [...this.contexts].flatMap(([context, table]) =>
      [...table].filter(([, one]) => one === action).map(([keys]) => ({ context: context as Context, keys })),
    );
    const isDefault = ({ context, keys }: (typeof bound)[number]): boolean =>
      (DEFAULT_BINDINGS[context] as Record<string, string>)[keys] === action;
    return (bound.find((one) => !isDefault(one)) ?? bound[0])?.keys.replace("escape", "esc");
  }
}
