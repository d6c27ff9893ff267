import { homedir } from "node:os";
import { basename } from "node:path";
import { EVERYTHING } from "../situation.ts";
import { type Arg, type Behaviour, literal, type Use } from "./analysis.ts";
import { isListed, mayBe, Options } from "./options.ts";
import type { Program } from "./programs.ts";

export function readLine(args: Arg[], { values, reads, writes, script }: Program): Options {
  return new Options(
    args,
    // To take a pattern for the value of a shortened option would shift the files by one.
    (name) =>
      isListed(name, values) ||
      (script ? isListed(name, `${reads} ${script}`) : mayBe(name, reads)) ||
      mayBe(name, writes),
  );
}

/** The files that a word may name: itself, and what follows a mark, as in `--file=x`, `@x` or `file:///x`. */
export function mentions(arg: Arg): Use[] {
  if (!arg.known) return arg.found ? [{ kind: "mention", arg }] : [];
  if (arg.value.length > 1000) return [];
  const tails = /\s/.test(arg.value) ? [] : arg.value.split(/^-\w(?=[./~])|file:\/\/|[=@<:,;]/);
  const names = new Set([arg.value, ...tails.map((tail) => tail.replace(/^~(?=\/)/, homedir()))]);
  return [...names].filter((name) => /^[^-]/.test(name)).map((value) => ({ kind: "mention", arg: { ...arg, value } }));
}

/** The operands that are files. */
export function fileOperands(line: Options, { script }: Program): Arg[] {
  const first = line.operands[0];
  // Which of a pattern's matches comes first depends on the locale.
  const skipped = script !== undefined && !line.has(script) && first && !first.matched && !first.found;
  return line.operands.slice(skipped ? 1 : 0).filter(({ value }) => value !== "-");
}

/** What a program does, by its row in the table. */
export function tabled(line: Options, program: Program): Behaviour {
  const { operands: kind, voids, writes, reads, recursive, when } = program;
  const files = fileOperands(line, program);
  const deep = recursive === "" || line.has(recursive);
  // --exclude is an option of its own, not the start of --exclude-from.
  const others = new Set(line.options.flatMap(({ name, value }) => (isListed(name, program.values) ? [value] : [])));
  const uses: Use[] = [
    ...line.values(reads).flatMap((arg): Use[] => (others.has(arg) ? [] : [{ kind: "read", arg }])),
    ...line.values(writes).flatMap((arg): Use[] => (arg.value === "-" ? [] : [{ kind: "write", arg }])),
  ];
  for (const { name, value } of line.options)
    if (value && !isListed(name, program.script) && !/^--(?:i?glob|in|ex)|^-[gE]$/.test(name))
      uses.push(...mentions(value));

  if (kind === "copy") uses.push(...copies(files, line.values(writes)[0]));
  else if (kind !== "text")
    uses.push(
      ...files.map((arg) => ({ kind, arg, reach: deep ? { ...EVERYTHING, links: kind === "read" } : undefined })),
    );
  // A value that looks like an option may be one, if the table is wrong about what came before it.
  const swallowed = line.options.some(({ value }) => value && /^--?[a-z]/i.test(value.value) && (voids || writes));
  const readOnly = !line.has(voids) && !line.has(writes) && !swallowed && (when?.(line) ?? true);
  return { readOnly, uses, plain: !voids && !writes && !when };
}

function copies(files: Arg[], folder: Arg | undefined): Use[] {
  const target = folder ?? (files.length > 1 ? files.at(-1) : literal(".")) ?? literal(".");
  const sources = files.filter((file) => file !== target);
  return [
    { kind: "write", arg: target },
    ...sources.flatMap((arg): Use[] => [
      { kind: "read", arg, reach: EVERYTHING },
      { kind: "write", arg: { ...target, value: `${target.value}/${basename(arg.value)}` }, into: true },
    ]),
  ];
}
