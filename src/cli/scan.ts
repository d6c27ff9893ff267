import { nearestName } from "../platform/suggest.ts";
import { UsageFailure } from "../protocol/problem.ts";
import { dashed, type Flag, type Plan, synopsis } from "./flag.ts";

export interface Scanned {
  /** Each flag that was given, with its values in order. A switch has none. */
  given: Map<Flag, string[]>;
  positionals: string[];
  command?: Plan["command"];
}

/**
 * Decides which words belong to which flag, by Claude Code's rules. citty has no lists or optional values, lets
 * unknown flags through, and reads any value that starts with "--no-" as a flag.
 */
export async function scan(
  words: readonly string[],
  flags: readonly Flag[],
  subcommandNamed: (word: string) => Promise<{ converses?: boolean; despiteSettings?: boolean } | undefined>,
): Promise<Scanned> {
  const given = new Map<Flag, string[]>();
  const positionals: string[] = [];
  const rest = words.toReversed();
  const has = (name: string): boolean => [...given.keys()].some(({ names }) => names[0] === name);

  let command: Scanned["command"];

  for (let word = rest.pop(); word !== undefined; word = rest.pop()) {
    if (word === "--") {
      positionals.push(...rest.reverse());
      break;
    }
    if (!isFlag(word)) {
      const first = positionals.length === 0 && !command && !has("print") && !has("bg");
      const named: Awaited<ReturnType<typeof subcommandNamed>> =
        first && word !== "exec" ? await subcommandNamed(word) : undefined;
      if (first && word === "exec") rest.push("--print");
      else if (named?.converses) command = { name: word, words: positionals, converses: true };
      else if (named)
        return {
          given,
          positionals,
          command: { name: word, words: rest.reverse(), despiteSettings: named.despiteSettings },
        };
      else positionals.push(word);
      continue;
    }

    const short = !word.startsWith("--");
    const [name = "", attached] = short
      ? [word[1], word.slice(2).replace(/^=/, "") || undefined]
      : word.slice(2).split(/=(.*)/s);
    const flag = findFlag(flags, name, word);
    // "run" is an ordinary first word of a prompt, except in "run --bg".
    if (flag.names[0] === "bg" && !has("bg") && positionals[0] === "run" && positionals.length <= 2)
      positionals.shift();
    const values = given.get(flag) ?? [];
    given.set(flag, values);
    if (flag.value) values.push(...(attached === undefined ? takeValues(flag, rest) : [attached]));
    // "-pc" is "-p -c".
    else if (short && attached) rest.push(`-${attached}`);
    else if (attached !== undefined) throw new UsageFailure(`${dashed(name)} takes no value.`);
  }
  if (command && has("help")) positionals.unshift("--help");
  return { given, positionals: command ? [] : positionals, command };
}

/** A prompt such as "- fix this" is not one. */
function isFlag(word: string): boolean {
  return word === "--" || /^--?[a-z][^\s=]*(=|$)/i.test(word);
}

function findFlag(flags: readonly Flag[], name: string, word: string): Flag {
  const [typed = ""] = word.split("=");
  const longNames = flags.flatMap(({ names }) => names.filter((known) => known.length > 1));
  // "-model x" would otherwise quietly mean "-m odel".
  const oneDashShort = longNames.includes(typed.slice(1));
  const flag = oneDashShort ? undefined : flags.find(({ names }) => names.includes(name));
  if (flag) return flag;
  const bare = typed.replace(/^-+/, "");
  const near = bare.length > 2 && (longNames.find((known) => known.startsWith(bare)) ?? nearestName(bare, longNames));
  throw new UsageFailure(`There is no flag ${typed}.`, {
    fix: near ? `Did you mean --${near}?` : "chanto --help lists them.",
  });
}

/** `rest` holds the remaining words, the next one last. */
function takeValues(flag: Flag, rest: string[]): string[] {
  const nextIsValue = (): boolean => rest.length > 0 && !isFlag(rest.at(-1) ?? "");
  if (flag.takes === "optional")
    return nextIsValue() && (flag.looksLike?.test(rest.at(-1) ?? "") ?? true) ? rest.splice(-1) : [""];
  if (rest.length === 0)
    throw new UsageFailure(`${dashed(flag.names[0])} needs a value.`, { fix: `Usage: ${synopsis(flag)}` });
  const values = rest.splice(-1);
  while (flag.takes === "list" && nextIsValue()) values.push(...rest.splice(-1));
  return values;
}
