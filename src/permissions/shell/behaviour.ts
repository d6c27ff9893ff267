import { EVERYTHING } from "../situation.ts";
import { type Arg, type Behaviour, literal, type Use } from "./analysis.ts";
import { git } from "./git.ts";
import { isListed, Options } from "./options.ts";
import { INTERPRETERS, PROGRAMS, type Program, REPORTS, scriptsOf } from "./programs.ts";
import { awkOnlyPrints, sedOnlyPrints } from "./scripts.ts";
import { fd, find, grep, ripgrep } from "./search.ts";
import { fileOperands, mentions, readLine, tabled } from "./tabled.ts";

const MAX_MENTIONS = 500;

const SED: Program = {
  operands: "read",
  script: "-e --expression -f --file",
  reads: "-f --file",
  when: (line) =>
    line.hasOnly("-n -e -E -r -s -u -z --quiet --silent --expression --regexp-extended") &&
    scriptsOf(line, SED).every(({ value }) => sedOnlyPrints(value)),
};
const AWK: Program = {
  operands: "read",
  script: "-f --file",
  reads: "-f --file",
  values: "-F -v",
  when: (line) => line.hasOnly("-F -v") && scriptsOf(line, AWK).every(({ value }) => awkOnlyPrints(value)),
};

/** What running a program with these arguments amounts to. An unknown program may do anything. */
export function behaviourOf(name: string, args: Arg[], piped: boolean): Behaviour {
  const own = special(name, args, piped) ?? fromTable(name, args);
  if (own?.readOnly) return own;
  if (REPORTS.get(name)?.test(args.map(({ value }) => value).join(" "))) return { readOnly: true, uses: [] };
  const inline = INTERPRETERS.test(name) ? args.flatMap(namesInCode) : [];
  const mentioned = !own || name === "curl" || name === "wget" ? args.flatMap(mentions) : [];
  return { ...own, readOnly: false, uses: [...(own?.uses ?? []), ...mentioned, ...inline] };
}

/** Words in a piece of code that may be file names. */
export function namesInCode({ value, known }: Arg): Use[] {
  const words = known && /[\s('"]/.test(value) ? new Set(value.match(/[\w~./-]{2,200}/g)) : [];
  return [...words]
    .filter((word) => /[./]/.test(word))
    .slice(0, MAX_MENTIONS)
    .flatMap((word) => mentions(literal(word)));
}

function special(name: string, args: Arg[], piped: boolean): Behaviour | undefined {
  const harmless = { readOnly: true, uses: [] };
  switch (name) {
    case "echo":
    case "true":
    case "false":
    case ":":
    case "basename":
    case "dirname":
      return { ...harmless, inert: true };
    case "printf": {
      // -v and %n store into a variable, whose name can hold code.
      const readOnly = args[0]?.known === true && !/^-|%[^a-zA-Z%]*(?:[hjlLtz]+)?n/.test(args[0].value);
      // zsh evaluates what it prints as a number.
      const numeric = /%[^a-zA-Z%]*(?:\*|[^sbq%\d.+#\s-])/.test(args[0]?.value ?? "");
      const safe = readOnly && (!numeric || args.slice(1).every(({ value }) => /^[\d.-]*$/.test(value)));
      return { readOnly: safe, uses: [], inert: safe };
    }
    case "test":
    case "[":
      return { ...harmless, readOnly: !args.some(({ value }) => value === "-v" || value === "-R") };
    case "cd":
      return harmless;
    case "git":
      return git(args);
    case "grep":
    case "egrep":
    case "fgrep":
      return grep(args);
    case "rg":
      return ripgrep(args, piped);
    case "fd":
    case "fdfind":
      return fd(args);
    case "find":
      return find(args);
    case "sed":
      return editor(args, SED, "-i -I --in-place");
    case "awk":
    case "gawk":
    case "mawk":
      return editor(args, AWK, "-i --include");
    case "perl":
    case "ruby":
      return editor(args, { operands: "read", script: "-e -E", when: () => false }, "-i");
    case "dd":
      return { readOnly: false, uses: args.flatMap(ddOperand) };
    case "tar":
      return tar(args);
    case "zip": {
      const [archive, ...files] = new Options(args, () => false).operands;
      return { readOnly: false, uses: archive ? [{ kind: "write", arg: archive }, ...files.map(readAll)] : [] };
    }
    default:
      return undefined;
  }
}

function fromTable(name: string, args: Arg[]): Behaviour | undefined {
  const unpacks = isListed(name, "patch unzip 7z 7za unrar unar cpio bsdtar");
  const program = PROGRAMS.get(name);
  if (!program) return unpacks ? { readOnly: false, uses: args.flatMap(mentions), unpacks } : undefined;
  const line = readLine(args, program);
  const behaviour = tabled(line, program);
  const { uses, readOnly } = behaviour;
  // A moved file is changed too, and a linked one can be changed through the link.
  const sources = line.has(program.writes) || line.operands.length < 2 ? line.operands : line.operands.slice(0, -1);
  if (name === "mv") uses.push(...sources.map((arg): Use => ({ kind: "write", arg, reach: EVERYTHING })));
  if (name === "ln") uses.push(...sources.map((arg): Use => ({ kind: "write", arg })));
  if (name === "uniq" || name === "xxd")
    uses.push(...line.operands.slice(1).map((arg): Use => ({ kind: "write", arg })));
  if (name === "diff") uses.push(...line.values(program.reads).map(readAll));
  const filters =
    isListed(name, "sort uniq head tail") &&
    line.operands.length === 0 &&
    args.every(({ value }) => /^(?:-[nru\d]+|\d+)$/.test(value));
  return { ...behaviour, filters, unpacks: unpacks && !readOnly };
}

function readAll(arg: Arg): Use {
  return { kind: "read", arg, reach: EVERYTHING };
}

/** A program that reads its files, or with `inPlace` rewrites them. */
function editor(args: Arg[], program: Program, inPlace: string): Behaviour {
  const line = readLine(args, program);
  const behaviour = tabled(line, program);
  if (!line.has(inPlace)) return behaviour;
  // What follows -i may be a suffix rather than more options, so the script cannot be told from the files.
  const unclear = args.some(({ value }) => /^-[a-zA-Z]*i./.test(value));
  const files = unclear ? args.filter(({ value }) => /^[^-]/.test(value)) : fileOperands(line, program);
  const written = files.filter(({ value }) => value !== "" && !/^\/.*\/[a-z]$/.test(value));
  return { readOnly: false, uses: [...behaviour.uses, ...written.map((arg): Use => ({ kind: "write", arg }))] };
}

function ddOperand(arg: Arg): Use[] {
  const [, key, path] = /^(if|of)=(.*)$/s.exec(arg.value) ?? [];
  if (path === undefined) return [];
  return [
    { kind: key === "if" ? "read" : "write", arg: { value: path, known: arg.known && !path.startsWith("~") } },
    ...mentions(arg),
  ];
}

function tar([first, ...rest]: Arg[]): Behaviour {
  const args = first ? [first.value.startsWith("-") ? first : { ...first, value: `-${first.value}` }, ...rest] : [];
  const line = new Options(args, (name) => isListed(name, "-f -C -T -X --file --directory --exclude"));
  const archives = line.values("-f --file");
  const folders = line.values("-C --directory");
  if (line.has("-c -r -u --create --append --update")) {
    const sources = line.operands.flatMap((arg) => [
      arg,
      ...folders.map((folder) => ({ value: `${folder.value}/${arg.value}`, known: folder.known && arg.known })),
    ]);
    const written = archives.filter(({ value }) => value !== "-").map((arg): Use => ({ kind: "write", arg }));
    return { readOnly: false, uses: [...written, ...sources.map(readAll)] };
  }
  // An archive's name with a colon is on another machine.
  const readOnly =
    line.has("-t") && line.hasOnly("-t -f -v -z -j -J") && !args.some(({ value }) => value.includes(":"));
  const uses = [
    ...archives.map((arg): Use => ({ kind: "read", arg })),
    ...folders.map((arg): Use => ({ kind: "write", arg })),
  ];
  return { readOnly, uses, unpacks: !readOnly };
}
