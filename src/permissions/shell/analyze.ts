import { resolve } from "node:path";
import {
  type AndOr,
  type Assignment,
  type Command,
  type For,
  forEachChild,
  parse,
  type SyntaxNode,
  type Word,
} from "unbash";
import { WINDOWS } from "../../platform/system.ts";
import { withPlainNames } from "../../platform/windows/paths.ts";
import { exists } from "../paths.ts";
import { isSecretFile } from "../sensitive.ts";
import { type Analysis, type Arg, computed, type Found, type SimpleCommand, type Use } from "./analysis.ts";
import { runProgram, type Word as Written } from "./command.ts";
import type { Host } from "./host.ts";
import { inspect, SUBSCRIPT_CODE, setVariable } from "./inspect.ts";
import { followRedirect } from "./redirects.ts";
import { isOrdinaryVariable, Scope } from "./scope.ts";
import { expandWord } from "./words.ts";

const MAX_CHARACTERS = 1_000_000;
const MAX_STEPS = 20_000;
/** The parser and the shell may disagree on these, and a reader cannot see them. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being looked for
const INVISIBLE = /[\x00-\x08\x0b-\x1f\x7f\u202a-\u202e\u2066-\u2069]/;
const FREE_TO_READ = /^\/dev\/(?:null|zero|u?random|stdin)$/;
const FREE_TO_WRITE = /^\/dev\/(?:null|stdout|stderr)$/;

class TooLarge extends Error {}

/** Finds every command that a script may run and every file that it names. Without `cwd`, no file is looked at. */
export function analyze(source: string, cwd?: string, temp?: string): Analysis {
  const walker = new Walker(source, cwd !== undefined);
  if (INVISIBLE.test(source)) walker.doubt("it holds control characters", true);
  try {
    if (source.length > MAX_CHARACTERS) throw new TooLarge();
    walker.script(source, new Scope([cwd ?? "/"], temp));
  } catch (error) {
    if (!(error instanceof TooLarge || error instanceof RangeError)) throw error;
    walker.doubt("it is too large to check", true);
  }
  return walker.analysis;
}

class Walker implements Host {
  readonly analysis: Analysis;
  private steps = 0;
  private holdsCode?: boolean;

  constructor(
    source: string,
    readonly onDisk: boolean,
  ) {
    this.analysis = { source, commands: [], files: [], doubts: [] };
  }

  doubt(reason: string, opaque: boolean): void {
    this.analysis.doubts.push({ reason, opaque });
  }

  evaluates(what: string): void {
    this.holdsCode ??= SUBSCRIPT_CODE.test(this.analysis.source);
    this.doubt(`${what} can run code that is hidden in text`, this.holdsCode);
  }

  spend(steps: number): void {
    this.steps += steps;
    if (this.steps > MAX_STEPS) throw new TooLarge();
  }

  script(source: string, scope: Scope): void {
    // Shells differ on whether it is dropped.
    if (source.endsWith("\\")) this.doubt("it ends in a backslash", true);
    this.visit(parse(source), scope);
  }

  use({ arg, unless, provided, ...use }: Use, scope: Scope, command?: SimpleCommand): void {
    if (unless?.some((other) => scope.paths(other)?.every(exists))) return;
    if (provided?.some((other) => scope.paths(other)?.some(exists) === false)) return;
    if (arg.known && (use.kind === "write" ? FREE_TO_WRITE : FREE_TO_READ).test(arg.value)) return;
    const paths = scope.paths(arg);
    // The command counts as spelled out, so a rule for its program would let it at any file.
    if (WINDOWS && !paths && arg.known && (use.kind !== "mention" || isSecretFile(withPlainNames(resolve(arg.value)))))
      this.doubt(`where ${arg.value} leads on Windows cannot be told`, use.kind !== "list");
    for (const path of paths ?? [undefined]) this.analysis.files.push({ ...use, path, matched: arg.matched, command });
  }

  visit(node: SyntaxNode, scope: Scope): void {
    // Each level of nesting is parsed again from its text.
    this.spend(node.type === "Script" ? 1 + (node.end - node.pos) / 100 : 1);
    const children = (inner: Scope): void => forEachChild(node, (child) => this.visit(child, inner));
    inspect(node, scope, this);
    switch (node.type) {
      case "Command":
        this.command(node, scope);
        break;
      case "Statement":
        children(node.background ? scope.copy() : scope);
        break;
      case "Pipeline":
        this.pipeline(node.commands, scope);
        break;
      case "AndOr":
        this.andOr(node, scope);
        break;
      case "Subshell":
      case "CommandExpansion":
      case "ProcessSubstitution":
      case "ArithmeticCommandExpansion":
        children(scope.copy());
        break;
      case "Redirected":
        for (const redirect of node.redirects) followRedirect(redirect, scope, this);
        this.maybe(node.command, scope);
        break;
      case "If":
      case "Elif":
      case "Case":
        forEachChild(node, (child) => this.maybe(child, scope));
        break;
      case "For":
        this.forLoop(node, scope);
        break;
      case "While":
      case "ArithmeticFor":
      case "Select":
      case "Coproc":
      case "Function":
        this.repeat(scope, children);
        break;
      default:
        children(scope);
    }
  }

  private maybe(node: SyntaxNode, scope: Scope): void {
    const branch = scope.copy();
    this.visit(node, branch);
    scope.merge(branch);
  }

  /** Walks a body that runs any number of times: again, if one pass changes what the next would start from. */
  private repeat(scope: Scope, walk: (scope: Scope) => void): void {
    for (let again = true; again; ) {
      const pass = scope.copy();
      walk(pass);
      const moved = pass.folders !== scope.folders && scope.folders !== undefined;
      pass.folders = scope.folders = moved ? undefined : scope.folders;
      again = scope.merge(pass) || moved;
    }
  }

  private forLoop({ name, wordlist, body }: For, scope: Scope): void {
    const values = wordlist?.flatMap((word) => this.expand(word, scope)) ?? [computed("$@")];
    if (!isOrdinaryVariable(name.value)) this.doubt(`it sets ${name.value}`, false);
    this.listMatches(values, scope);
    for (const value of values.length > 0 ? values : [computed("")]) {
      this.repeat(scope, (pass) => {
        pass.variables.set(name.value, value);
        this.visit(body, pass);
      });
    }
  }

  private andOr({ commands, operators }: AndOr, scope: Scope): void {
    // `scope` is what holds wherever the list stops; `reached` is what holds if all before has succeeded.
    let reached = scope;
    for (const [index, command] of commands.entries()) {
      if (index === 1 || operators[index - 1] === "||" || operators[index - 2] === "||") reached = scope.copy();
      this.visit(command, reached);
      scope.merge(reached);
    }
  }

  private pipeline(commands: readonly SyntaxNode[], scope: Scope): void {
    let names: Found | undefined;
    for (const [index, command] of commands.entries()) {
      const own = commands.length > 1 ? scope.copy() : scope;
      names = command.type === "Command" ? this.command(command, own, index > 0, names) : void this.visit(command, own);
      // zsh runs the last command in the shell itself.
      if (index === commands.length - 1) scope.merge(own);
    }
  }

  expand(word: Word, scope: Scope): Arg[] {
    const args = expandWord(word, { scope, host: this, globs: this.onDisk });
    this.spend(args.length);
    return args;
  }

  private listMatches(args: Arg[], scope: Scope): void {
    for (const arg of args) if (arg.matched && /^\/|\.\.|\/./.test(arg.value)) this.use({ kind: "list", arg }, scope);
  }

  private assigned({ value, index, append, text }: Assignment, scope: Scope): Arg {
    if (value.type === "ArrayValue" || index) {
      this.evaluates("an array");
      for (const node of index ? [index, value] : [value]) this.visit(node, scope);
      return computed(text);
    }
    const [only, ...more] = expandWord(value, { scope, host: this, globs: false });
    return only && more.length === 0 && !append && !/:~|(?<!\$)\{/.test(value.text) ? only : computed(text);
  }

  /** Returns the files whose names the command prints. `names` are those that it is fed. */
  private command(node: Command, scope: Scope, piped = false, names?: Found): Found | undefined {
    const words = [...(node.name ? [node.name] : []), ...node.args].map((word): Written => {
      return { text: word.text, args: word.type === "Word" ? this.expand(word, scope) : [this.setting(word, scope)] };
    });
    const input = node.redirects.flatMap((redirect) => followRedirect(redirect, scope, this) ?? []).at(-1);
    const assignments = node.prefix.filter((item) => item.type === "Assignment");
    const args = words.flatMap((word) => word.args);
    this.listMatches(args, scope);

    // A redirect that fails keeps the command from running.
    const redirected = node.redirects.length > 0;
    const own = redirected ? scope.copy() : scope;
    let prints: Found | undefined;
    if (args.length === 0) for (const one of assignments) setVariable(one.name, this.assigned(one, own), own, this);
    else {
      const settings = assignments.map((one) => ({ text: one.text, args: [this.setting(one, scope)] }));
      const quiet = node.redirects.every((one) => one.type === "Redirect" && one.target?.value === "/dev/null");
      prints = runProgram(
        {
          words,
          settings,
          input,
          piped: piped && !node.redirects.some(({ operator }) => operator.startsWith("<")),
          names: quiet ? names : undefined,
        },
        own,
        this,
      );
    }
    if (redirected) scope.merge(own);
    return prints;
  }

  private setting(assignment: Assignment, scope: Scope): Arg {
    const { value, known } = this.assigned(assignment, scope);
    return { value: known ? `${assignment.name}=${value}` : assignment.text, known };
  }
}
