import { type Action, type Context, DEFAULT_BINDINGS } from "./defaults.ts";

export interface Binding {
  context: string;
  /** One stroke, or a chord of them separated by spaces. */
  keys: string;
  /** `null` unbinds. */
  action: string | null;
}

const CHORD_MS = 3000;
const AT_PROMPT: readonly Context[] = ["Chat", "Task", "Scroll", "Global"];

/** The command that a `command:NAME` action runs. */
export function commandOf(action: string): string | undefined {
  return action.startsWith("command:") ? action.replace(/^command:\/?/, "/") : undefined;
}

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

  /** What each key does in these contexts, less those that another binding hides. The user's own choices come first. */
  inForce(active: readonly Context[] = AT_PROMPT): { keys: string; action: string }[] {
    const all = active.flatMap((context) =>
      Array.from(this.contexts.get(context) ?? [], ([keys, action]) => ({
        keys,
        action,
        isDefault: (DEFAULT_BINDINGS[context] as Record<string, string>)[keys] === action,
      })),
    );
    const chordStarts = new Set(
      all.flatMap(({ keys, action }) =>
        action ? Array.from(keys.matchAll(/ /g), ({ index }) => keys.slice(0, index)) : [],
      ),
    );
    return [...Map.groupBy(all, ({ keys }) => keys)]
      .flatMap(([keys, rivals]) => (chordStarts.has(keys) ? [] : rivals.slice(0, 1)))
      .sort((a, b) => Number(a.isDefault) - Number(b.isDefault))
      .flatMap(({ keys, action }) => (action ? [{ keys: keys.replace("escape", "esc"), action }] : []));
  }

  /** The keys to name in a hint. */
  keysFor(action: Action, active?: readonly Context[]): string | undefined {
    return this.inForce(active).find((bound) => bound.action === action)?.keys;
  }
}
