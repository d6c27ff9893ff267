import { splitWords } from "../../platform/text.ts";
import { quote } from "../../workspace/shell/quote.ts";

export type Segment = { kind: "text" | "command"; text: string };

export interface Placeholders {
  /** What followed the skill's name, as typed. */
  args: string;
  /** Names for the first arguments. */
  names: readonly string[];
  /** Codex's prompts count from `$1`, and take `NAME=value`. */
  codex?: boolean;
  /** Written as `${NAME}`. */
  variables: Record<string, string>;
}

const SHELL_BLOCK = /(?<!\S)!`([^`\n]+)`|^[ \t]*```![ \t]*\n([\s\S]*?)\n[ \t]*```/gm;
const PLACEHOLDER = String.raw`\$(?:ARGUMENTS\[\d+\]|\{\w+\}|\d+(?!\w)|[A-Za-z_]\w*)`;
const IN_TEXT = new RegExp(PLACEHOLDER, "g");
const IN_COMMAND = new RegExp(String.raw`\\.|['"]|${PLACEHOLDER}`, "gs");
/** Means the same to a shell wherever it stands. */
const INERT = /^[\w@%+:,./-]+$/;

/** Cut before anything is filled in, so that no argument can become a command. */
export function segmentsOf(body: string): Segment[] {
  return body.split(SHELL_BLOCK).flatMap((text: string | undefined, index): Segment[] => {
    return text ? [{ kind: index % 3 === 0 ? "text" : "command", text }] : [];
  });
}

/** Fills in one use of a skill. A value is never searched for placeholders of its own. */
export class Filler {
  /** Whether some placeholder has taken an argument. */
  used = false;
  private readonly words: string[];

  constructor(private readonly given: Placeholders) {
    this.words = splitWords(given.args);
  }

  text(text: string): string {
    return text.replace(IN_TEXT, (placeholder) => this.valueOf(placeholder) ?? placeholder);
  }

  /** `setup` must run first. It puts in variables whatever a shell could take for code. */
  command(text: string): { command: string; setup: string } {
    const exported = Object.entries({ ...this.given.variables, ARGUMENTS: this.given.args });
    let open: string | undefined;
    const asData = (value: string): string => {
      if (INERT.test(value)) return value;
      const name = `CHANTO_ARG_${exported.length}`;
      exported.push([name, value]);
      return open ? `\${${name}}` : `"\${${name}}"`;
    };
    const command = text.replace(IN_COMMAND, (token) => {
      if (token === "'" || token === '"') open = open === token ? undefined : (open ?? token);
      // In single quotes, `$1` belongs to a program such as awk.
      const value = token.startsWith("$") && open !== "'" ? this.valueOf(token) : undefined;
      if (value === undefined) return token;
      return !open && /^\$\{?ARGUMENTS\}?$/.test(token) ? this.words.map(asData).join(" ") : asData(value);
    });
    return { command, setup: `export ${exported.map(([name, value]) => `${name}=${quote(value)}`).join(" ")}` };
  }

  private valueOf(placeholder: string): string | undefined {
    const name = placeholder.replace(/[${}]/g, "");
    if (Object.hasOwn(this.given.variables, name)) return this.given.variables[name];
    const value = this.argument(name);
    this.used ||= value !== undefined;
    return value;
  }

  private argument(name: string): string | undefined {
    const { args, names, codex } = this.given;
    if (name === "ARGUMENTS") return args;
    const index = /^(?:ARGUMENTS\[)?(\d+)\]?$/.exec(name)?.[1];
    if (index) return this.words[Number(index) - (codex ? 1 : 0)];
    if (names.includes(name)) return this.words[names.indexOf(name)] ?? "";
    const assigned = codex ? new RegExp(`(?<!\\S)${name}=("[^"]*"|'[^']*'|\\S*)`).exec(args)?.[1] : undefined;
    return assigned && splitWords(assigned)[0];
  }
}
