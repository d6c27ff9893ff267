import { EVERYTHING } from "../situation.ts";
import { type Arg, type Behaviour, literal, type Use } from "./analysis.ts";
import { isListed, type Names, Options } from "./options.ts";
import { mentions } from "./tabled.ts";

const GLOBAL_VALUES = "-C -c --git-dir --work-tree --namespace --config-env --attr-source";
const HARMLESS_GLOBALS = "-C -c -P --no-pager --no-optional-locks --literal-pathspecs --version";
const HARMLESS_CONFIG = /^(?:color\.\w+|core\.quotepath)=\w+$|^core\.pager=(?:cat)?$/i;
/** Options of the reading subcommands that write a file or start a program. */
const VOIDS = "--output --ext-diff --textconv --filters --open-files-in-pager --show-signature --help --no-index";

const SHOWS_CONTENT =
  "diff show log blame annotate grep cat-file diff-tree diff-index diff-files whatchanged range-diff";
const SHOWS_NAMES = `status ls-files ls-tree rev-parse rev-list describe shortlog merge-base name-rev show-ref show-branch for-each-ref count-objects check-ignore check-attr cherry version`;
const LISTING_VALUES = "--contains --no-contains --merged --no-merged --points-at --sort --format";
const SUMMARY = /^(?:--(?:(?:short|num)?stat|name-only|name-status|quiet)|-s)$/;
/** `revision:path`, which is one file's content. */
const OBJECT = /^(?:[^:]+:|:(?:\d:)?(?![!^(/]))(.+)$/s;
/** Options that change how a diff looks, and add no file to it. */
const LOOKS =
  /^(?:-[bpuwMW]|-U\d+|--(?:patch|stat|oneline|no-color|no-ext-diff|(?:color|word-diff|unified|format|pretty|diff-filter)(?:=.*)?))$/;
const COUNT = /^(?:-n\d*|-\d+|--max-count=\d+)$/;
const QUIET_SHOW = ["--format=", "--no-show-signature"];
const WRITES_OPERANDS = "rm mv restore checkout clean init";

/** Subcommands that read or change, by their arguments. */
const SOMETIMES_READ: Record<string, (line: Options, first: string | undefined) => boolean> = {
  branch: (line) => lists(line, "-a -r -v --all --remotes --verbose --show-current --no-color --color"),
  tag: (line) => lists(line, "-n -1 -2 -3 -5 -9"),
  remote: (line, first) => line.hasOnly("-v --verbose") && (first === undefined || first === "get-url"),
  stash: (line, first) => first === "list" || (first === "show" && !line.has("-u --include-untracked")),
  worktree: (_, first) => first === "list",
  submodule: (_, first) => first === "status",
  reflog: (_, first) => first === undefined || first === "show" || first === "HEAD",
  "symbolic-ref": (line) => line.hasOnly("--short -q --quiet") && line.operands.length === 1,
  config: (line, first) =>
    line.hasOnly("--get --get-all --get-regexp --list -l --local --global --show-origin") &&
    (line.options.some(({ name }) => /^--get|^--list$|^-l$/.test(name)) ||
      (line.operands.length === 1 && /\.|^list$/.test(first ?? ""))),
};

function lists(line: Options, flags: Names): boolean {
  const listing = line.options.some(({ name }) => name === "-l" || name === "--list");
  return line.hasOnly(`${flags} ${LISTING_VALUES} -l --list`) && (listing || line.operands.length === 0);
}

function globalOptions(args: Arg[]): Options {
  return new Options(args, (name) => isListed(name, GLOBAL_VALUES), true);
}

/** The subcommand and its arguments, without the options that come before it. */
export function gitSubcommand(args: Arg[]): Arg[] {
  return globalOptions(args).operands;
}

export function git(args: Arg[]): Behaviour {
  const globals = globalOptions(args);
  const [subcommand, ...rest] = globals.operands;
  const name = subcommand?.value ?? "";
  const line = new Options(
    rest,
    (option) => isListed(option, "-m --message --output") || takesListingValue(name, option),
  );
  const first = line.operands[0]?.value;
  const settings = globals.values("-c --config-env");
  const harmless = globals.hasOnly(HARMLESS_GLOBALS) && settings.every(({ value }) => HARMLESS_CONFIG.test(value));
  const showsContent = isListed(name, SHOWS_CONTENT) || (name === "stash" && first === "show");
  const reads =
    isListed(name, `${SHOWS_CONTENT} ${SHOWS_NAMES}`) ||
    (subcommand === undefined && globals.has("--version")) ||
    (Object.hasOwn(SOMETIMES_READ, name) && SOMETIMES_READ[name]?.(line, first) === true);
  // Each word is looked at alone as well, since -m takes a value for some subcommands only.
  const alone = new Options(
    // The letters of a search, as in `log -Sparse`, are not options.
    rest.filter(({ value }) => value !== "--" && !(name === "log" && /^-[SG]./.test(value))),
    () => false,
  );
  const voided = alone.has(VOIDS) || (name === "grep" && alone.has("-O --untracked --no-exclude-standard"));

  const uses: Use[] = line.values("--output").map((arg) => ({ kind: "write", arg }));
  if (showsContent) uses.push(...contentUses(name, alone, rest));
  else if (!reads) uses.push(...changeUses(name, line));
  else uses.push(...line.values("--exclude-from --pathspec-from-file").flatMap(mentions));
  const folders = globals.values("-C");
  const folder = folders.reduce<Arg | undefined>(
    (base, next) =>
      !base || next.value.startsWith("/")
        ? next
        : { value: `${base.value}/${next.value}`, known: base.known && next.known },
    undefined,
  );
  if (folder) uses.push({ kind: "list", arg: literal(".") });
  const listsTracked = name === "ls-files" && line.hasOnly("-z");
  const only = line.operands.map(({ value }) => value);
  const reach = {
    tracked: true,
    links: true,
    only: only.length > 0 && only.every((one) => /^\*\.\w+$/.test(one)) ? only : undefined,
  };
  return {
    readOnly: reads && harmless && !voided,
    uses,
    folder,
    prints:
      listsTracked && only.every((one) => !/^[:/]|\.\./.test(one)) ? { folders: [literal(".")], reach } : undefined,
    unpacks: name === "apply" || name === "am",
    opaque: settings.some(({ value }) => /^alias\./i.test(value)),
    runs: name === "bisect" && first === "run" ? [rest.slice(1)] : undefined,
  };
}

function takesListingValue(subcommand: string, option: string): boolean {
  return (subcommand === "branch" || subcommand === "tag") && isListed(option, LISTING_VALUES);
}

function contentUses(name: string, line: Options, args: Arg[]): Use[] {
  const summary = line.options.some((option) => SUMMARY.test(option.name));
  const patches = name === "grep" || line.has("-p -u -U -c -L --patch --unified --cc --word-diff --patch-with-stat");
  const whole = patches || (/^(?:diff|show|stash|range-diff)$/.test(name) && !summary);
  const operands = line.operands.slice(name === "grep" && !line.has("-f") ? 1 : 0);
  const kind = whole || name !== "log" ? "read" : "list";
  const uses = operands.map((arg): Use => ({ kind, arg: { ...arg, value: OBJECT.exec(arg.value)?.[1] ?? arg.value } }));
  uses.push(...args.filter(({ value }) => value.startsWith("-")).flatMap(mentions));
  // With two folders, git diff compares all their files, tracked or not.
  if (name === "diff" && operands.length === 2)
    uses.push(...operands.map((arg): Use => ({ kind: "read", arg, reach: EVERYTHING, provided: operands })));
  if (!whole || (operands.length > 0 && operands.every(({ value }) => OBJECT.test(value)))) return uses;

  const changes = changesListing(name, args);
  if (changes) return [...uses, { kind: "read", arg: literal("."), reach: { tracked: true, changes } }];
  return [
    ...uses,
    ...operands.map((arg): Use => ({ kind: "read", arg, reach: { tracked: true } })),
    { kind: "read", arg: literal("."), reach: { tracked: true, above: name !== "grep" }, unless: operands },
  ];
}

/** How to ask git which files a command would show, deleted ones too. Undefined if that is unsafe or unbounded. */
function changesListing(name: string, args: Arg[]): string[] | undefined {
  if (!isListed(name, "diff show log") || !args.every(({ known }) => known)) return undefined;
  const words = args.map(({ value }) => value);
  const end = words.includes("--") ? words.indexOf("--") : words.length;
  const selection = words.slice(0, end).filter((word) => !LOOKS.test(word));
  if (selection.some((word) => word.startsWith("-") && !COUNT.test(word) && !isListed(word, "--cached --staged")))
    return undefined;
  if (name === "log" && !selection.some((word) => COUNT.test(word))) return undefined;
  const quiet = name === "diff" ? [] : QUIET_SHOW;
  return [name, "--name-only", "--no-renames", "--no-relative", "-z", ...quiet, ...selection, ...words.slice(end)];
}

function changeUses(name: string, line: Options): Use[] {
  const { operands } = line;
  const write = (arg: Arg | undefined): Use[] => (arg ? [{ kind: "write", arg }] : []);
  if (name === "config") return write(line.values("--file")[0] ?? literal(".git/config"));
  if (name === "clone") return write(operands.length > 1 ? operands.at(-1) : undefined);
  if (name === "worktree") return operands.slice(1).flatMap(write);
  if (isListed(name, WRITES_OPERANDS) && !line.has("--cached --staged")) return operands.flatMap(write);
  return name === "rm" || name === "restore" || name === "reset" ? [] : operands.flatMap(mentions);
}
