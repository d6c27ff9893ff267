import { basename, resolve } from "node:path";
import { programName } from "../../platform/programs.ts";
import { WINDOWS } from "../../platform/system.ts";
import { isFolder, realPath } from "../paths.ts";
import { EVERYTHING } from "../situation.ts";
import { type Arg, computed, type Found, literal, type SimpleCommand } from "./analysis.ts";
import { behaviourOf, namesInCode } from "./behaviour.ts";
import type { Host } from "./host.ts";
import { INTERPRETERS } from "./programs.ts";
import { Scope } from "./scope.ts";
import { launchedBy, unwrap } from "./wrappers.ts";

/** A word as written, and the arguments that it expands to. */
export interface Word {
  text: string;
  args: Arg[];
}

export interface Invocation {
  words: Word[];
  /** The variables set for this command alone. */
  settings: Word[];
  /** A here-document or here-string. */
  input?: Arg;
  piped?: boolean;
  /** The file names that a pipe feeds it. */
  names?: Found;
  fullText?: string;
  shadow?: boolean;
}

const SYSTEM_PROGRAM = /^(?:(?:\/usr(?:\/local)?|\/opt\/homebrew)?\/bin\/)?[^/]+$/;
/** Variables that a command may be given without changing what it is. */
const HARMLESS_SETTING =
  /^(?:(?:NODE_ENV|CI|LANG|LC_[A-Z]+|TZ|NO_COLOR|FORCE_COLOR|TERM|COLUMNS|RUST_LOG|RUST_BACKTRACE|GOOS|GOARCH|CGO_ENABLED|PYTHONUNBUFFERED|PYTHONDONTWRITEBYTECODE)=[\w.,=-]*|(?:GIT_)?PAGER=(?:cat)?)$/;
const SETS_VARIABLES = /^(?:read|readarray|mapfile|declare|typeset|local|export|readonly|unset|let|getopts|wait)$/;

function isSystemProgram(path: string): boolean {
  // On Windows, `.\cat` and `C:cat` are files in the current folder.
  return SYSTEM_PROGRAM.test(path) && !(WINDOWS && /\\|^[a-z]:/i.test(path));
}

function textOf(words: Word[]): string {
  return words.map(({ text }) => text).join(" ");
}

/** Records a simple command, and what it runs in turn. Returns the files whose names it prints. */
export function runProgram(invocation: Invocation, scope: Scope, host: Host): Found | undefined {
  const { words, settings, names, shadow = false } = invocation;
  const [program, ...args] = words.flatMap((word) => word.args);
  if (!program) return undefined;
  host.spend(1 + args.length);
  const unusual = settings.filter(
    (setting) => !setting.args.every(({ value, known }) => known && HARMLESS_SETTING.test(value)),
  );
  const command: SimpleCommand = {
    name: basename(program.value),
    args,
    text: textOf([...unusual, ...words]),
    fullText: invocation.fullText ?? textOf([...settings, ...words]),
    readOnly: false,
    computed: args.some(({ known }) => !known),
    altered: unusual.length > 0 || !isSystemProgram(program.value),
    shadow,
    unpacks: false,
    folders: scope.folders,
  };
  host.analysis.commands.push(command);
  if (!program.known || program.matched || (!shadow && /[*?]|\[./.test(program.value)))
    host.doubt("the program's name is computed", true);
  if (program.value.startsWith("{") && program.value !== "{}") host.doubt("zsh would read its braces as a group", true);
  if (unusual.some((setting) => setting.args.some(({ known }) => !known))) command.computed = true;

  const runInner = (inner: Arg[], more: Partial<Invocation>, within = scope): Found | undefined =>
    runProgram({ ...invocation, fullText: command.fullText, words: regroup(inner, words), ...more }, within, host);

  const wrapped = unwrap(command.name, args, names);
  if (wrapped) {
    command.shadow ||= isSystemProgram(program.value);
    if (wrapped.script === undefined) {
      const added = regroup(wrapped.settings, words);
      const inner = scope.copy();
      runInner(
        wrapped.command,
        { settings: [...settings, ...added], ...(wrapped.fed && { names: undefined, piped: false }) },
        inner,
      );
      scope.merge(inner);
    } else {
      command.shadow &&= unusual.length === 0 || shadow;
      host.script(wrapped.script, new Scope(scope.folders));
    }
    return undefined;
  }

  const launched = launchedBy(WINDOWS ? programName(command.name) : command.name, args, invocation.input);
  for (const inner of launched.commands) runInner(inner, { shadow: true }, scope.copy());
  for (const script of launched.scripts) {
    const first = host.analysis.commands.length;
    const inner = scope.copy();
    // It may be given other variables, or run on another machine.
    inner.temp = undefined;
    if (script.known) host.script(script.value, inner);
    else host.doubt(`${command.name} would run code that is not shown`, true);
    if (command.name === "eval") scope.merge(inner);
    for (const one of host.analysis.commands.slice(first)) one.shadow ||= shadow;
  }

  const behaviour = behaviourOf(command.name, args, invocation.piped ?? false);
  if (invocation.input && INTERPRETERS.test(command.name) && !behaviour.readOnly)
    behaviour.uses.push(...namesInCode(invocation.input));
  const harmless = (arg: Arg): boolean => arg.known || !!behaviour.inert || (!!arg.found && !!behaviour.plain);
  command.computed &&= command.altered || !args.every(harmless);
  command.readOnly = behaviour.readOnly && !command.computed && !command.altered;
  command.unpacks = behaviour.unpacks ?? false;
  if (behaviour.opaque) host.doubt(`${command.name} would run code that is not shown`, true);

  const place = behaviour.folder ? new Scope(scope.paths(behaviour.folder)) : scope;
  command.folders = place.folders;
  for (const use of behaviour.uses) {
    const { found } = use.arg;
    if (!found || use.kind === "write") host.use(use, place, command);
    else if (use.kind !== "list")
      for (const arg of found.folders) {
        // A name that was found may be a folder's, and a program that goes into it meets every file there.
        const reach = use.reach ? { ...EVERYTHING, links: true } : found.reach;
        host.use({ kind: "read", arg, reach }, place, command);
      }
  }
  for (const inner of behaviour.runs ?? []) runInner(inner, { names: undefined }, place.copy());
  followBuiltin(command, scope, host);

  if (!command.readOnly) return undefined;
  return behaviour.filters ? names : behaviour.folder ? undefined : behaviour.prints;
}

/** Pairs some of a command's arguments with the words that they were written as. */
function regroup(args: Arg[], words: Word[]): Word[] {
  const wordOf = new Map(words.flatMap((word) => (word.args[0] ? [[word.args[0], word] as const] : [])));
  const grouped: Word[] = [];
  for (let index = 0; index < args.length; ) {
    const arg = args[index] as Arg;
    const word = wordOf.get(arg);
    const whole = word?.args.every((one, offset) => one === args[index + offset]) ? word : undefined;
    grouped.push(whole ?? { text: arg.value, args: [arg] });
    index += whole?.args.length ?? 1;
  }
  return grouped;
}

/** Follows the builtins that change the shell's own state. */
function followBuiltin(command: SimpleCommand, scope: Scope, host: Host): void {
  const { name, args } = command;
  if (
    SETS_VARIABLES.test(name) ||
    (/^(?:printf|test|\[)$/.test(name) && !command.readOnly && args.some(namesVariable))
  ) {
    if (args.some(({ value, known }) => !known || value.includes("[")) || name === "let") host.evaluates(name);
    if (args.some(maySetPlace) || scope.variables.size > 0) scope.forgetVariables();
  }
  if (name === "popd") scope.folders = undefined;
  if (name !== "cd" && name !== "pushd") return;

  const [target = scope.lookUp("HOME") ?? computed("~"), ...more] = args;
  const plain = more.length === 0 && !/^[-+]/.test(target.value) && !command.altered;
  const folders = plain ? scope.paths(target)?.flatMap((path) => destinations(path, host)) : undefined;
  for (const folder of folders ?? [undefined])
    host.use({ kind: "list", arg: folder === undefined ? computed(target.value) : literal(folder) }, scope, command);
  if (!host.onDisk || scope.paths(target)?.every(isFolder)) scope.folders = folders;
  else scope.mayBeIn(folders);
}

/** A shell takes `link/..` as written, but follows the link if no such folder exists. */
function destinations(path: string, { onDisk }: Host): string[] {
  const written = resolve(path);
  const followed = onDisk && path.includes("/..") ? realPath(path) : undefined;
  return followed && followed !== realPath(written) ? [written, followed] : [written];
}

/** Whether a builtin's argument could be, or refer to, a variable whose folder is otherwise known. */
function maySetPlace({ value, known }: Arg): boolean {
  return /(?:^|^-v|^\w+=)(?:HOME|PWD|TMPDIR)\b/.test(value) || (!known && !/^\w+=/.test(value));
}

function namesVariable({ value }: Arg): boolean {
  return /^-[vR]|%.{0,9}n/.test(value);
}
