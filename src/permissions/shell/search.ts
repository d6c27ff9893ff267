import { EVERYTHING, type Reach } from "../situation.ts";
import { type Arg, type Behaviour, computed, literal, type Use } from "./analysis.ts";
import type { Options } from "./options.ts";
import type { Program } from "./programs.ts";
import { fileOperands, readLine, tabled } from "./tabled.ts";
import { filledIn } from "./wrappers.ts";

const HERE = literal(".");
const SIMPLE_NAME = /^[\w.*-]+$/;

const GREP: Program = {
  operands: "read",
  script: "-e --regexp -f --file",
  reads: "-f --file --exclude-from",
  values: "-A -B -C -m -d -D --include --exclude --exclude-dir --context --max-count --directories",
};
const RIPGREP: Program = {
  operands: "read",
  script: "-e --regexp -f --file",
  reads: "-f --file --ignore-file",
  values: `-A -B -C -m -M -g -t -T -r -j -d -E --glob --iglob --type --type-not --type-add --context --max-count --max-depth --max-columns --replace --sort --sortr --color --before-context --after-context --max-filesize`,
  voids: "--pre --hostname-bin -z --search-zip",
};
const FD: Program = {
  operands: "list",
  script: "--no-such-option",
  values: "-e -t -E -d --extension --type --exclude --max-depth",
  voids: "-x -X -l --exec --exec-batch --list-details --base-directory -C --search-path",
};

/** `behaviour`, for a search through folders. It starts here when no operand turns out to be a file. */
function searching(behaviour: Behaviour, files: Arg[], reach: Reach): Behaviour {
  const operands = new Set(files);
  const others = behaviour.uses.filter(({ arg }) => !operands.has(arg));
  const uses: Use[] = files.map((arg) => ({ kind: "read", arg, reach }));
  return { ...behaviour, uses: [...others, ...uses, { kind: "read", arg: HERE, reach, unless: files }] };
}

function simpleNames(patterns: Arg[]): string[] | undefined {
  const simple = patterns.length > 0 && patterns.every(({ value, known }) => known && SIMPLE_NAME.test(value));
  return simple ? patterns.map(({ value }) => value) : undefined;
}

function exactly(line: Options, name: string): Arg[] {
  return line.options.flatMap((option) => (option.name === name && option.value ? [option.value] : []));
}

export function grep(args: Arg[]): Behaviour {
  const line = readLine(args, GREP);
  const behaviour = tabled(line, GREP);
  const files = fileOperands(line, GREP);
  if (!line.has("-r -R -d --recursive --dereference-recursive --directories")) {
    const filters = files.length === 0 && line.hasOnly("-v -i -E -F -e -w");
    return { ...behaviour, filters };
  }
  // Where both are given, the first decides what happens to the files that match neither.
  const first = line.options.find(({ name }) => /^--(?:in|ex)/.test(name) && name !== "--exclude-dir");
  const included = line.values("--include");
  const reach: Reach = {
    ...EVERYTHING,
    links: line.has("-R -S --dereference-recursive"),
    only: first?.name === "--include" ? simpleNames(included) : undefined,
    except: included.length === 0 ? simpleNames(exactly(line, "--exclude")) : undefined,
    narrowing: simpleNames(exactly(line, "--exclude-dir"))?.map((name) => `--glob=!${name}/`),
  };
  const lists = line.has("-l") && line.hasOnly("-r -R -l -i -E -F -w -e -Z --include --exclude --exclude-dir");
  const prints = lists ? { folders: files.length > 0 ? files : [HERE], reach: { ...reach, links: true } } : undefined;
  return { ...searching(behaviour, files, reach), prints };
}

export function ripgrep(args: Arg[], piped: boolean): Behaviour {
  const line = readLine(args, RIPGREP);
  const named = line.options.some(({ name }) => name === "--files");
  const program: Program = named ? { ...RIPGREP, operands: "list", script: undefined } : RIPGREP;
  const behaviour = tabled(line, program);
  const files = fileOperands(line, program);
  const chooses =
    /^(?:-[gtTudL.]|--(?:i?glob.*|type(?:-not|-add|-clear)?|unrestricted|(?:no-)?(?:ignore(?!-case).*|hidden|follow|require-git)|max-depth))$/;
  const narrowing = line.options
    .filter(({ name }) => chooses.test(name))
    .flatMap(({ name, value }) => (value ? [name, value.value] : [name]));
  const links = line.has("-L --follow");
  // Each folder is listed from inside, where a glob that holds a path would mean something else.
  const anchored =
    files.some(({ value }) => value !== ".") && narrowing.some((word) => /^(?!!?\*\*\/).*\/./.test(word));
  const reach: Reach = anchored ? { ...EVERYTHING, links } : { narrowing, links };
  const lists = (named || line.has("-l")) && line.hasOnly("--files -l -i -F -w -e -g -t -0 --glob --type --hidden");
  const prints = lists ? { folders: files.length > 0 ? files : [HERE], reach } : undefined;
  if (named || (piped && files.length === 0)) return { ...behaviour, prints };
  return { ...searching(behaviour, files, reach), prints };
}

export function fd(args: Arg[]): Behaviour {
  const behaviour = tabled(readLine(args, FD), FD);
  const start = args.findIndex(({ value }) => /^(?:-[a-zA-Z]*[xX]|--exec|--exec-batch)$/.test(value));
  const name = computed("…");
  return start < 0 ? behaviour : { ...behaviour, runs: [[...filledIn(args.slice(start + 1), "{}", name), name]] };
}

const FIND_RUNS = /^-(?:exec|ok)(?:dir)?$/;
const FIND_WRITES = /^-(?:fprint[0f]?|fls)$/;
const FIND_TAKES_VALUE =
  /^-(?:i?(?:l?name|path|wholename|regex)|x?type|size|perm|user|group|printf|m..depth|[acm](?:time|min))$/;

export function find(args: Arg[]): Behaviour {
  const start = args.findIndex(({ value }) => !/^-[HLPEXdsx]$/.test(value));
  const rest = start < 0 ? [] : args.slice(start);
  const end = rest.findIndex(({ value }) => /^(?:-|[(!]$)/.test(value));
  const given = end < 0 ? rest : rest.slice(0, end);
  const folders = given.length > 0 ? given : [HERE];
  const uses = folders.map((arg): Use => ({ kind: "list", arg }));
  const tests = new Map<string, Arg[]>();
  const commands: [string, Arg[]][] = [];

  for (let index = given.length; index < rest.length; index++) {
    const { value: name } = rest[index] as Arg;
    const next = rest[index + 1];
    if (FIND_RUNS.test(name)) {
      const from = index + 1;
      const ends = (at: number): boolean =>
        rest[at]?.value === ";" || (rest[at]?.value === "+" && rest[at - 1]?.value === "{}");
      while (index < rest.length && !ends(index)) index++;
      commands.push([name, rest.slice(from, index)]);
    } else if (FIND_WRITES.test(name) && next) uses.push({ kind: "write", arg: next });
    // An action is never taken for a value, in case the option before it has none.
    const takes = FIND_TAKES_VALUE.test(name) && next && !/^-(?:exec|ok|f|delete)/.test(next.value);
    const values = tests.getOrInsert(name, []);
    if (takes) values.push(next);
    if (takes) index++;
    // A test after an action does not narrow what the action gets.
    if (name === "-name" && (commands.length > 0 || tests.has("-print") || tests.has("-print0"))) tests.set("-o", []);
  }
  const has = (pattern: RegExp): boolean => [...tests.keys()].some((name) => pattern.test(name));
  if (tests.has("-delete")) uses.push(...folders.map((arg): Use => ({ kind: "write", arg })));

  const simple =
    !has(/^(?:-o|-or|,)$/) &&
    !rest.some(({ value }, at) => /^(?:!|-not)$/.test(value) && !/^-i?path$/.test(rest[at + 1]?.value ?? ""));
  const only = simple ? simpleNames(tests.get("-name") ?? []) : undefined;
  const found = { folders, reach: { ...EVERYTHING, links: true, only } };
  const runs = commands.map(([, command]) => filledIn(command, "{}", { ...computed("{}"), found }));
  const readOnly = !has(/^-(?:delete|fprint|fls|files0-from|execdir|ok|f$)/);
  return { readOnly, uses, runs, prints: has(/^-(?:printf|ls|exec|ok)/) ? undefined : found };
}
