import type { Arg } from "./analysis.ts";

export interface Option {
  /** With its dashes. Each letter of a cluster is an option of its own. */
  name: string;
  value?: Arg;
}

/** Option names, separated by spaces. */
export type Names = string;

export function isListed(name: string, names: Names | undefined): boolean {
  return names !== undefined && ` ${names} `.includes(` ${name} `);
}

/** Many programs take any start of a long option's name for the whole. */
export function mayBe(name: string, names: Names | undefined): boolean {
  if (names === undefined) return false;
  return name.length > 2 && name.startsWith("--") ? ` ${names}`.includes(` ${name}`) : isListed(name, names);
}

/** A command line, split as getopt would. */
export class Options {
  readonly options: Option[] = [];
  readonly operands: Arg[] = [];

  /** With `leading`, options end at the first operand. */
  constructor(args: readonly Arg[], takesValue: (name: string) => boolean, leading = false) {
    let ended = false;
    for (let index = 0; index < args.length; index++) {
      const arg = args[index] as Arg;
      const { value } = arg;
      if (ended || value === "-" || !value.startsWith("-")) {
        this.operands.push(arg);
        ended ||= leading;
      } else if (value === "--") ended = true;
      else if (value.startsWith("--")) {
        const equals = value.indexOf("=");
        if (equals > 0)
          this.options.push({ name: value.slice(0, equals), value: { ...arg, value: value.slice(equals + 1) } });
        else this.options.push({ name: value, value: takesValue(value) ? args[++index] : undefined });
      } else {
        for (let at = 1; at < value.length; at++) {
          const option: Option = { name: `-${value[at]}` };
          this.options.push(option);
          if (!takesValue(option.name)) continue;
          option.value = at + 1 < value.length ? { ...arg, value: value.slice(at + 1) } : args[++index];
          break;
        }
      }
    }
  }

  has(names: Names | undefined): boolean {
    return this.options.some(({ name }) => mayBe(name, names));
  }

  hasOnly(names: Names): boolean {
    return this.options.every(({ name }) => isListed(name, names));
  }

  values(names: Names | undefined): Arg[] {
    return this.options.flatMap(({ name, value }) => (value && mayBe(name, names) ? [value] : []));
  }
}
