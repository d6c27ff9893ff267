import { WINDOWS } from "../../platform/system.ts";
import { type Arg, computed, type Found, literal } from "./analysis.ts";
import { isListed, type Names, Options } from "./options.ts";

/** A program that runs another and adds nothing of its own, as long as it has only these options. */
interface Wrapper {
  flags?: Names;
  values?: Names;
  /** How many operands come before the command. */
  skips?: number;
}

const WRAPPERS = new Map<string, Wrapper>([
  ["timeout", { flags: "--foreground --preserve-status -v", values: "-s -k --signal --kill-after", skips: 1 }],
  ["nohup", {}],
  ["nice", { values: "-n" }],
  ["time", { flags: "-p -v -l" }],
  ["stdbuf", { values: "-i -o -e" }],
  ["command", {}],
  ["builtin", {}],
  ["exec", {}],
  ["env", {}],
  ["xargs", { flags: "-0 -r -t --null --no-run-if-empty", values: "-n -P -L -I" }],
]);

/** Programs that run another in a way that needs approval of its own, and how many operands come before it. */
const LAUNCHERS = new Map<string, number>([
  ...[...WRAPPERS].map(([name, { skips = 0 }]) => [name, skips] as const),
  ...`sudo doas pkexec setsid ionice strace ltrace valgrind unshare nsenter busybox caffeinate xvfb-run unbuffer
    npx bunx pnpx uvx cross-env dotenv watch parallel fakeroot arch xcrun noglob nocorrect`
    .split(/\s+/)
    .map((name) => [name, 0] as const),
  ...["flock", "chroot", "taskset", "chrt", "gtimeout", "repeat"].map((name) => [name, 1] as const),
]);
/** Programs that do so after `run` or `exec`. */
const RUNNERS = /^(?:uv|poetry|pipenv|pdm|hatch|conda|bundle|mise|rbenv|pyenv)$/;
const NODE_RUNNERS = /^(?:npm|pnpm|yarn|bun)$/;
const SHELLS = /^(?:ba|da|z|k|a|mk|c|tc|fi)?sh$/;
/** What these run is not bash, or not on this system, so it cannot be checked. */
const WINDOWS_SHELLS = /^(?:cmd|powershell|pwsh|start|wsl)$/;
/** Programs that hand the value of `-c` to a shell. */
const TAKES_SCRIPT = /^(?:su|runuser|script|flock|npx|npm|sg)$/;

export interface Wrapped {
  command: Arg[];
  settings: Arg[];
  /** The wrapper uses up the input itself. */
  fed?: boolean;
  /** Bash source to run in place of a command. */
  script?: string;
}

/** What a harmless wrapper runs. `names` are the file names on its input. */
export function unwrap(name: string, args: Arg[], names: Found | undefined): Wrapped | undefined {
  if (name === "bash") {
    const [flags, script, ...more] = args;
    const simple = flags?.known && /^-[eulx]*c$/.test(flags.value) && script?.known && more.length === 0;
    return simple && !/^[-+]/.test(script.value) ? { command: [], settings: [], script: script.value } : undefined;
  }
  const wrapper = WRAPPERS.get(name);
  if (!wrapper) return undefined;
  const line = new Options(args, (option) => isListed(option, wrapper.values), true);
  const start = name === "env" ? line.operands.findIndex(({ value }) => !value.includes("=")) : (wrapper.skips ?? 0);
  const command = start < 0 ? [] : line.operands.slice(start);
  const own = args.slice(0, args.length - command.length);
  if (command.length === 0 || command[0]?.value === "-" || own.some(({ known }) => !known)) return undefined;
  if (!line.hasOnly(`${wrapper.flags} ${wrapper.values}`)) return undefined;
  if (name !== "xargs") return { command, settings: name === "env" ? line.operands.slice(0, start) : [] };

  const fed = { ...computed("…"), found: names };
  const marks = line.values("-I").map(({ value }) => value);
  if (marks.length > 0 && (marks.length > 1 || line.has("-n -L"))) return undefined;
  return {
    command: marks[0] === undefined ? [...command, fed] : filledIn(command, marks[0], fed),
    settings: [],
    fed: true,
  };
}

/** A command in which `mark` is replaced by each name in turn. */
export function filledIn(command: Arg[], mark: string, name: Arg): Arg[] {
  return command.map((arg) =>
    arg.value === mark ? { ...name, value: mark } : arg.value.includes(mark) ? computed(arg.value) : arg,
  );
}

export interface Launched {
  /** Guesses at the command that it starts. */
  commands: Arg[][];
  /** Shell source that it runs. */
  scripts: Arg[];
}

/** What a program may start, so that deny rules reach it. */
export function launchedBy(name: string, args: Arg[], input: Arg | undefined): Launched {
  const first = args[0]?.value ?? "";
  if (name === "eval") return { commands: [], scripts: [joined(args)] };
  if (name === "trap") return { commands: [], scripts: args.filter(({ value }) => !value.startsWith("-")).slice(0, 1) };
  if (name === "alias")
    return { commands: [], scripts: args.map((arg) => ({ ...arg, value: arg.value.replace(/^[^=]*=/, "") })) };
  if (name === "source" || name === ".")
    return { commands: [], scripts: /^\/(?:dev|proc)\//.test(first) ? [input ?? computed("")] : [] };
  if (WINDOWS && WINDOWS_SHELLS.test(name)) return { commands: [], scripts: [computed("")] };
  if (SHELLS.test(name)) return { commands: [], scripts: shellScripts(args, input) };
  if (name === "command" && /^-[vV]$/.test(first)) return { commands: [], scripts: [] };

  const scripts = TAKES_SCRIPT.test(name) ? after(args, /^(?:-[a-z]*c|--command|--call)$/) : [];
  const runs = RUNNERS.test(name) ? /^(?:run|exec)$/ : NODE_RUNNERS.test(name) ? /^(?:exec|dlx|x)$/ : undefined;
  const skips = runs?.test(first) ? 1 : LAUNCHERS.get(name);
  if (skips === undefined) return { commands: [], scripts };
  const commands = possibleCommands(args, skips);
  if (name === "watch" || name === "parallel") scripts.push(...commands.map(joined));
  if (name === "env" && args.some(({ value }) => /^-[a-z]*S|^--s/.test(value))) scripts.push(computed(""));
  if (name === "sudo" && commands.length === 0 && /^-[is]$/.test(first)) scripts.push(input ?? computed(""));
  const fed = name === "xargs" || name === "parallel" ? [computed("…")] : [];
  const marked = (command: Arg[]): Arg[] => (fed[0] ? filledIn(command, "{}", fed[0]) : command);
  return { commands: commands.map((command) => [...marked(command), ...fed]), scripts };
}

function joined(args: Arg[]): Arg {
  const text = args.map(({ value }) => value).join(" ");
  return args.every(({ known }) => known) ? literal(text) : computed(text);
}

function after(args: Arg[], option: RegExp): Arg[] {
  return args.filter((_, index) => option.test(args[index - 1]?.value ?? ""));
}

function shellScripts(args: Arg[], input: Arg | undefined): Arg[] {
  const values = after(args, /^(?:[-+][a-z]*[oO]|--rcfile|--init-file)$/);
  const operand = args.find((arg) => !/^[-+]/.test(arg.value) && !values.includes(arg));
  const options = args.slice(0, operand && args.indexOf(operand)).map(({ value }) => value);
  if (options.some((option) => /^-[a-zA-Z]*c/.test(option))) return [operand ?? computed("")];
  if (options.includes("--version")) return [];
  const fromInput = !operand || /^\/(?:dev|proc)\//.test(operand.value) || options.some((one) => /^-[a-z]*s/.test(one));
  return fromInput ? [input ?? computed("")] : [];
}

/** A word after an unknown option may be its value or the command, so both are tried. */
function possibleCommands(args: Arg[], skips: number): Arg[][] {
  const commands: Arg[][] = [];
  let certain = 0;
  let seen = 0;
  for (const [index, { value }] of args.entries()) {
    if (/^(?:-|\w+=)/.test(value)) continue;
    if (++seen > skips) commands.push(args.slice(index));
    if (!/^-(?!-$)[^=]+$/.test(args[index - 1]?.value ?? "") && ++certain > skips) break;
  }
  return commands;
}
