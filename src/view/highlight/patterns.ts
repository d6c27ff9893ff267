import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { EmulatedRegExp } from "oniguruma-to-es";
import { defaultJavaScriptRegexConstructor } from "shiki/engine/javascript";

type Translation = [source: string, flags: string, options?: EmulatedRegExp["rawOptions"]];

const MOST_SAVED = 5000;
const BEYOND_ASCII = "\\x{a1}-\\x{ffff}";
/** Unicode's own letter classes take half of a grammar's compile time, and colouring needs no such precision. */
const CLASSES: Record<string, string> = {
  "[:alpha:]": `A-Za-z${BEYOND_ASCII}`,
  "[:alnum:]": `0-9A-Za-z${BEYOND_ASCII}`,
};

/** Turns grammars' Oniguruma patterns into JavaScript's. That is most of shiki's cost, so the results are kept on disk. */
export class Patterns {
  private readonly known: Map<string, Translation>;
  private saved: number;

  constructor(private readonly path: string) {
    try {
      this.known = new Map(JSON.parse(readFileSync(path, "utf8")));
    } catch {
      this.known = new Map();
    }
    this.saved = this.known.size;
  }

  compile(pattern: string): RegExp {
    const known = this.known.get(pattern);
    if (known) return known[2] ? new EmulatedRegExp(known[0], known[1], known[2]) : new RegExp(known[0], known[1]);
    const regex = defaultJavaScriptRegexConstructor(
      pattern.replace(/\[:al(pha|num):\]/g, (name) => CLASSES[name] ?? name),
    );
    const options = regex instanceof EmulatedRegExp ? regex.rawOptions : undefined;
    if (this.known.size < MOST_SAVED) this.known.set(pattern, [regex.source, regex.flags, options]);
    return regex;
  }

  save(): void {
    if (this.saved === this.known.size) return;
    this.saved = this.known.size;
    try {
      const temporary = `${this.path}.${process.pid}`;
      mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
      writeFileSync(temporary, JSON.stringify([...this.known]), { mode: 0o600 });
      renameSync(temporary, this.path);
    } catch {
      // The next start translates them again.
    }
  }
}
